# dimexpr::onnx. It is built where protobuf-c is installed, and nothing else needs that.
find_program(DIMEXPR_PROTOC_C protoc-c)
find_path(DIMEXPR_PROTOBUF_C_HEADERS protobuf-c/protobuf-c.h)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  # A wheel needs nothing else installed.
  find_library(DIMEXPR_PROTOBUF_C libprotobuf-c.a)
else()
  find_library(DIMEXPR_PROTOBUF_C protobuf-c)
endif()

set(has_protobuf_c OFF)
if(DIMEXPR_PROTOC_C AND DIMEXPR_PROTOBUF_C_HEADERS AND DIMEXPR_PROTOBUF_C)
  set(has_protobuf_c ON)
endif()

# The default is not cached, so that installing protobuf-c later is enough.
set(DIMEXPR_ONNX AUTO CACHE STRING "Build dimexpr::onnx: ON, OFF, or AUTO for wherever protobuf-c is")
if(NOT DIMEXPR_ONNX OR (DIMEXPR_ONNX STREQUAL AUTO AND (NOT has_protobuf_c OR CMAKE_CROSSCOMPILING)))
  return()
endif()
if(NOT has_protobuf_c)
  message(FATAL_ERROR "DIMEXPR_ONNX needs protobuf-c and its compiler, protoc-c. "
                      "Debian names them libprotobuf-c-dev and protobuf-c-compiler.")
endif()

set(schema_folder ${PROJECT_SOURCE_DIR}/src/onnx/model)
set(decoder ${PROJECT_BINARY_DIR}/generated/onnx_subset.pb-c)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${decoder}.c ${decoder}.h
  COMMAND ${DIMEXPR_PROTOC_C} --c_out=${PROJECT_BINARY_DIR}/generated -I${schema_folder}
          ${schema_folder}/onnx_subset.proto
  DEPENDS ${schema_folder}/onnx_subset.proto
  VERBATIM)
add_custom_target(dimexpr_onnx_schema DEPENDS ${decoder}.c ${decoder}.h)

dimexpr_glob(onnx_sources onnx)
add_library(dimexpr_onnx_objects OBJECT ${onnx_sources} ${decoder}.c)
add_dependencies(dimexpr_onnx_objects dimexpr_onnx_schema)
target_include_directories(dimexpr_onnx_objects PRIVATE include src)
target_include_directories(dimexpr_onnx_objects SYSTEM PRIVATE
                           ${PROJECT_BINARY_DIR}/generated ${DIMEXPR_PROTOBUF_C_HEADERS})

dimexpr_add_libraries(onnx onnx_ dimexpr_onnx onnx.h $<TARGET_OBJECTS:dimexpr_onnx_objects>)
target_link_libraries(dimexpr_onnx_static PUBLIC dimexpr_static
                      PRIVATE $<BUILD_INTERFACE:${DIMEXPR_PROTOBUF_C}> $<INSTALL_INTERFACE:protobuf-c>)
if(TARGET dimexpr_onnx_shared)
  target_link_libraries(dimexpr_onnx_shared PUBLIC dimexpr_shared PRIVATE ${DIMEXPR_PROTOBUF_C})
endif()

target_link_libraries(dimexpr PRIVATE dimexpr::onnx_static)
target_compile_definitions(dimexpr PRIVATE DX_HAS_ONNX)
