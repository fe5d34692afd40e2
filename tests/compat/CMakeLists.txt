if(NOT TARGET clgemm_clblast)
  return()
endif()

# These tests include CLBlast's own headers, which is what proves the interface.
find_path(CLGEMM_CLBLAST_INCLUDE_DIR clblast.h)
find_library(CLGEMM_CLBLAST_LIBRARY clblast)
if(NOT CLGEMM_CLBLAST_INCLUDE_DIR OR NOT CLGEMM_CLBLAST_LIBRARY OR NOT CMAKE_CXX_COMPILER)
  message(WARNING "libclgemm_clblast will not be tested: that needs CLBlast and a C++ compiler")
  return()
endif()
include_directories(SYSTEM ${CLGEMM_CLBLAST_INCLUDE_DIR})

clgemm_add_test(clblast SOURCES array.c calls.cpp conv.c products.c sharing.c
  LIBRARIES clgemm::clblast ${CLGEMM_CLBLAST_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_features(test_clblast PRIVATE cxx_std_17)
clgemm_add_test(clblast_local SOURCES local.c LIBRARIES clgemm::clblast ${CMAKE_DL_LIBS})
target_compile_definitions(test_clblast_local PRIVATE CLBLAST_LIBRARY="${CLGEMM_CLBLAST_LIBRARY}")

add_executable(test_clblast_level3 ../install/standalone/user.c)
clgemm_strict(test_clblast_level3)
target_link_libraries(test_clblast_level3 PRIVATE clgemm::clblast)
add_test(NAME clblast_level3 COMMAND test_clblast_level3)
set_tests_properties(clblast_level3 PROPERTIES LABELS slow)

add_library(clblast_stand_in MODULE stand_in.cpp)
target_compile_definitions(clblast_stand_in PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(clblast_stand_in SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
clgemm_add_test(clblast_fill_cache SOURCES fill_cache.c LIBRARIES clgemm::clblast ${CMAKE_DL_LIBS}
  LABELS slow full)
target_compile_definitions(test_clblast_fill_cache PRIVATE STAND_IN="$<TARGET_FILE:clblast_stand_in>")
add_dependencies(test_clblast_fill_cache clblast_stand_in)

function(add_preloaded_tests types)
  foreach(routine IN LISTS ARGN)
    add_test(NAME clblast_preloaded_${routine}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/preloaded.sh $<TARGET_FILE:clgemm_clblast>
              clblast_test_x${routine} ${types})
    set_tests_properties(clblast_preloaded_${routine} PROPERTIES
      LABELS "slow;full" COST 200 SKIP_RETURN_CODE 77 TIMEOUT 3600)
  endforeach()
endfunction()

add_preloaded_tests("f32;f64" gemv convgemm)
add_preloaded_tests("f32;f64;c64;c128" gemm gemmbatched gemmstridedbatched symm syrk syr2k trmm trsm)
add_preloaded_tests("c64;c128" hemm herk her2k)
