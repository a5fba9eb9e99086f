/* The steps on doubles in emitted C, which are the runtime's own text: base/soft_float.def. */
#include "base/floats.h"
#include "codegen/emitter.h"

typedef struct soft_function {
    const char *type, *name, *parameters, *body;
    uint32_t opcode; /* DX_OP_NONE if it is no step */
} soft_function;

static const char soft_prefix[] = "dx_soft_";

#define SOFT_TEXT(...) #__VA_ARGS__
#define DX_SOFT_FUNCTION(type, name, parameters, ...) \
    {#type, #name, #parameters, SOFT_TEXT(__VA_ARGS__), DX_OP_NONE},
#define DX_SOFT_STEP(kind, name, ...)                                                            \
    {                                                                                            \
        "int", #name, "(int64_t a, int64_t b, int64_t *value)", SOFT_TEXT((void)b; __VA_ARGS__), \
            DX_OP_##kind                                                                         \
    }                                                                                            \
    ,
static const soft_function soft_functions[] = {
#include "base/soft_float.def"
};

const char *dx_c_float_step_name(uint32_t opcode)
{
    for (size_t i = 0; i < DX_COUNT(soft_functions); i++)
        if (soft_functions[i].opcode == opcode)
            return soft_functions[i].name;
    return NULL;
}

static bool calls_soft_function(const soft_function *caller, const soft_function *callee)
{
    size_t length = strlen(callee->name);

    for (const char *call = caller->body; (call = strstr(call, soft_prefix));) {
        call += strlen(soft_prefix);
        if (strncmp(call, callee->name, length) == 0 && call[length] == '(')
            return true;
    }
    return false;
}

static void emit_float_step(dx_emitter *e, const soft_function *step)
{
    bool is_unary = dx_steps[step->opcode].arity == 1;
    const char *last = is_unary ? "a" : "b";

    dx_emit(e, "static inline $number $%s($number a%s)\n{\n", step->name,
            is_unary ? "" : ", $number b");
    dx_emit(e, "    if (a.error%s)\n        return $fault(a, %s);\n", is_unary ? "" : " || b.error",
            last);
    dx_emit(e,
            "    int64_t value = 0;\n    const int error = $soft_%s(a.value, %s.value, &value);\n",
            step->name, last);
    dx_emit(e, "    return error ? $none(error) : $of(value);\n}\n\n");
}

void dx_emit_float_steps(dx_emitter *e)
{
    bool is_needed[DX_COUNT(soft_functions)];

    for (size_t i = DX_COUNT(soft_functions); i-- > 0;) {
        is_needed[i] = e->is_called[soft_functions[i].opcode];
        for (size_t j = i + 1; j < DX_COUNT(soft_functions) && !is_needed[i]; j++)
            is_needed[i] =
                is_needed[j] && calls_soft_function(&soft_functions[j], &soft_functions[i]);
    }
    for (size_t i = 0; i < DX_COUNT(soft_functions); i++) {
        const soft_function *function = &soft_functions[i];
        if (!is_needed[i])
            continue;
        dx_emit(e, "static inline %s $soft_%s", function->type, function->name);
        dx_emit_code(e, function->parameters);
        dx_emit(e, "\n{\n");
        dx_emit_statements(e, function->body);
        dx_emit(e, "}\n\n");
        if (function->opcode != DX_OP_NONE)
            emit_float_step(e, function);
    }
}
