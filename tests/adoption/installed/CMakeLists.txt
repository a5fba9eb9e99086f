cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES ${LANGUAGE})

find_package(dimexpr 1.0 REQUIRED)

set_source_files_properties(../compile.c ../run.c ../onnx.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(compile ../compile.c)
target_link_libraries(compile PRIVATE dimexpr::dimexpr)
add_executable(run ../run.c)
target_link_libraries(run PRIVATE dimexpr::runtime)
add_executable(onnx ../onnx.c)
target_link_libraries(onnx PRIVATE dimexpr::onnx)
