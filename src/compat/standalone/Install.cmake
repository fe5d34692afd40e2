# What lets a program that was written for CLBlast build without it: headers, a CMake package and a
# pkg-config file under CLBlast's names. It follows cmake/Install.cmake, and uses its variables.
set(interface_version 1.5.3)
set(standalone ${CMAKE_CURRENT_LIST_DIR})
set(clblast_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/CLBlast)

# These files would hide a real CLBlast, so they are installed only on request.
set(component COMPONENT clblast_standalone)
if(NOT CLGEMM_CLBLAST_STANDALONE)
  list(APPEND component EXCLUDE_FROM_ALL)
endif()

install(FILES ${standalone}/clblast.h ${standalone}/clblast_c.h ${standalone}/clblast_half.h
  TYPE INCLUDE ${component})
install(TARGETS clgemm_clblast_static EXPORT CLBlast ${component}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT CLBlast FILE CLBlastTargets.cmake DESTINATION ${clblast_package_dir} ${component})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/CLBlastConfigVersion.cmake
  VERSION ${interface_version} COMPATIBILITY SameMajorVersion)
install(FILES ${standalone}/CLBlastConfig.cmake ${PROJECT_BINARY_DIR}/package/CLBlastConfigVersion.cmake
  DESTINATION ${clblast_package_dir} ${component})
configure_file(${standalone}/clblast.pc.in package/clblast.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/clblast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
  ${component})

# For -lclblast. Programs then load libclgemm_clblast, so those that need the real libclblast.so.1 are
# not disturbed.
install(FILES $<TARGET_LINKER_FILE:clgemm_clblast> TYPE LIB
  RENAME $<TARGET_LINKER_FILE_PREFIX:clgemm_clblast>clblast$<TARGET_LINKER_FILE_SUFFIX:clgemm_clblast>
  ${component})
