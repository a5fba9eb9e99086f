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

typedef struct simplified_query {
    dx_expr result;
    dx_expr *guards; /* for the caller to free */
    size_t guard_count;
} simplified_query;

/* The query's own clauses are facts, which the reader knows. The other guards are news. */
static simplified_query simplify_query(dx_context *cx, dx_scope *scope, dx_expr e)
{
    simplified_query query = {.result = dx_simplify(scope, exact_if_possible(cx, scope, e))};
    size_t count = has_only_facts(scope) ? 0 : dx_guard_count(scope);

    query.guards = allocate(count, sizeof *query.guards);
    if (count == 0 || dx_simplify_guards(scope, query.guards, count) != DX_OK)
        return query;
    for (size_t i = 0; i < count; i++) {
        dx_guard_kind kind = DX_GUARD_FACT;

        dx_get_guard(scope, i, &kind, NULL);
        if (kind != DX_GUARD_FACT && !dx_is_same(query.guards[i], dx_boolean(cx, true)))
            query.guards[query.guard_count++] = query.guards[i];
    }
    return query;
}

static void append_on_one_line(buffer *line, dx_scope *scope, const simplified_query *query)
{
    append_as_named(line, scope, query->result);
    for (size_t i = 0; i < query->guard_count; i++) {
        append(line, i == 0 ? " given " : ", ");
        append_as_named(line, scope, query->guards[i]);
    }
}

void ask_simplified(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    simplified_query query = simplify_query(cx, scope, e);

    append_on_one_line(line, scope, &query);
    free(query.guards);
}

void ask_simplified_with_lets(buffer *text, dx_context *cx, dx_scope *scope, dx_expr e)
{
    enum { LONGEST_PLAIN_LINE = 1000 };
    simplified_query query = simplify_query(cx, scope, e);
    size_t start = text->length;
    size_t shared = dx_print_query(scope, query.result, query.guards, query.guard_count, NULL, 0);

    if (shared > 0) {
        append_on_one_line(text, scope, &query);
        size_t unfolded = dx_take_error(cx, NULL) == DX_OK ? text->length - start : SIZE_MAX;
        if (unfolded > LONGEST_PLAIN_LINE && unfolded / 2 > shared) {
            text->length = start;
            text->length += dx_print_query(scope, query.result, query.guards, query.guard_count,
                                           reserve(text, shared), shared + 1);
        }
    }
    free(query.guards);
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
