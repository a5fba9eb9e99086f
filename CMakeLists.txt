cmake_minimum_required(VERSION 3.21)

file(STRINGS include/dimexpr/core.h version_line REGEX "define DX_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(dimexpr VERSION ${version} DESCRIPTION "Symbolic shape expressions" LANGUAGES C)

include(cmake/flags.cmake)
include(cmake/grammar.cmake)
include(cmake/targets.cmake)

if(PROJECT_IS_TOP_LEVEL)
  find_package(PkgConfig QUIET)
  pkg_check_modules(test_packages QUIET check z3)
endif()
option(DIMEXPR_BUILD_TESTS "Build the tests and examples" ${test_packages_FOUND})
if(DIMEXPR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
