file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)

# A file NAME_command.c defines tool_NAME_command, which becomes `clgemm NAME`.
set(commands ${sources})
list(FILTER commands INCLUDE REGEX "_command\\.c$")
list(TRANSFORM commands REPLACE "^.*/([a-z]+)_command\\.c$" "COMMAND(\\1)")
list(SORT commands)
list(JOIN commands "\n" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}\n")

# Everything but main(), so that tests can link the parts.
add_library(clgemm_tool STATIC ${sources})
clgemm_strict(clgemm_tool)
target_include_directories(clgemm_tool PUBLIC .)
target_link_libraries(clgemm_tool PUBLIC
  clgemm_common clgemm::clgemm Threads::Threads ${CMAKE_DL_LIBS} ${CLGEMM_LIBM})
if(NOT WIN32)
  find_package(Iconv REQUIRED) # part of most C libraries
  target_link_libraries(clgemm_tool PRIVATE Iconv::Iconv)
endif()

add_executable(clgemm_program main.c)
clgemm_strict(clgemm_program)
set_target_properties(clgemm_program PROPERTIES OUTPUT_NAME clgemm)
target_include_directories(clgemm_program PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(clgemm_program PRIVATE clgemm_tool)
if(WIN32)
  target_sources(clgemm_program PRIVATE ${PROJECT_SOURCE_DIR}/packaging/clgemm.rc)
endif()

include(peers/peers.cmake)
clgemm_add_peers(clgemm_tool)
