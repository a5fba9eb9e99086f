# The libraries and the command. Each source is compiled once, for all that hold it.

function(dimexpr_glob result)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

dimexpr_glob(runtime_sources base runtime layout)
dimexpr_glob(compiler_sources expr scope form simplifier prover periodic policy sizes shape trace memory codegen syntax)
dimexpr_glob(command_sources cli)

add_library(dimexpr_runtime_objects OBJECT ${runtime_sources})
target_include_directories(dimexpr_runtime_objects PRIVATE include src)
set(runtime_objects $<TARGET_OBJECTS:dimexpr_runtime_objects>)

add_library(dimexpr_compiler_objects OBJECT ${compiler_sources} ${generated_sources})
target_include_directories(dimexpr_compiler_objects PRIVATE include src ${generated})
add_dependencies(dimexpr_compiler_objects dimexpr_grammar)
set(compiler_objects $<TARGET_OBJECTS:dimexpr_compiler_objects>)

include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)

dimexpr_add_libraries(dimexpr "" dimexpr dimexpr.h ${runtime_objects} ${compiler_objects})
dimexpr_add_libraries(runtime runtime_ dimexpr_runtime runtime.h ${runtime_objects})

# The command sees the public headers, and its own beside its sources.
add_executable(dimexpr ${command_sources})
target_link_libraries(dimexpr PRIVATE dimexpr::static)

include(${CMAKE_CURRENT_LIST_DIR}/onnx.cmake)
