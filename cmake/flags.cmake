# These are all local to this directory, so a host that adds it keeps its own flags.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
  # The published speeds and sizes are those of -O2.
  string(REPLACE -O3 -O2 CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla
                        $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
    # That ABI makes every enum signed, and ours are stored in unsigned words.
    if(CMAKE_C_SIMULATE_ID STREQUAL MSVC)
      add_compile_options(-Wno-sign-conversion -Wno-sign-compare)
    endif()
  endif()
endif()

# Calls between public functions may be inlined, although the code is position independent.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  add_compile_options(-fno-semantic-interposition)
endif()
