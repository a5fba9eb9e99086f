# dimexpr::onnx, a host of the core library.
set(DIMEXPR_ONNX AUTO CACHE STRING "Build dimexpr::onnx: ON, OFF, or AUTO for all but a cross build")
if(NOT DIMEXPR_ONNX OR (DIMEXPR_ONNX STREQUAL AUTO AND CMAKE_CROSSCOMPILING))
  return()
endif()

# The core exports nothing of base/, so this library has its own copy of what it uses. The copy's
# functions are renamed, so that the two libraries link together in any form and any order.
set(onnx_base containers error memory utf8 writer)
list(TRANSFORM onnx_base REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/base/\\0.c")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${onnx_base})
set(onnx_renames "")
foreach(source ${onnx_base})
  file(STRINGS ${source} definitions REGEX "^[a-zA-Z][^(]*[ *]dx_[a-z_]+[(]")
  list(TRANSFORM definitions REPLACE "^[^(]*[ *]dx_([a-z_]+)[(].*" "dx_\\1=dxo_base_\\1")
  list(APPEND onnx_renames ${definitions})
endforeach()

dimexpr_glob(onnx_sources onnx)
add_library(dimexpr_onnx_objects OBJECT ${onnx_sources} ${onnx_base})
target_include_directories(dimexpr_onnx_objects PRIVATE include src)
target_compile_definitions(dimexpr_onnx_objects PRIVATE ${onnx_renames})

dimexpr_add_libraries(onnx onnx_ dimexpr_onnx onnx.h $<TARGET_OBJECTS:dimexpr_onnx_objects>)
target_link_libraries(dimexpr_onnx_static PUBLIC dimexpr_static)
if(TARGET dimexpr_onnx_shared)
  target_link_libraries(dimexpr_onnx_shared PUBLIC dimexpr_shared)
endif()

target_link_libraries(dimexpr PRIVATE dimexpr::onnx_static)
target_compile_definitions(dimexpr PRIVATE DX_HAS_ONNX)
