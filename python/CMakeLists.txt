# The extension module of the Python package. pyproject.toml builds it, through scikit-build-core.

# The source archive holds the lexer and the parser, so that it needs no re2c or Lemon.
if(SKBUILD_STATE STREQUAL sdist)
  set(folder ${PROJECT_SOURCE_DIR}/build-sdist)
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/PKG-INFO)
    file(REMOVE_RECURSE ${folder})
    execute_process(COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${folder} -G ${CMAKE_GENERATOR}
                            -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DDIMEXPR_BUILD_TESTS=OFF
                    COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${CMAKE_COMMAND} --build ${folder} --target dimexpr_grammar
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()
  return()
endif()

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The project's warnings are for the binding, and not for nanobind's own sources.
get_directory_property(project_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

file(GLOB binding_sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${binding_sources})
target_compile_options(_core PRIVATE ${project_options})
target_link_libraries(_core PRIVATE dimexpr::onnx_static)
# Another copy of the library in the same process must not be mixed up with this one.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()

set(patterns ${CMAKE_CURRENT_SOURCE_DIR}/binding/stub_patterns.txt)
nanobind_add_stub(core_stub MODULE _core OUTPUT _core.pyi PATTERN_FILE ${patterns}
                  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core ${patterns})
add_custom_target(dimexpr_python DEPENDS core_stub dimexpr)

install(TARGETS _core DESTINATION dimexpr COMPONENT python)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION dimexpr COMPONENT python)
install(TARGETS dimexpr DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
