clgemm_add_test(cpu SOURCES packed.c LABELS slow LIBRARIES test_trials)
set_tests_properties(cpu PROPERTIES
  ENVIRONMENT "POCL_WORK_GROUP_SPECIALIZATION=0;OPENBLAS_NUM_THREADS=1")
clgemm_add_test(cpu_builtins SOURCES builtins.c LIBRARIES test_trials ${CMAKE_DL_LIBS})
