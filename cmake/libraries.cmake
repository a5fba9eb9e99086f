# Each library in static and shared form, from the same objects.

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)

# The functions that a public header declares, and those of the headers that it includes.
function(dimexpr_public_functions result header)
  set(path ${PROJECT_SOURCE_DIR}/include/dimexpr/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCHALL "\nDX_API [^(]+" names "${text}")
  list(TRANSFORM names REPLACE ".*[ *\n]" "")
  string(REGEX MATCHALL "#include <dimexpr/[a-z_]+[.]h" includes "${text}")
  list(TRANSFORM includes REPLACE ".*/" "")
  foreach(included ${includes})
    dimexpr_public_functions(others ${included})
    list(APPEND names ${others})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# A DLL gets its exports from a list. `dllexport` would also export them from every program that
# links the same objects statically.
function(dimexpr_export_from_dll target header)
  dimexpr_public_functions(names ${header})
  list(JOIN names "\n" lines)
  file(CONFIGURE OUTPUT ${target}.def CONTENT "EXPORTS\n${lines}\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
endfunction()

# Adds the target dimexpr_NAME, which a host knows as dimexpr::NAME.
function(dimexpr_add_library name type file_name)
  add_library(dimexpr_${name} ${type} ${ARGN})
  add_library(dimexpr::${name} ALIAS dimexpr_${name})
  set_property(GLOBAL APPEND PROPERTY DIMEXPR_LIBRARIES dimexpr_${name})
  target_include_directories(dimexpr_${name}
                             INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(dimexpr_${name} PROPERTIES
    EXPORT_NAME ${name}
    OUTPUT_NAME ${file_name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# Adds dimexpr::PREFIXstatic and dimexpr::PREFIXshared, and dimexpr::NAME for the host's usual one.
function(dimexpr_add_libraries name prefix file_name header)
  # For the MSVC ABI, FILE_NAME.lib is the DLL's import library.
  set(static_name ${file_name})
  if(CMAKE_STATIC_LIBRARY_SUFFIX STREQUAL CMAKE_IMPORT_LIBRARY_SUFFIX)
    set(static_name ${file_name}_static)
  endif()
  dimexpr_add_library(${prefix}static STATIC ${static_name} ${ARGN})

  if(has_shared_libraries)
    dimexpr_add_library(${prefix}shared SHARED ${file_name} ${ARGN})
  endif()
  if(WIN32)
    dimexpr_export_from_dll(dimexpr_${prefix}shared ${header})
  endif()

  if(BUILD_SHARED_LIBS AND has_shared_libraries)
    add_library(dimexpr::${name} ALIAS dimexpr_${prefix}shared)
  else()
    add_library(dimexpr::${name} ALIAS dimexpr_${prefix}static)
  endif()
endfunction()
