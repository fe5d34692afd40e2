if(NOT UNIX)
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(environment
  CC=${CMAKE_C_COMPILER}
  "CFLAGS=${CMAKE_C_FLAGS} -I${PROJECT_SOURCE_DIR}/include -isystem ${OpenCL_INCLUDE_DIR}"
  "LIBS=$<TARGET_FILE:clgemm> -Wl,-rpath,$<TARGET_FILE_DIR:clgemm> ${OpenCL_LIBRARY} -lm")
add_test(NAME docs_code COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_snippets.sh ${pages})
set_tests_properties(docs_code PROPERTIES LABELS quick ENVIRONMENT "${environment}")

add_test(NAME docs_method COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_method.sh
  ${PROJECT_SOURCE_DIR}/docs/architecture.md ${PROJECT_SOURCE_DIR}/src)
set_tests_properties(docs_method PROPERTIES LABELS quick ENVIRONMENT "${environment}")
