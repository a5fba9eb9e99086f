/* The static functions of emitted C: those of the library's own headers that a program needs. */
#include "base/utf8.h"
#include "codegen/c_prelude.h"
#include "codegen/emitter.h"

/* Each comes after those that it uses. cmake/c_helpers.cmake cuts them from their headers. */
static const struct {
    const char *name, *text;
} c_helpers[] = {
#include "c_helpers.inc"
};

_Static_assert(DX_COUNT(c_helpers) <= DX_MOST_C_HELPERS, "an emitter has a flag for each helper");

/* What emitted C has for the names that its two includes do not define. The numbers are permanent.
 */
static const char *const c_spellings[][2] = {
    {"bool", "int"},
    {"true", "1"},
    {"false", "0"},
    {"dx_status", "int"},
    {"DX_OK", "0"},
    {"DX_ERROR_OVERFLOW", "7"},
    {"DX_ERROR_DIVISION_BY_ZERO", "8"},
    {"DX_ERROR_DOMAIN", "9"},
    {"DX_ERROR_SHAPE", "12"},
    {"DX_MAX_RANK", "64"},
    {"DX_OP_LIST_EQ", "57"},
    {"DX_OP_LIST_PRODUCT", "58"},
    {"DX_OP_LIST_MAX", "60"},
    {"DX_OP_LIST_MIN", "61"},
    {"DX_EXTENSIONS", "defined(__GNUC__) && !defined(DX_PORTABLE)"}};

/* The next word of some code, or the one character that starts none. */
static dx_text next_c_token(const char *code)
{
    size_t length = 1;

    while (dx_is_word_byte(code[0]) && dx_is_word_byte(code[length]))
        length++;
    return (dx_text){code, length};
}

/* A name of ours without its `dx_c_` or `dx_`. Empty for any other token. */
static dx_text bare_c_name(dx_text token)
{
    size_t prefix = strncmp(token.data, "dx_c_", 5) == 0 ? 5
                    : strncmp(token.data, "dx_", 3) == 0 ? 3
                                                         : token.length;
    return (dx_text){token.data + prefix, token.length - prefix};
}

bool dx_need_c_helper(dx_emitter *e, dx_text name)
{
    size_t index = 0;

    while (index < DX_COUNT(c_helpers) && !dx_is_same_text(dx_string(c_helpers[index].name), name))
        index++;
    if (index == DX_COUNT(c_helpers) || e->needs_helper[index])
        return index < DX_COUNT(c_helpers);
    e->needs_helper[index] = true;
    for (const char *code = c_helpers[index].text; *code; code += next_c_token(code).length)
        if (bare_c_name(next_c_token(code)).length > 0)
            dx_need_c_helper(e, bare_c_name(next_c_token(code)));
    return true;
}

dx_c_name dx_c_step_name(uint32_t opcode)
{
    static const dx_c_name capitals[] = {
#define DX_KIND(...)
#define DX_STEP(name, ...) [DX_OP_##name] = {#name},
#define DX_OPERATOR(name, ...) [DX_OP_##name] = {#name},
#include "base/operators.def"
    };
    dx_c_name name = capitals[opcode];

    for (char *c = name.text; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    return name;
}

void dx_need_c_step(dx_emitter *e, uint32_t opcode)
{
    char checked[sizeof "checked_" + sizeof(dx_c_name)];
    dx_writer writer = dx_writer_on(checked, sizeof checked);
    dx_c_name name = dx_c_step_name(opcode);

    if (e->wraps_step[opcode] || dx_need_c_helper(e, dx_string(name.text)))
        return;
    e->wraps_step[opcode] = true;
    dx_write_format(&writer, "checked_%s", name.text);
    bool is_defined = dx_need_c_helper(e, dx_string(checked));
    DX_ASSERT(is_defined != dx_opcode_has(opcode, DX_COMPARES));
    dx_need_c_helper(e, dx_string("result"));
}

static void emit_token(dx_emitter *e, dx_text token)
{
    dx_text bare = bare_c_name(token);

    for (size_t i = 0; i < DX_COUNT(c_spellings) && token.length > 1; i++)
        if (dx_is_same_text(token, dx_string(c_spellings[i][0]))) {
            dx_write(&e->writer, c_spellings[i][1]);
            return;
        }
    dx_emit_code(e, bare.length > 0 ? "$" : "");
    dx_write_text(&e->writer, bare.length > 0 ? bare : token);
}

/* For a step that the prelude lacks. It fails if an operand has. */
static void emit_wrapper(dx_emitter *e, uint32_t opcode)
{
    dx_c_name name = dx_c_step_name(opcode);
    bool is_unary = dx_steps[opcode].arity == 1;

    dx_emit(e, "static inline $number $%s($number a%s)\n{\n", name.text,
            is_unary ? "" : ", $number b");
    if (dx_opcode_has(opcode, DX_COMPARES))
        dx_emit(e, "    return $result(a, b, 0, a.value %s b.value);\n}\n\n",
                dx_steps[opcode].name);
    else
        dx_emit(e,
                "    int64_t value = 0;\n"
                "    const int status = $checked_%s(a.value, %s&value);\n"
                "    return $result(a, %s, status, value);\n}\n\n",
                name.text, is_unary ? "" : "b.value, ", is_unary ? "a" : "b");
}

void dx_emit_helpers(dx_emitter *e)
{
    for (size_t i = 0; i < DX_COUNT(c_helpers); i++)
        for (const char *code = c_helpers[i].text; e->needs_helper[i] && *code;
             code += next_c_token(code).length)
            emit_token(e, next_c_token(code));
    for (uint32_t opcode = 0; opcode < DX_OPCODE_LIMIT; opcode++)
        if (e->wraps_step[opcode])
            emit_wrapper(e, opcode);
}
