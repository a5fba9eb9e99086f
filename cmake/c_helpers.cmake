# Emitted C's helpers are the functions and types of these headers, which the library compiles too.
# This writes their names and text as the rows of the table in src/codegen/c_helpers.c.
function(dimexpr_embed_c_helpers output)
  foreach(header ${ARGN})
    set(path ${PROJECT_SOURCE_DIR}/src/${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    # CMake's lists would split at each semicolon.
    string(REPLACE ";" "<semicolon>" text "${text}")
    # A definition ends at the first brace that closes at the margin.
    string(REGEX MATCHALL "\n(static inline|typedef struct)([^\n]*\n+[^}\n])*[^\n]*\n}[^\n]*"
           definitions "${text}")
    foreach(definition ${definitions})
      string(REGEX MATCH "(\n} | )dx_(c_)?([a-z0-9_]+)(\\(|<semicolon>$)" unused "${definition}")
      set(name ${CMAKE_MATCH_3})
      string(STRIP "${definition}" definition)
      string(REGEX REPLACE "[\\\"]" "\\\\\\0" definition "${definition}")
      string(REPLACE "\n" "\\n\"\n \"" definition "${definition}")
      string(APPEND rows "{\"${name}\",\n \"${definition}\\n\\n\"},\n")
    endforeach()
  endforeach()
  string(REPLACE "<semicolon>" ";" rows "${rows}")
  file(CONFIGURE OUTPUT ${output} CONTENT "@rows@" @ONLY)
endfunction()

dimexpr_embed_c_helpers(${generated}/c_helpers.inc
  base/arithmetic.h base/integer_operators.h base/soft_float.h base/slicing.h codegen/c_prelude.h)
