# Generates the lexer and the parser, and lists their files in `generated_sources`.
set(grammar ${PROJECT_SOURCE_DIR}/grammar)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(generated_sources ${generated}/lexer.c ${generated}/parser.c ${generated}/parser.h)
add_custom_target(dimexpr_grammar DEPENDS ${generated_sources})

# Lemon's template is not written to our warnings.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  set_source_files_properties(${generated}/parser.c PROPERTIES COMPILE_OPTIONS
    "-Wno-conversion;-Wno-sign-conversion;-Wno-missing-prototypes;-Wno-unused-parameter;-Wno-unused-variable")
endif()

# Python's source archive, which has a PKG-INFO, brings them ready.
if(EXISTS ${PROJECT_SOURCE_DIR}/PKG-INFO)
  file(COPY ${PROJECT_SOURCE_DIR}/build-sdist/generated DESTINATION ${PROJECT_BINARY_DIR})
  return()
endif()

find_program(DIMEXPR_RE2C re2c REQUIRED)
find_program(DIMEXPR_LEMON lemon REQUIRED)

add_custom_command(
  OUTPUT ${generated}/lexer.c
  COMMAND ${DIMEXPR_RE2C} -W --no-generation-date -o ${generated}/lexer.c ${grammar}/lexer.re
  DEPENDS ${grammar}/lexer.re
  VERBATIM)

# Lemon fails on a conflict, and explains it in parser.out.
add_custom_command(
  OUTPUT ${generated}/parser.c ${generated}/parser.h
  BYPRODUCTS ${generated}/parser.out
  COMMAND ${DIMEXPR_LEMON} -d${generated} ${grammar}/parser.y
  DEPENDS ${grammar}/parser.y
  VERBATIM)
