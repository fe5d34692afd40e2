# Each folder here is a release's header, and what a user of that release might have written.
# The folders are never edited: when one of these tests fails, the library is what has to change.
file(GLOB headers CONFIGURE_DEPENDS */clgemm.h)
foreach(header ${headers})
  cmake_path(GET header PARENT_PATH folder)
  cmake_path(GET folder FILENAME release)
  add_executable(frozen_${release} ${folder}/program.c)
  set_target_properties(frozen_${release} PROPERTIES C_STANDARD 99)
  target_include_directories(frozen_${release} BEFORE PRIVATE ${folder})
  target_link_libraries(frozen_${release} PRIVATE clgemm::clgemm)
  add_test(NAME frozen_binary_${release} COMMAND frozen_${release} WORKING_DIRECTORY ${folder})
  add_test(NAME frozen_source_${release}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_declarations.sh ${folder}
            ${CMAKE_C_COMPILER} -I${PROJECT_SOURCE_DIR}/include -isystem ${OpenCL_INCLUDE_DIR})
  set_tests_properties(frozen_binary_${release} frozen_source_${release} PROPERTIES LABELS quick)
  if(TARGET clgemm_program)
    add_test(NAME frozen_commands_${release}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_commands.sh ${folder} $<TARGET_FILE:clgemm_program>)
    set_tests_properties(frozen_commands_${release} PROPERTIES LABELS quick)
  endif()
endforeach()
