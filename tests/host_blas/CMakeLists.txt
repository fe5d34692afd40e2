if(NOT TARGET clgemm_blas OR NOT CLGEMM_NUMPY_PYTHON)
  return()
endif()

# Debian keeps the reference BLAS with its testers, and ScaLAPACK's tests, in these.
set(reference /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
set(pblas /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scalapack/openmpi-tests/PBLAS)
set(library $<TARGET_FILE:clgemm_blas>)
set(environment POCL_WORK_GROUP_SPECIALIZATION=0 OPENBLAS_NUM_THREADS=1 CLGEMM_BLAS_LIBRARY=${library}
  SABOTEUR=$<TARGET_FILE:blas_saboteur> REFERENCE_BLAS=${reference})

add_library(blas_saboteur MODULE saboteur.c)
clgemm_strict(blas_saboteur)
target_include_directories(blas_saboteur PRIVATE ${PROJECT_SOURCE_DIR}/include)
# RTLD_NEXT finds the loader only if it comes with this library.
target_link_libraries(blas_saboteur PRIVATE -Wl,--no-as-needed OpenCL::OpenCL ${CMAKE_DL_LIBS})

clgemm_add_python_test(host_blas ${CLGEMM_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR} test_host_blas.Sample)
set_tests_properties(host_blas PROPERTIES LABELS slow ENVIRONMENT "${environment}")
clgemm_add_python_test(host_blas_rest ${CLGEMM_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR} test_host_blas.Rest)
set(exhaustive host_blas_rest)
foreach(letter s d c z)
  add_test(NAME host_blas_netlib_${letter}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib.sh ${library} ${reference} ${letter})
  add_test(NAME host_blas_scalapack_${letter}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scalapack.sh ${library} ${pblas} ${letter})
  list(APPEND exhaustive host_blas_netlib_${letter} host_blas_scalapack_${letter})
endforeach()
set_tests_properties(${exhaustive} PROPERTIES
  LABELS "slow;full" ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)

find_library(CLGEMM_TEST_BLAS NAMES blas openblas REQUIRED)
add_executable(measure_host_blas measure.c)
clgemm_strict(measure_host_blas)
target_link_libraries(measure_host_blas PRIVATE ${CLGEMM_TEST_BLAS} ${CLGEMM_LIBM})
