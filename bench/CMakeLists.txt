enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Apart from the benchmark, so that callgrind does not have to load the peers.
add_executable(dimexpr_growth growth.cpp)
target_link_libraries(dimexpr_growth PRIVATE dimexpr::static)

# The two-file build, whose machine code the benchmark measures.
find_program(DIMEXPR_PYTHON python3 REQUIRED)
add_custom_command(
  OUTPUT dimexpr.c dimexpr_runtime.c
  COMMAND ${DIMEXPR_PYTHON} ${PROJECT_SOURCE_DIR}/scripts/amalgamate.py ${generated} .
  DEPENDS dimexpr_static
  VERBATIM)
add_library(joined_dimexpr OBJECT dimexpr.c)
add_library(joined_dimexpr_runtime OBJECT dimexpr_runtime.c)
add_dependencies(joined_dimexpr_runtime joined_dimexpr)

add_executable(dimexpr_bench
  algebra_rows.cpp corpus.cpp evaluate_rows.cpp formula.cpp growth_rows.cpp main.cpp measure.cpp
  model.cpp model_rows.cpp network_rows.cpp onnx_rows.cpp plan_rows.cpp python_rows.cpp query.cpp
  report.cpp rust_rows.cpp tree.cpp ../tests/onnx/model_text.c)
target_link_libraries(dimexpr_bench PRIVATE dimexpr::onnx_static ${CMAKE_DL_LIBS})
add_dependencies(dimexpr_bench dimexpr dimexpr_growth joined_dimexpr joined_dimexpr_runtime)

file(GENERATE OUTPUT paths.cpp CONTENT "#include \"corpus.hpp\"
const Paths paths = {R\"(${PROJECT_SOURCE_DIR}/tests/data)\", R\"(${CMAKE_CURRENT_BINARY_DIR})\",
    R\"(${CMAKE_C_COMPILER})\", R\"($<TARGET_FILE:dimexpr_growth>)\", R\"($<TARGET_FILE:dimexpr>)\",
    R\"($<TARGET_OBJECTS:joined_dimexpr_runtime>)\", R\"($<TARGET_OBJECTS:joined_dimexpr>)\"};
")
target_sources(dimexpr_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/paths.cpp)
target_include_directories(dimexpr_bench PRIVATE . ../tests)

# add_peer(NAME HEADER [LIBRARY...]) adds NAME.cpp if that peer is installed.
function(add_peer name header)
  find_path(DIMEXPR_${name}_HEADERS ${header} PATH_SUFFIXES halide14)
  if(ARGN)
    find_library(DIMEXPR_${name}_LIBRARY NAMES ${ARGN})
  endif()
  if(NOT DIMEXPR_${name}_HEADERS OR (ARGN AND NOT DIMEXPR_${name}_LIBRARY))
    message(STATUS "The benchmark will report ${name} as missing")
    return()
  endif()
  add_library(peer_${name} OBJECT ${name}.cpp)
  target_include_directories(peer_${name} SYSTEM PRIVATE ${DIMEXPR_${name}_HEADERS})
  target_include_directories(peer_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(dimexpr_bench PRIVATE peer_${name} ${DIMEXPR_${name}_LIBRARY})
endfunction()

add_peer(exprtk exprtk.hpp)
add_peer(halide Halide.h Halide14 Halide)
add_peer(muparser muParser.h muparser)
add_peer(z3 z3++.h z3)
