add_library(clgemm_clblast SHARED
  c_interface.c cache.c conv.c gemm.c gemv.c originals.c product.c sessions.c status.c)
add_library(clgemm::clblast ALIAS clgemm_clblast)
clgemm_strict(clgemm_clblast)
target_link_libraries(clgemm_clblast
  PUBLIC OpenCL::OpenCL PRIVATE clgemm Threads::Threads ${CMAKE_DL_LIBS})
# Where only another library calls CLBlast, --as-needed would drop this one without a word.
target_link_options(clgemm_clblast INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:clgemm::clblast>,--pop-state")
# No version script: programs built against CLBlast ask for unversioned symbols.
set_target_properties(clgemm_clblast PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME clblast
  C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)

if(CMAKE_CXX_COMPILER)
  target_sources(clgemm_clblast PRIVATE templates.cpp)
  target_compile_features(clgemm_clblast PRIVATE cxx_std_14)
  # The templates use nothing of the C++ runtime, so a C program need not load it.
  target_compile_options(clgemm_clblast PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
  target_link_options(clgemm_clblast PRIVATE LINKER:--as-needed)
else()
  message(STATUS "No C++ compiler: libclgemm_clblast will lack the clblast:: templates")
endif()
