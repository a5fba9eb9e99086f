# A host that links only the runtime.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C)

add_subdirectory(../.. dimexpr)
add_executable(run ../adoption/run.c)
target_link_libraries(run PRIVATE dimexpr::runtime)
