find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(check REQUIRED IMPORTED_TARGET check)
pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
# The tests' queries are answered by the command's own code.
add_library(test_support STATIC ${support_sources} ../src/cli/answer.c ../src/cli/buffer.c)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support
                      PUBLIC dimexpr::static PkgConfig::check Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(test_support PUBLIC
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  TEST_COMMAND="${PROJECT_BINARY_DIR}/dimexpr"
  TEST_C_COMPILER="${CMAKE_C_COMPILER}")

# DIR/NAME_test.c is the Check program DIR_NAME_test.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
if(TARGET dimexpr::onnx)
  add_library(onnx_test_support STATIC onnx/model_text.c)
  target_include_directories(onnx_test_support PUBLIC .)
  target_link_libraries(onnx_test_support PUBLIC dimexpr::onnx_static)
else()
  list(FILTER suites EXCLUDE REGEX ^onnx/)
endif()
foreach(suite ${suites})
  string(REGEX REPLACE "/(.*)\\.c" "_\\1" name ${suite})
  add_executable(${name} ${suite})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(name MATCHES z3)
    target_link_libraries(${name} PRIVATE PkgConfig::z3)
  endif()
  if(name MATCHES "^onnx_")
    target_link_libraries(${name} PRIVATE onnx_test_support)
  endif()
  if(name MATCHES "^cli_|^onnx_command")
    add_dependencies(${name} dimexpr)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# DIR/NAME_test.py is given the build folder, and how that was compiled.
find_program(DIMEXPR_PYTHON python3 REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.py)
if(NOT TARGET dimexpr::onnx)
  list(FILTER scripts EXCLUDE REGEX ^onnx/)
endif()
foreach(script ${scripts})
  string(REGEX REPLACE "/(.*)\\.py" "_\\1" name ${script})
  add_test(NAME ${name} COMMAND ${DIMEXPR_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};CFLAGS=${CMAKE_C_FLAGS};ASSERTIONS=$<BOOL:${DIMEXPR_ASSERTIONS}>")
endforeach()

# examples/NAME.c is example_NAME. run_program runs what graph_compiler saves, without the compiler.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(example ${examples})
  get_filename_component(name ${example} NAME_WE)
  add_executable(example_${name} ${example})
  set_target_properties(example_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_test(NAME example_${name} COMMAND example_${name})
  if(name STREQUAL run_program)
    target_link_libraries(example_${name} PRIVATE dimexpr::runtime)
    set_tests_properties(example_${name} PROPERTIES FIXTURES_REQUIRED saved_program)
  else()
    target_link_libraries(example_${name} PRIVATE dimexpr::dimexpr)
  endif()
  if(name STREQUAL graph_compiler)
    set_tests_properties(example_${name} PROPERTIES FIXTURES_SETUP saved_program)
  endif()
endforeach()

add_subdirectory(fuzz)
