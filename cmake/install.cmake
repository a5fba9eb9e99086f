# Installs the libraries and the command, with files for find_package and pkg-config.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dimexpr)

get_property(libraries GLOBAL PROPERTY DIMEXPR_LIBRARIES)
install(TARGETS ${libraries}
        EXPORT dimexpr-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS dimexpr)
install(DIRECTORY include/dimexpr TYPE INCLUDE)

install(EXPORT dimexpr-targets NAMESPACE dimexpr:: DESTINATION ${package_folder})
write_basic_package_version_file(dimexpr-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/dimexpr-config.cmake ${PROJECT_BINARY_DIR}/dimexpr-config-version.cmake
        DESTINATION ${package_folder})

# Paths start from the .pc file, so they hold after `cmake --install --prefix` or a move.
file(RELATIVE_PATH include_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(packages dimexpr dimexpr-runtime)
if(TARGET dimexpr::onnx)
  list(APPEND packages dimexpr-onnx)
endif()
foreach(package ${packages})
  set(requirements "")
  if(package STREQUAL dimexpr-onnx)
    set(requirements "Requires: dimexpr")
  endif()
  string(REPLACE - _ library ${package})
  configure_file(cmake/dimexpr.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
