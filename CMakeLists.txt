cmake_minimum_required(VERSION 3.21)

file(STRINGS include/dimexpr/core.h version_line REGEX "define DX_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(dimexpr VERSION ${version} DESCRIPTION "Symbolic shape expressions" LANGUAGES C)

option(DIMEXPR_INSTALL "Add the rules for `cmake --install`" ${PROJECT_IS_TOP_LEVEL})

# A host builds only what it uses.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DIMEXPR_INSTALL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Only where the tests were asked for: a build that merely found their packages may be installed.
option(DIMEXPR_ASSERTIONS "Abort where an internal invariant is broken" ${DIMEXPR_BUILD_TESTS})
if(DIMEXPR_ASSERTIONS)
  add_compile_definitions(DX_ASSERTIONS)
endif()

include(cmake/flags.cmake)
include(cmake/grammar.cmake)
include(cmake/c_helpers.cmake)
include(cmake/targets.cmake)

if(DIMEXPR_INSTALL)
  include(cmake/install.cmake)
endif()

# A machine without the tests' packages still builds the product.
set(can_test OFF)
if(PROJECT_IS_TOP_LEVEL)
  find_package(PkgConfig QUIET)
  pkg_check_modules(test_packages QUIET check z3)
  find_path(DIMEXPR_DLPACK dlpack/dlpack.h)
  find_program(DIMEXPR_PYTHON python3)
  if(test_packages_FOUND AND DIMEXPR_DLPACK AND DIMEXPR_PYTHON)
    set(can_test ON)
  endif()
endif()
option(DIMEXPR_BUILD_TESTS "Build the tests and examples" ${can_test})
if(DIMEXPR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

option(DIMEXPR_BUILD_BENCH "Build the benchmark, with the peers that are installed" OFF)
if(DIMEXPR_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()
