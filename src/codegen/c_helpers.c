/* The static functions of emitted C. They give each step the meaning that base/step.c does. */
#include "base/error.h"
#include "codegen/emitter.h"

typedef struct c_helper {
    const char *name;
    const char *head; /* NULL for an operator that fails if either of its operands has */
    const char *body;
} c_helper;

#define ON_ONE "$number a"
#define ON_TWO "$number a, $number b"
#define COMPARISON(name, sign)                                    \
    {                                                             \
        name, NULL, "    return $of(a.value " sign " b.value);\n" \
    }
#define DIVISION(name, adjustment)                                               \
    {                                                                            \
        name, NULL,                                                              \
            "    if (b.value == 0 || (b.value == -1 && a.value == INT64_MIN))\n" \
            "        return $none(b.value == 0 ? 8 : 7);\n" adjustment           \
    }

/* clang-format off */
#define FOR_EACH_SIZE "    for (int64_t i = 0; i < a.count; i++)\n"
#define SIZE_IN(run) run ".dims[" run ".first + i * " run ".step]"
#define REDUCTION(name, start, operation) {name, "$number $" name "($run a)", \
    "    $number result = $of(" start ");\n"                                  \
    FOR_EACH_SIZE                                                             \
    "        result = " operation "(result, $of(" SIZE_IN("a") "));\n"        \
    "    return result;\n"}

static const c_helper c_helpers[DX_C_HELPER_END] = {
    [DX_C_OF] = {"of", "$number $of(int64_t value)", "    return ($number){value, 0};\n"},
    [DX_C_NONE] = {"none", "$number $none(int error)", "    return ($number){0, error};\n"},
    [DX_C_FAULT] = {"fault", "$number $fault(" ON_TWO ")",
        "    const int error = a.error ? a.error : b.error;\n"
        "    return $none(error < 0 ? -error : error);\n"},
    [DX_C_REFUSE] = {"refuse", "int $refuse(const char **why, int status, const char *text)",
        "    if (why)\n"
        "        *why = text;\n"
        "    return status;\n"},
    [DX_C_FAIL] = {"fail", "int $fail(const char **why, int error)",
        "    return $refuse(why, error < 0 ? -error : error,\n"
        "        error < 8    ? \"a step overflows 64 bits\"\n"
        "        : error == 8 ? \"division by zero\"\n"
        "        : error == 9 ? \"a number is not whole, or an operand is too low\"\n"
        "                     : \"an output has a negative size\");\n"},
    [DX_C_NEGATIVE] = {"negative", "int $negative(const int64_t *sizes, size_t rank)",
        "    int64_t signs = 0;\n"
        "    for (size_t i = 0; i < rank; i++)\n"
        "        signs |= sizes[i];\n"
        "    return signs < 0;\n"},
    [DX_C_END] = {"end", "int64_t $end(int64_t end, int64_t rank, int64_t least)",
        "    end += end < 0 ? rank : 0;\n"
        "    return end < least ? least : end > rank + least ? rank + least : end;\n"},
    [DX_C_SLICE] = {"slice", "$run $slice(const int64_t *dims, size_t rank, int start, int stop, int step)",
        "    const int64_t back = step < 0 ? -1 : 0, first = $end(start, (int64_t)rank, back);\n"
        "    const int64_t count = ($end(stop, (int64_t)rank, back) - first + step - 1 - 2 * back) / step;\n"
        "    return ($run){dims, first, count < 0 ? 0 : count, step};\n"},
    [DX_C_APPEND] = {"append", "int $append(int64_t *list, $run a)",
        "    if (list[0] + a.count > 64)\n"
        "        return 0;\n"
        FOR_EACH_SIZE
        "        list[++list[0]] = " SIZE_IN("a") ";\n"
        "    return 1;\n"},

    [DX_OP_LIST_EQ] = {"same", "$number $same($run a, $run b)",
        "    int same = a.count == b.count;\n"
        FOR_EACH_SIZE
        "        same = same && " SIZE_IN("a") " == " SIZE_IN("b") ";\n"
        "    return $of(same);\n"},
    [DX_OP_LIST_PRODUCT] = REDUCTION("product", "1", "$mul"),
    [DX_OP_LIST_SUM] = REDUCTION("sum", "0", "$add"),
    [DX_OP_LIST_MAX] = REDUCTION("largest", "0", "$max"),
    [DX_OP_LIST_MIN] = REDUCTION("smallest", "a.count > 0 ? INT64_MAX : 0", "$min"),

    [DX_OP_SIZE] = {"size", "$number $size(" ON_ONE ")",
        "    return a.error ? $fault(a, a) : a.value < 0 ? $none(12) : a;\n"},
    [DX_OP_ADD] = {"add", NULL,
        "    if (b.value < 0 ? a.value < INT64_MIN - b.value : a.value > INT64_MAX - b.value)\n"
        "        return $none(7);\n"
        "    return $of(a.value + b.value);\n"},
    [DX_OP_SUB] = {"sub", NULL,
        "    if (b.value < 0 ? a.value > INT64_MAX + b.value : a.value < INT64_MIN + b.value)\n"
        "        return $none(7);\n"
        "    return $of(a.value - b.value);\n"},
    [DX_OP_MUL] = {"mul", "$number $mul(" ON_TWO ")",
        "    if (a.error > 0 || b.error > 0)\n"
        "        return $fault(a, b);\n"
        "    if (a.error || b.error)\n"
        "        return (a.error || a.value) && (b.error || b.value) ? $none(-7) : $of(0);\n"
        "#if defined(__GNUC__) && !defined(DX_PORTABLE)\n"
        "    int64_t product;\n"
        "    return __builtin_mul_overflow(a.value, b.value, &product) ? $none(-7) : $of(product);\n"
        "#else\n"
        "    const uint64_t x = a.value < 0 ? 0 - (uint64_t)a.value : (uint64_t)a.value;\n"
        "    const uint64_t y = b.value < 0 ? 0 - (uint64_t)b.value : (uint64_t)b.value;\n"
        "    const uint64_t most = (uint64_t)INT64_MAX + ((a.value < 0) != (b.value < 0));\n"
        "    return (x | y) >> 31 && x && y > most / x ? $none(-7) : $of(a.value * b.value);\n"
        "#endif\n"},
    [DX_OP_FLOORDIV] = DIVISION("floordiv",
        "    return $of(a.value / b.value - (a.value % b.value != 0 && (a.value ^ b.value) < 0));\n"),
    [DX_OP_CEILDIV] = DIVISION("ceildiv",
        "    return $of(a.value / b.value + (a.value % b.value != 0 && (a.value ^ b.value) >= 0));\n"),
    [DX_OP_EXACTDIV] = DIVISION("exactdiv",
        "    return a.value % b.value != 0 ? $none(9) : $of(a.value / b.value);\n"),
    [DX_OP_MOD] = {"mod", NULL,
        "    if (b.value == 0)\n"
        "        return $none(8);\n"
        "    const int64_t rest = b.value == -1 ? 0 : a.value % b.value;\n"
        "    return $of(rest != 0 && (rest ^ b.value) < 0 ? rest + b.value : rest);\n"},
    [DX_OP_ALIGN] = {"align", NULL,
        "    if (b.value <= 0)\n"
        "        return $none(9);\n"
        "    const int64_t rest = a.value % b.value;\n"
        "    return $add(a, $of(rest > 0 ? b.value - rest : -rest));\n"},
    [DX_OP_POW] = {"pow", NULL,
        "    $number power = b.value < 0 ? $none(9) : $of(1);\n"
        "    for (int64_t rest = b.value; rest > 0; rest /= 2, a = $mul(a, a))\n"
        "        if (rest % 2)\n"
        "            power = $mul(power, a);\n"
        "    return power;\n"},
    [DX_OP_MIN] = {"min", NULL, "    return a.value < b.value ? a : b;\n"},
    [DX_OP_MAX] = {"max", NULL, "    return a.value > b.value ? a : b;\n"},
    [DX_OP_EQ] = COMPARISON("eq", "=="),
    [DX_OP_NE] = COMPARISON("ne", "!="),
    [DX_OP_LT] = COMPARISON("lt", "<"),
    [DX_OP_LE] = COMPARISON("le", "<="),
    [DX_OP_GT] = COMPARISON("gt", ">"),
    [DX_OP_GE] = COMPARISON("ge", ">="),
    [DX_OP_AND] = {"and", "$number $and(" ON_TWO ")",
        "    if ((!a.error && !a.value) || (!b.error && !b.value))\n"
        "        return $of(0);\n"
        "    return a.error ? a : b;\n"},
    [DX_OP_OR] = {"or", "$number $or(" ON_TWO ")",
        "    if (a.value || b.value)\n"
        "        return $of(1);\n"
        "    return a.error ? a : b;\n"},
    [DX_OP_NOT] = {"not", "$number $not(" ON_ONE ")",
        "    return a.error ? a : $of(!a.value);\n"},
    [DX_OP_NEG] = {"neg", "$number $neg(" ON_ONE ")",
        "    return $sub($of(0), a);\n"},
    [DX_OP_ABS] = {"abs", "$number $abs(" ON_ONE ")",
        "    return a.error || a.value < 0 ? $neg(a) : a;\n"},
    [DX_OP_SELECT] = {"select", "$number $select($number condition, " ON_TWO ")",
        "    return condition.error ? condition : condition.value ? a : b;\n"},
    [DX_OP_NUMEL] = {"numel", "$number $numel(const int64_t *sizes, size_t rank)",
        "    $number count = $of(1);\n"
        "    for (size_t i = 0; i < rank; i++)\n"
        "        count = $mul(count, $of(sizes[i]));\n"
        "    return count;\n"},

#define TEXT_OF(...) #__VA_ARGS__
#define DX_UNARY DX_BINARY
#define DX_BINARY(kind, lower_name, ...) \
    [DX_OP_##kind] = {#lower_name, NULL, TEXT_OF(__VA_ARGS__)},
#include "base/integer_operators.def"
};
/* clang-format on */

/* Whether its body is that of base/integer_operators.def, which comes as one line with no end. */
static bool is_shared(const c_helper *helper)
{
    return !strchr(helper->body, '\n');
}

const char *dx_c_helper_name(uint32_t opcode)
{
    return c_helpers[opcode].name ? c_helpers[opcode].name : dx_c_float_step_name(opcode);
}

static bool calls_helper(const c_helper *caller, uint32_t callee)
{
    const char *name = c_helpers[callee].name;

    if ((callee == DX_C_FAULT && !caller->head) || (callee == DX_C_OF && is_shared(caller)))
        return true;
    for (const char *mark = caller->body; name && (mark = strchr(mark, '$'));)
        if (strncmp(++mark, name, strlen(name)) == 0 && mark[strlen(name)] == '(')
            return true;
    return false;
}

void dx_emit_statements(dx_emitter *e, const char *code)
{
    int blocks = 1, brackets = 0;

    for (bool starts_line = true; *code; code++) {
        if (starts_line && *code == ' ')
            continue;
        blocks -= *code == '}';
        if (starts_line)
            dx_emit(e, "%*s", 4 * blocks, "");
        if (strncmp(code, "dx_", 3) == 0) {
            dx_emit_code(e, "$");
            code += 3;
        }
        blocks += *code == '{';
        brackets += (*code == '(') - (*code == ')');
        starts_line = brackets == 0 && strchr(";{}", *code);
        dx_emit(e, starts_line ? "%c\n" : "%c", *code);
    }
}

static void emit_shared_helper(dx_emitter *e, uint32_t opcode)
{
    const dx_operator *row = &dx_steps[opcode];
    bool is_unary = row->arity == 1;

    dx_emit(e, "$number $%s($number left%s)\n{\n", c_helpers[opcode].name,
            is_unary ? "" : ", $number right");
    dx_emit(e, is_unary
                   ? "    if (left.error)\n        return $fault(left, left);\n"
                     "    const int64_t a = left.value;\n"
                   : "    if (left.error || right.error)\n        return $fault(left, right);\n"
                     "    const int64_t a = left.value, b = right.value;\n");
    if (row->domain != DX_NEEDS_ANY)
        dx_emit(e, "    if (%c < %" PRId64 ")\n        return $none(9);\n", is_unary ? 'a' : 'b',
                dx_domains[row->domain].least);
    dx_emit(e, "    int64_t value = 0;\n    int fits = 1;\n");
    dx_emit_statements(e, c_helpers[opcode].body);
    dx_emit(e, "    return fits ? $of(value) : $none(7);\n}\n\n");
}

/* Writes a helper after those that it calls, unless it is written already. */
static void emit_helper(dx_emitter *e, uint32_t index, bool *is_written)
{
    const c_helper *helper = &c_helpers[index];

    if (is_written[index])
        return;
    is_written[index] = true;
    for (uint32_t i = DX_C_HELPER_END; i-- > 0;)
        if (calls_helper(helper, i))
            emit_helper(e, i, is_written);

    dx_emit_code(e, "static inline ");
    if (is_shared(helper)) {
        emit_shared_helper(e, index);
        return;
    }
    if (helper->head) {
        dx_emit_code(e, helper->head);
        dx_emit_code(e, "\n{\n");
    } else {
        dx_emit_code(e, "$number $");
        dx_emit_code(e, helper->name);
        dx_emit_code(e, "(" ON_TWO ")\n{\n"
                        "    if (a.error || b.error)\n"
                        "        return $fault(a, b);\n");
    }
    dx_emit_code(e, helper->body);
    dx_emit_code(e, "}\n\n");
}

void dx_emit_helpers(dx_emitter *e)
{
    bool is_written[DX_C_HELPER_END] = {false};

    dx_emit_code(
        e, "/* A value, or 0 and the status of the step that failed, which ends the run only\n"
           " * if it is needed. -7 is a product that overflowed: times 0, that is 0. */\n"
           "typedef struct {\n"
           "    int64_t value;\n"
           "    int error;\n"
           "} $number;\n\n");
    if (e->is_called[DX_C_SLICE] || e->is_called[DX_C_APPEND])
        dx_emit_code(e, "/* Some of the axes of an input. */\n"
                        "typedef struct {\n"
                        "    const int64_t *dims;\n"
                        "    int64_t first, count, step;\n"
                        "} $run;\n\n");
    for (uint32_t i = 0; i < DX_C_HELPER_END; i++)
        if (e->is_called[i] && c_helpers[i].name)
            emit_helper(e, i, is_written);
    for (uint32_t i = 0; i < DX_OPCODE_LIMIT; i++) {
        if (e->is_called[i] && !c_helpers[i].name) {
            emit_helper(e, DX_C_OF, is_written);
            emit_helper(e, DX_C_FAULT, is_written);
        }
    }
    dx_emit_float_steps(e);
}
