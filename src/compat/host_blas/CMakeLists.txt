file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(clgemm_blas SHARED ${sources})
add_library(clgemm::blas ALIAS clgemm_blas)
clgemm_strict(clgemm_blas)
target_link_libraries(clgemm_blas
  PRIVATE clgemm_common clgemm Threads::Threads ${CMAKE_DL_LIBS} ${CLGEMM_LIBM})
# Where only another library calls BLAS, --as-needed would drop this one without a word.
target_link_options(clgemm_blas INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:clgemm::blas>,--pop-state")
# No version script: programs built against BLAS ask for unversioned symbols.
set_target_properties(clgemm_blas PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME blas
  C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
