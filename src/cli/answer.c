#include "answer.h"

#include <stdlib.h>

void ask_value(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    dx_expr value = dx_evaluate(scope, e);
    dx_expr elements[DX_MAX_RANK];

    /* Strides are printed as plain numbers. */
    if (dx_kind_of(cx, value) == DX_KIND_STRIDES) {
        size_t count = dx_operand_count(cx, value);

        for (size_t i = 0; i < count; i++)
            elements[i] = dx_operand(cx, value, i);
        value = dx_list(cx, elements, count);
    }
    append_expression(line, cx, value);
}

/* The query's own clauses are facts, which the reader knows. The other guards are news. */
static void append_guards(buffer *line, dx_context *cx, dx_scope *scope, const dx_expr *guards,
                          size_t count)
{
    const char *separator = " given ";

    for (size_t i = 0; i < count; i++) {
        dx_guard_kind kind = DX_GUARD_FACT;

        dx_get_guard(scope, i, &kind, NULL);
        if (kind == DX_GUARD_FACT || dx_is_same(guards[i], dx_boolean(cx, true)))
            continue;
        append(line, separator);
        append_as_named(line, scope, guards[i]);
        separator = ", ";
    }
}

static bool has_only_facts(dx_scope *scope)
{
    dx_guard_kind kind = DX_GUARD_FACT;

    for (size_t i = 0; i < dx_guard_count(scope) && kind == DX_GUARD_FACT; i++)
        dx_get_guard(scope, i, &kind, NULL);
    return kind == DX_GUARD_FACT;
}

/* Nothing is built on a query's value, so a float that never rounds is shown as the exact number.
 */
static dx_expr exact_if_possible(dx_context *cx, dx_scope *scope, dx_expr e)
{
    if (dx_precision_of(cx, e) == DX_PRECISION_EXACT)
        return e;
    dx_expr lowered = dx_lower_extended(scope, e);
    if (dx_kind_of(cx, lowered) == DX_KIND_EXACTDIV)
        return dx_div(cx, dx_operand(cx, lowered, 0), dx_operand(cx, lowered, 1));
    return dx_kind_of(cx, lowered) == DX_KIND_WHOLE ? e : lowered;
}

void ask_simplified(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    dx_expr simplified = dx_simplify(scope, exact_if_possible(cx, scope, e));
    size_t count = has_only_facts(scope) ? 0 : dx_guard_count(scope);
    dx_expr *guards = allocate(count, sizeof *guards);

    append_as_named(line, scope, simplified);
    if (count > 0 && dx_simplify_guards(scope, guards, count) == DX_OK)
        append_guards(line, cx, scope, guards, count);
    free(guards);
}

void ask_bounds(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    dx_range range;

    (void)cx;
    if (dx_bounds(scope, e, &range) != DX_OK)
        return;
    if (range.has_low)
        append_integer(line, range.low);
    else
        append(line, "-inf");
    append(line, " ");
    if (range.has_high)
        append_integer(line, range.high);
    else
        append(line, "inf");
}

static void append_point(buffer *line, dx_scope *scope, const dx_proof *proof,
                         const dx_expr *values)
{
    for (size_t i = 0; i < proof->count; i++) {
        append(line, i > 0 ? ", " : "");
        append_as_named(line, scope, proof->names[i]);
        append(line, "=");
        append_as_named(line, scope, values[i]);
    }
}

void ask_proof(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    static const char *const truths[] = {[DX_UNKNOWN] = "unknown",
                                         [DX_TRUE] = "true",
                                         [DX_FALSE] = "false",
                                         [DX_DEPENDS] = "depends"};
    dx_proof proof;

    (void)cx;
    if (dx_prove(scope, e, &proof) != DX_OK)
        return;
    append(line, truths[proof.truth]);
    if (proof.truth == DX_DEPENDS) {
        append(line, ": true at ");
        append_point(line, scope, &proof, proof.true_at);
        append(line, "; false at ");
        append_point(line, scope, &proof, proof.false_at);
    }
}

dx_scope *open_scope(dx_context **cx)
{
    *cx = allocated(dx_context_new(NULL));
    return allocated(dx_scope_new(*cx));
}

bool close_scope(dx_context *cx, dx_scope *scope, dx_error *error)
{
    dx_status status = dx_take_error(cx, error);

    dx_scope_free(scope);
    dx_context_free(cx);
    return status == DX_OK;
}

bool answer(question *ask, dx_text query, buffer *line, dx_error *error)
{
    dx_context *cx;
    dx_scope *scope = open_scope(&cx);
    dx_expr e = dx_parse(scope, query);

    line->length = 0;
    if (dx_is_valid(e))
        ask(line, cx, scope, e);
    return close_scope(cx, scope, error);
}
