find_path(CLGEMM_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/cl/*.cl ${PROJECT_SOURCE_DIR}/catalog/*)
list(FILTER embedded EXCLUDE REGEX "^catalog/timings/") # only tests read them
list(JOIN embedded "|" embedded_list)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_list}
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded.c -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding the kernels and the catalog" VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS
  base/*.c ir/*.c ops/*.c ops/*/*.c device/*.c design/*.c emit/*.c parts/*.c
  methods/*.c methods/*/*.c catalog/*.c select/*.c runtime/*.c runtime/*/*.c blas/*.c)

# The clgemm program links these too, as clgemm_common. None of them defines a public function.
file(GLOB common CONFIGURE_DEPENDS base/*.c ir/types.c ir/post_ops.c ir/einsum_expression.c ir/roles.c)
list(FILTER common EXCLUDE REGEX "/api\\.c$")
list(REMOVE_ITEM sources ${common})

add_library(clgemm_common_objects OBJECT ${common})
add_library(clgemm_objects OBJECT ${sources} embedded.c)
foreach(objects clgemm_common_objects clgemm_objects)
  clgemm_strict(${objects})
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${objects} PRIVATE CLGEMM_EXPORTS)
  target_include_directories(${objects} PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${objects} SYSTEM PRIVATE ${CLGEMM_XXHASH_INCLUDE_DIR} ${OpenCL_INCLUDE_DIRS})
endforeach()

add_library(clgemm_common STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:clgemm_common_objects>)
target_include_directories(clgemm_common INTERFACE .)
target_link_libraries(clgemm_common PRIVATE ${CLGEMM_LIBM})

# Selection takes many square roots, and clears and copies many structures of a few hundred bytes,
# which libc does faster than the string instructions that GCC would choose.
target_compile_options(clgemm_objects PRIVATE $<$<C_COMPILER_ID:GNU,Clang>:-fno-math-errno>)
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall CLGEMM_HAS_STRINGOP_STRATEGY)
if(CLGEMM_HAS_STRINGOP_STRATEGY)
  target_compile_options(clgemm_objects PRIVATE -mstringop-strategy=libcall)
endif()

set(objects $<TARGET_OBJECTS:clgemm_common_objects> $<TARGET_OBJECTS:clgemm_objects>)
add_library(clgemm SHARED ${objects})
add_library(clgemm_static STATIC ${objects})
add_library(clgemm::clgemm ALIAS clgemm)
add_library(clgemm::static ALIAS clgemm_static)
set_target_properties(clgemm PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(clgemm_static PROPERTIES OUTPUT_NAME clgemm EXPORT_NAME static)
foreach(library clgemm clgemm_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${CLGEMM_LIBM})
endforeach()
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(clgemm PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/clgemm.map)
  set_property(TARGET clgemm APPEND PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/clgemm.map)
endif()

# Taking over some routines of another library relies on ELF's symbol lookup.
if(CLGEMM_BUILD_BLAS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  add_subdirectory(compat/host_blas)
endif()
