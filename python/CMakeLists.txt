# The wheel's binaries lie side by side in the package. A wheel holds no symbolic links, so the
# library has no version in its name.
set_property(TARGET clgemm PROPERTY VERSION)
set_property(TARGET clgemm PROPERTY SOVERSION)
set_target_properties(clgemm PROPERTIES PREFIX lib)
set_target_properties(clgemm clgemm_program PROPERTIES
  INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
install(TARGETS clgemm clgemm_program LIBRARY DESTINATION clgemm RUNTIME DESTINATION clgemm
  ARCHIVE DESTINATION ${SKBUILD_NULL_DIR})

if(CLGEMM_BUNDLED_LOADER)
  # The loader opens pip's drivers by their bare names. It inherits an RPATH, but not a RUNPATH.
  foreach(target clgemm clgemm_program)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/../pyopencl/.libs)
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endforeach()
  install(PROGRAMS ${CLGEMM_BUNDLED_LOADER} DESTINATION clgemm)
  install(FILES ${CLGEMM_LOADER_LICENSE} DESTINATION ${SKBUILD_METADATA_DIR}/licenses
    RENAME LICENSE.ocl-icd)
endif()
