find_library(CLGEMM_TEST_OPENBLAS openblas REQUIRED)
find_path(CLGEMM_TEST_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
set(environment POCL_WORK_GROUP_SPECIALIZATION=0 OPENBLAS_NUM_THREADS=1)

clgemm_add_test(level3_problems SOURCES problems.c)
set_tests_properties(level3_problems PROPERTIES ENVIRONMENT "${environment}")

clgemm_add_test(level3 SOURCES routines.c trial.c LIBRARIES ${CLGEMM_TEST_OPENBLAS})
target_include_directories(test_level3 SYSTEM PRIVATE ${CLGEMM_TEST_CBLAS_INCLUDE_DIR})
set_tests_properties(level3 PROPERTIES ENVIRONMENT "${environment};CK_RUN_CASE=sample" COST 20)
foreach(case real c128 random panels)
  add_test(NAME level3_${case} COMMAND test_level3)
  set_tests_properties(level3_${case} PROPERTIES
    LABELS "slow;full" ENVIRONMENT "${environment};CK_RUN_CASE=${case}" COST 60 TIMEOUT 1800)
endforeach()

if(TARGET clgemm_program AND CLGEMM_NUMPY_PYTHON)
  clgemm_add_python_test(level3_program ${CLGEMM_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR} test_program)
  set_tests_properties(level3_program PROPERTIES LABELS slow ENVIRONMENT
    "${environment};CLGEMM_PROGRAM=$<TARGET_FILE:clgemm_program>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endif()

# Oclgrind and Rusticl as a GPU run the kernels that a CPU never gets.
if(TARGET clgemm_program)
  set(small $<TARGET_FILE:clgemm_program> run --file ${CMAKE_CURRENT_SOURCE_DIR}/small.txt --guard --no-fallback)
  add_test(NAME level3_oclgrind COMMAND ${PROJECT_SOURCE_DIR}/tests/support/oclgrind.sh ${small})
  set_tests_properties(level3_oclgrind PROPERTIES LABELS oclgrind SKIP_RETURN_CODE 77)
  foreach(driver pocl7 intel rusticl25 rusticl25-gpu rusticl-gpu)
    add_test(NAME level3_driver_${driver} COMMAND ${PROJECT_SOURCE_DIR}/tests/drivers/run.sh ${driver} ${small})
    set_tests_properties(level3_driver_${driver} PROPERTIES LABELS "drivers;full" SKIP_RETURN_CODE 77)
  endforeach()
endif()
