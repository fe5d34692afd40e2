# Install rules. Every installed file finds the others by a relative path, so the tree can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Sets `result` to the way from one install folder to another, each named as in GNUInstallDirs.
function(clgemm_install_path result from to)
  file(RELATIVE_PATH path ${CMAKE_INSTALL_FULL_${from}} ${CMAKE_INSTALL_FULL_${to}})
  set(${result} ${path} PARENT_SCOPE)
endfunction()

set(libraries clgemm clgemm_static)
if(TARGET clgemm_clblast)
  list(APPEND libraries clgemm_clblast)
endif()
if(TARGET clgemm_blas)
  list(APPEND libraries clgemm_blas)
endif()
install(TARGETS ${libraries} EXPORT clgemm INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/clgemm.h TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/clgemm)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/clgemmConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT clgemm NAMESPACE clgemm:: FILE clgemmTargets.cmake DESTINATION ${package_dir})
install(FILES cmake/clgemmConfig.cmake ${PROJECT_BINARY_DIR}/package/clgemmConfigVersion.cmake
  DESTINATION ${package_dir})

clgemm_install_path(lib_to_include LIBDIR INCLUDEDIR)
set(static_libraries ${CMAKE_THREAD_LIBS_INIT})
if(CLGEMM_LIBM)
  string(APPEND static_libraries " -lm")
endif()
if(APPLE)
  set(opencl_library "-framework OpenCL")
else()
  set(opencl_library -lOpenCL)
endif()
set(modules clgemm)
if(TARGET clgemm_clblast)
  list(APPEND modules clgemm-clblast)
endif()
foreach(module IN LISTS modules)
  configure_file(cmake/${module}.pc.in package/${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${module}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
if(TARGET clgemm_clblast_static)
  include(src/compat/standalone/Install.cmake)
endif()

if(TARGET clgemm_program)
  clgemm_install_path(bin_to_lib BINDIR LIBDIR)
  set_target_properties(clgemm_program PROPERTIES
    INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${bin_to_lib})
  install(TARGETS clgemm_program)
  install(FILES packaging/completion.bash RENAME clgemm
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

# The page is made from the program's own help, so the program has to run here.
if(TARGET clgemm_program AND NOT CMAKE_CROSSCOMPILING)
  set(page ${PROJECT_BINARY_DIR}/package/clgemm.1)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:clgemm_program> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=packaging/clgemm.1.in -DOUTPUT=${page} -P cmake/ManPage.cmake
    DEPENDS clgemm_program packaging/clgemm.1.in cmake/ManPage.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Writing the man page" VERBATIM)
  add_custom_target(clgemm_man_page ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC) # beside the examples, as their links expect
install(DIRECTORY examples TYPE DOC FILES_MATCHING PATTERN *.c PATTERN *.h)
install(FILES python/examples/dask_matmul.py DESTINATION ${CMAKE_INSTALL_DOCDIR}/python/examples)
install(DIRECTORY workloads DESTINATION ${CMAKE_INSTALL_DATADIR}/clgemm)
