# NAME_fuzz.c is the program fuzz_NAME, and the test of that name runs it on its seeds.
option(DIMEXPR_LIBFUZZER "Link the fuzz targets with libFuzzer, as scripts/fuzz does" OFF)

add_library(fuzz_support STATIC fuzz.c ../support/reference.c)
target_include_directories(fuzz_support PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_support PUBLIC dimexpr::static PkgConfig::check)
if(DIMEXPR_LIBFUZZER)
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_support PRIVATE replay.c)
endif()

# The loader also starts from what the seeds named *.dx compile to.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/compiled)
file(GLOB sources CONFIGURE_DEPENDS seeds/statements/*.dx)
foreach(source ${sources})
  get_filename_component(stem ${source} NAME_WE)
  set(compiled ${CMAKE_CURRENT_BINARY_DIR}/compiled/${stem}.dxp)
  add_custom_command(OUTPUT ${compiled} COMMAND dimexpr compile ${source} -o ${compiled}
                     DEPENDS dimexpr ${source} VERBATIM)
  list(APPEND built_program_seeds ${compiled})
endforeach()

foreach(name query statements layout program)
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  add_executable(fuzz_${name} ${name}_fuzz.c ${built_${name}_seeds})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds} ${built_${name}_seeds})
endforeach()

# The ONNX reader starts from the models of the rules' table, and its test runs the exported ones.
if(TARGET dimexpr::onnx)
  set(table ${PROJECT_SOURCE_DIR}/tests/data/onnx-rules.tsv)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/models)
  add_executable(write_models ../onnx/write_models.c)
  target_link_libraries(write_models PRIVATE onnx_test_support)
  add_custom_command(OUTPUT models/2.onnx COMMAND write_models ${table} models
                     DEPENDS write_models ${table} VERBATIM)

  file(GLOB seeds CONFIGURE_DEPENDS ../data/onnx/*.onnx seeds/onnx/*)
  add_executable(fuzz_onnx onnx_fuzz.c models/2.onnx)
  target_link_libraries(fuzz_onnx PRIVATE fuzz_support dimexpr::onnx_static)
  add_test(NAME fuzz_onnx COMMAND fuzz_onnx ${seeds})
endif()
