# The libraries and the command. Each source is compiled once, for all that hold it.

function(dimexpr_glob result)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

dimexpr_glob(runtime_sources base runtime layout)
dimexpr_glob(compiler_sources expr scope form simplifier prover policy shape trace codegen syntax)
dimexpr_glob(command_sources cli)

add_library(dimexpr_runtime_objects OBJECT ${runtime_sources})
target_include_directories(dimexpr_runtime_objects PRIVATE include src)
set(runtime_objects $<TARGET_OBJECTS:dimexpr_runtime_objects>)

add_library(dimexpr_compiler_objects OBJECT ${compiler_sources} ${generated_sources})
target_include_directories(dimexpr_compiler_objects PRIVATE include src ${generated})
add_dependencies(dimexpr_compiler_objects dimexpr_grammar)
set(compiler_objects $<TARGET_OBJECTS:dimexpr_compiler_objects>)

# Adds the target dimexpr_NAME, which a host knows as dimexpr::NAME.
function(dimexpr_add_library name type file_name)
  add_library(dimexpr_${name} ${type} ${ARGN})
  add_library(dimexpr::${name} ALIAS dimexpr_${name})
  target_include_directories(dimexpr_${name}
                             INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(dimexpr_${name} PROPERTIES
    EXPORT_NAME ${name}
    OUTPUT_NAME ${file_name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

dimexpr_add_library(static STATIC dimexpr ${runtime_objects} ${compiler_objects})
dimexpr_add_library(shared SHARED dimexpr ${runtime_objects} ${compiler_objects})
dimexpr_add_library(runtime_static STATIC dimexpr_runtime ${runtime_objects})
dimexpr_add_library(runtime_shared SHARED dimexpr_runtime ${runtime_objects})

if(BUILD_SHARED_LIBS)
  add_library(dimexpr::dimexpr ALIAS dimexpr_shared)
  add_library(dimexpr::runtime ALIAS dimexpr_runtime_shared)
else()
  add_library(dimexpr::dimexpr ALIAS dimexpr_static)
  add_library(dimexpr::runtime ALIAS dimexpr_runtime_static)
endif()

# The command sees the public headers, and its own beside its sources.
add_executable(dimexpr ${command_sources})
target_link_libraries(dimexpr PRIVATE dimexpr::static)
