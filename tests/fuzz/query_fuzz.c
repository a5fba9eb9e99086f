/* Queries: printed text parses back and prints the same, and every answer holds at some points. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "support/random.h"
#include "support/reference.h"

enum { LONGEST_PRINTED = 1 << 16, BUDGET = 20000, POINTS = 16 };

typedef size_t printer(dx_context *cx, dx_expr e, char *buffer, size_t capacity);

static void expect_reprint(dx_context *cx, dx_expr e, printer *print, dx_text source)
{
    char *text = allocate(LONGEST_PRINTED), *again = allocate(LONGEST_PRINTED);
    size_t length = print(cx, e, text, LONGEST_PRINTED);

    if (take_outcome(cx, length == 0, source) == DX_OK && length < LONGEST_PRINTED) {
        dx_context *fresh = new_context();
        dx_scope *scope = dx_scope_new(fresh);
        dx_expr parsed = dx_parse(scope, (dx_text){text, length});

        EXPECT(print(fresh, parsed, again, LONGEST_PRINTED) == length && strcmp(text, again) == 0);
        dx_scope_free(scope);
        dx_context_free(fresh);
    }
    free(text);
    free(again);
}

static void expect_only_core_kinds(dx_context *cx, dx_expr lowered)
{
    for (int kind = DX_KIND_HOLE; kind <= DX_KIND_NUMPY_DOUBLE; kind++)
        EXPECT(dx_find(cx, lowered, (dx_kind)kind, NULL, 0) == 0);
    dx_take_error(cx, NULL); /* the search may have run out of memory */
}

/* What the library says of an expression. A part that it refused says nothing. */
typedef struct answers {
    dx_expr simple, lowered;
    dx_range range;
    dx_truth truth;
} answers;

static answers ask_about(dx_context *cx, dx_scope *scope, dx_expr e, dx_text source)
{
    answers said = {.range = {INT64_MIN, INT64_MAX, false, false}, .truth = DX_UNKNOWN};
    dx_range range;
    dx_proof proof;

    said.simple = dx_simplify(scope, e);
    if (take_outcome(cx, !dx_is_valid(said.simple), source) == DX_OK)
        expect_reprint(cx, said.simple, dx_print, source);
    said.lowered = dx_lower(scope, e);
    if (take_outcome(cx, !dx_is_valid(said.lowered), source) == DX_OK)
        expect_only_core_kinds(cx, said.lowered);
    take_outcome(cx, !dx_is_valid(dx_evaluate(scope, e)), source);
    if (take_outcome(cx, dx_bounds(scope, e, &range) != DX_OK, source) == DX_OK)
        said.range = range;
    if (take_outcome(cx, dx_prove(scope, e, &proof) != DX_OK, source) == DX_OK)
        said.truth = proof.truth;
    return said;
}

/* The reference evaluator unfolds, and does not know the `=` of a binding or a `let`. */
static bool is_plain(dx_text source)
{
    for (size_t i = 0; i < source.length; i++) {
        bool follows_sign = i > 0 && strchr("<>=!", source.data[i - 1]);
        bool is_doubled = i + 1 < source.length && source.data[i + 1] == '=';

        if (source.data[i] == '=' && !follows_sign && !is_doubled)
            return false;
    }
    return true;
}

static bool is_exact_integer(dx_context *cx, dx_expr e)
{
    return dx_type_of(cx, e) == DX_TYPE_INTEGER && dx_precision_of(cx, e) == DX_PRECISION_EXACT;
}

/* Only a constant exponent may be 0.5, so putting constants in one can give a power a value. */
static bool may_become_root(dx_context *cx, dx_expr e)
{
    size_t count = dx_find(cx, e, DX_KIND_POW, NULL, 0);
    dx_expr *powers = allocate(count * sizeof *powers);
    bool may = false;

    count = dx_find(cx, e, DX_KIND_POW, powers, count);
    for (size_t i = 0; i < count && !may; i++) {
        dx_expr exponent = dx_operand(cx, powers[i], 1);

        may = !is_exact_integer(cx, exponent) && dx_find(cx, exponent, DX_KIND_SYMBOL, NULL, 0) > 0;
    }
    free(powers);
    return may;
}

/* With every name replaced, the library only does the arithmetic. */
static bool has_folded_value(dx_context *cx, dx_expr e, reference_point point, int64_t *value)
{
    dx_scope *scope = dx_scope_new(cx);

    for (size_t i = 0; i < point.count; i++) {
        dx_expr constant = dx_constant(cx, point.values[i]);
        e = dx_substitute(cx, e, &point.names[i], &constant, 1);
    }
    bool is_constant = dx_get_constant(cx, dx_evaluate(scope, e), value);
    dx_scope_free(scope);
    return dx_take_error(cx, NULL) == DX_OK && is_constant;
}

/* The reference leaves floats and joined lists open. */
static bool has_value(dx_context *cx, dx_expr e, reference_point point, int64_t *value)
{
    reference_outcome outcome = reference_evaluate(cx, e, point, value);

    return outcome == REFERENCE_OVERFLOW
               ? !may_become_root(cx, e) && has_folded_value(cx, e, point, value)
               : outcome == REFERENCE_VALUE;
}

static bool satisfies_guards(dx_context *cx, dx_scope *scope, reference_point point)
{
    for (size_t i = 0; i < dx_guard_count(scope); i++) {
        int64_t holds;

        if (!has_value(cx, dx_get_guard(scope, i, NULL, NULL), point, &holds) || !holds)
            return false;
    }
    return true;
}

/* Whether it is valid, and quick for the reference evaluator to unfold. */
static bool is_short(dx_context *cx, dx_expr e)
{
    size_t length = dx_print(cx, e, NULL, 0);

    return dx_take_error(cx, NULL) == DX_OK && length > 0 && length < LONGEST_PRINTED;
}

static bool agrees(dx_context *cx, dx_expr form, reference_point point, int64_t expected)
{
    int64_t value;

    return has_value(cx, form, point, &value)
               ? value == expected
               : reference_evaluate(cx, form, point, &value) == REFERENCE_OVERFLOW;
}

static void expect_sound(dx_context *cx, dx_scope *scope, dx_expr e, const answers *said,
                         const dx_program *program)
{
    size_t count = dx_parameter_count(program), words = dx_work_count(program);
    dx_expr *names = allocate(count * sizeof *names);
    int64_t *values = allocate(count * sizeof *values), *work = allocate(words * sizeof *work);
    reference_point point = {names, values, count};
    bool checks_simple = is_short(cx, said->simple), checks_lowered = is_short(cx, said->lowered);
    uint64_t random = 1;
    int64_t value;

    for (int64_t most = 0; most < POINTS; most++) {
        for (size_t i = 0; i < count; i++) {
            dx_port port = dx_parameter_port(program, i);

            names[i] = dx_symbol(cx, port.name);
            values[i] = random_between(&random, port.is_signed ? -most : 0, most);
        }
        if (!satisfies_guards(cx, scope, point) || !has_value(cx, e, point, &value))
            continue;

        /* The answers speak only of sizes within a float's limits, which the program checks. */
        dx_status status = dx_run(program, NULL, 0, values, count, work, words, NULL);
        if (status == DX_ERROR_OVERFLOW &&
            reference_evaluate(cx, e, point, &(int64_t){0}) != REFERENCE_VALUE)
            continue;
        EXPECT(!checks_simple || agrees(cx, said->simple, point, value));
        EXPECT(!checks_lowered || agrees(cx, said->lowered, point, value));
        EXPECT(said->range.low <= value && value <= said->range.high);
        EXPECT(said->truth != (value ? DX_FALSE : DX_TRUE));
        EXPECT(status == DX_OK ? dx_output_value(program, work, 0) == value
                               : status == DX_ERROR_OVERFLOW);
    }
    free(names);
    free(values);
    free(work);
}

static void try_expression(dx_context *cx, dx_scope *scope, dx_expr e, dx_text source)
{
    expect_reprint(cx, e, dx_print, source);
    expect_reprint(cx, e, dx_print_shared, source);
    answers said = ask_about(cx, scope, e, source);

    dx_add_output(scope, dx_string(""), e);
    dx_program *program = dx_compile(scope);
    if (take_outcome(cx, !program, source) != DX_OK)
        return;
    exercise(program);
    dx_set_memory_limit(cx, DX_DEFAULT_MEMORY_LIMIT);
    if (dx_input_count(program) == 0 && dx_type_of(cx, e) != DX_TYPE_LIST && is_plain(source) &&
        is_short(cx, e))
        expect_sound(cx, scope, e, &said, program);
    dx_program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_text source = {(const char *)data, size};
    dx_context *cx = new_context();
    dx_scope *scope = dx_scope_new(cx);

    dx_set_budget(scope, BUDGET);
    dx_expr e = dx_parse(scope, source);
    if (take_outcome(cx, !dx_is_valid(e), source) == DX_OK)
        try_expression(cx, scope, e, source);
    dx_scope_free(scope);
    dx_context_free(cx);
    return 0;
}
