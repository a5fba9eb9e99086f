/* Giving a scope's symbols their values, and its inputs their shapes. */
#include "base/arithmetic.h"
#include "expr/print.h"
#include "policy/signature.h"
#include "prover/facts.h"
#include "scope/lower.h"
#include "scope/lower_lists.h"
#include "simplifier/simplify.h"

/* Carries what the facts say of a variable over to the value that lowering now puts for it. They
 * still name the variable, so a constant replaces it there too, and no answer can. */
static void equate(dx_scope *scope, dx_id variable)
{
    dx_context *cx = scope->cx;

    if (!variable || dx_failed(cx) || (scope->guards.count == 0 && scope->facts.count == 0))
        return;
    dx_id value = dx_lower_node(scope, variable);
    if (value != variable && dx_find_record(scope, variable) &&
        !dx_learn(scope, dx_make_binary(cx, DX_KIND_EQ, variable, value)))
        dx_fail(cx, DX_ERROR_CONTRADICTION, "%s = %s contradicts the facts and guards on it",
                dx_brief(cx, variable).text, dx_brief(cx, value).text);
    if (!dx_failed(cx) && !dx_node_has(cx, value, DX_HAS_VARIABLE))
        dx_set_replacement(scope, variable, value);
}

static void bind_symbol(dx_scope *scope, dx_id symbol, int64_t value)
{
    dx_context *cx = scope->cx;
    dx_id constant = dx_make_constant(cx, value);
    const dx_record *known = dx_find_record(scope, symbol);
    dx_brief_text name = dx_brief(cx, symbol);

    if (dx_node_kind(cx, symbol) != DX_KIND_SYMBOL)
        dx_fail(cx, DX_ERROR_TYPE, "cannot bind `%s`: it is not a symbol", name.text);
    else if (known && known->binding && known->binding != constant)
        dx_fail(cx, DX_ERROR_CONTRADICTION, "%s = %" PRId64 " contradicts %s = %" PRId64, name.text,
                value, name.text, dx_node_value(cx, known->binding));
    else if (value < 0 && !(known && known->is_signed))
        dx_fail(cx, DX_ERROR_SHAPE,
                "%s = %" PRId64 " is negative, but it is a size; signed(%s) would allow that",
                name.text, value, name.text);

    dx_record *record =
        dx_failed(cx) || (known && known->binding) ? NULL : dx_change_record(scope, symbol);
    if (record) {
        record->binding = constant;
        dx_note_definition(scope, symbol);
        equate(scope, symbol);
    }
}

dx_status dx_bind_symbol(dx_scope *scope, dx_expr symbol, int64_t value)
{
    dx_id id = dx_scope_argument(scope, symbol, DX_TYPE_INTEGER, "dx_bind_symbol");

    if (!id)
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    bind_symbol(scope, id, value);
    return dx_scope_end(scope, mark);
}

/* Other shapes and solved names may rest on the input's own, so that stays and facts narrow it. */
static void assume_sizes(dx_scope *scope, dx_id input, const dx_id *sizes, uint32_t rank)
{
    dx_context *cx = scope->cx;

    for (uint32_t axis = 0; axis < rank; axis++) {
        dx_id size = dx_make_dim(cx, input, axis), known = dx_lower_node(scope, size);
        if (size == sizes[axis] || known == sizes[axis])
            continue;
        if (dx_is_constant_node(cx, known))
            dx_fail(cx, DX_ERROR_CONTRADICTION, "%s cannot be both %s and %s",
                    dx_brief(cx, size).text, dx_brief(cx, known).text,
                    dx_brief(cx, sizes[axis]).text);
        else
            dx_assume(scope, dx_wrap(cx, dx_make_binary(cx, DX_KIND_EQ, size, sizes[axis])));
    }
}

/* Gives the run of a signature as many axes as make up the rank. The sizes then become facts. */
static void fix_rank_of_signature(dx_scope *scope, dx_id input, const dx_id *sizes, uint32_t rank)
{
    dx_context *cx = scope->cx;
    dx_record *record = dx_change_record(scope, input);
    dx_id declared[DX_MAX_RANK];
    dx_items items;

    if (!record || !dx_read_items(cx, record->signature, &items))
        return;
    bool is_own = dx_has_own_run(cx, record);
    uint32_t head = dx_count_leading_elements(cx, &items), tail = items.count - head - 1;
    record->signature = record->run_name = 0;
    dx_forget_lowered(scope);
    for (uint32_t axis = 0; axis < rank; axis++) {
        if (axis < head)
            declared[axis] = items.at[axis];
        else if (rank - axis <= tail)
            declared[axis] = items.at[items.count - (rank - axis)];
        else
            declared[axis] = sizes[axis];
        if (declared[axis] == dx_make_dim(cx, input, (int64_t)axis - rank))
            declared[axis] = sizes[axis];
    }
    dx_set_shape(scope, input, declared, rank);
    if (!is_own && !dx_failed(cx))
        dx_assume(scope, dx_wrap(cx, dx_make_binary(cx, DX_KIND_LIST_EQ,
                                                    dx_make_middle(cx, input, head, tail),
                                                    items.at[head])));
    if (!dx_failed(cx))
        assume_sizes(scope, input, sizes, rank);
}

void dx_set_shape(dx_scope *scope, dx_id input, const dx_id *sizes, uint32_t rank)
{
    dx_context *cx = scope->cx;
    dx_id shape = dx_make(cx, DX_KIND_LIST, sizes, rank);
    bool was_met = dx_find_record(scope, input) != NULL;

    if (!shape || !dx_admit(scope, input))
        return;
    dx_record known = *dx_find_record(scope, input);
    if (known.signature && known.least_rank <= rank) {
        fix_rank_of_signature(scope, input, sizes, rank);
        return;
    }
    if (known.shape && known.shape != shape)
        dx_fail(cx, DX_ERROR_CONTRADICTION, "%s cannot be both %s and %s", dx_brief(cx, input).text,
                dx_brief(cx, known.shape).text, dx_brief(cx, shape).text);
    if (known.least_rank > rank)
        dx_fail(cx, DX_ERROR_RANK, "%s has rank %" PRIu32 ", but its axes need rank %" PRIu32,
                dx_brief(cx, input).text, rank, known.least_rank);

    dx_record *record = dx_failed(cx) || known.shape ? NULL : dx_change_record(scope, input);
    if (!record)
        return;
    record->shape = shape;
    dx_note_definition(scope, input);
    if (!was_met)
        return;
    for (int64_t axis = 0; axis < rank; axis++) {
        equate(scope, dx_make_dim(cx, input, axis));
        equate(scope, dx_make_dim(cx, input, axis - rank));
    }
    equate(scope, dx_make_unary(cx, DX_KIND_RANK, input));
    equate(scope, dx_make_unary(cx, DX_KIND_NUMEL, input));
    for (uint32_t i = 0, count = scope->has_runs ? scope->records.count : 0; i < count; i++) {
        dx_id variable = scope->records.items[i].node;

        if (dx_operators[dx_node_kind(cx, variable)].takes == DX_TAKES_LISTS &&
            dx_node_type(cx, variable) == DX_TYPE_INTEGER)
            equate(scope, variable);
    }
}

static void bind_input(dx_scope *scope, dx_id input, dx_dims dims)
{
    dx_context *cx = scope->cx;
    dx_id sizes[DX_MAX_RANK];

    if (dims.rank > DX_MAX_RANK)
        dx_fail(cx, DX_ERROR_LIMIT, "%s has rank %zu, but the limit is %d (DX_MAX_RANK)",
                dx_brief(cx, input).text, dims.rank, DX_MAX_RANK);
    for (uint32_t axis = 0; axis < dims.rank && !dx_failed(cx); axis++) {
        int64_t size = dims.dims[axis];
        if (size < DX_DYNAMIC)
            dx_fail(cx, DX_ERROR_SHAPE, "axis %" PRIu32 " of %s has the negative size %" PRId64,
                    axis, dx_brief(cx, input).text, size);
        sizes[axis] =
            size == DX_DYNAMIC ? dx_make_dim(cx, input, axis) : dx_make_constant(cx, size);
    }
    if (dx_failed(cx))
        return;
    const dx_record *known = dx_find_record(scope, input);
    if (known && known->shape && dx_node_count(cx, known->shape) == dims.rank)
        assume_sizes(scope, input, sizes, (uint32_t)dims.rank);
    else
        dx_set_shape(scope, input, sizes, (uint32_t)dims.rank);
}

dx_status dx_bind_input(dx_scope *scope, size_t index, dx_dims dims)
{
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    bind_input(scope, dx_unwrap(scope->cx, dx_input(scope->cx, index)), dims);
    return dx_scope_end(scope, mark);
}

/* Binds the name that an axis gives its value, if just one value gives the axis this size. */
static void bind_solved_name(dx_scope *scope, dx_id input, uint32_t axis, int64_t size)
{
    dx_context *cx = scope->cx;
    int64_t rank = dx_node_count(cx, dx_find_record(scope, input)->shape), multiple, value;

    for (uint32_t i = 0; i < scope->solutions.count; i++) {
        dx_solution solution = scope->solutions.items[i];

        if (solution.input != dx_node_value(cx, input) || (solution.axis + rank) % rank != axis ||
            !dx_is_open_solution(scope, &solution))
            continue;
        dx_id known = dx_simplify_node(scope, dx_lower_node(scope, solution.known));
        if (dx_is_constant_node(cx, known) &&
            dx_checked_sub(size, dx_node_value(cx, known), &multiple) &&
            dx_checked_floordiv(multiple, solution.factor, &value) == DX_OK && value >= 0 &&
            multiple % solution.factor == 0)
            bind_symbol(scope, solution.symbol, value);
    }
}

/* Writes a size into the signature, at an axis that took any. */
static void fill_hole(dx_scope *scope, dx_id input, uint32_t axis, int64_t size)
{
    dx_context *cx = scope->cx;
    dx_record *record = dx_change_record(scope, input);
    dx_id sizes[DX_MAX_RANK];

    if (!record)
        return;
    uint32_t rank = dx_node_count(cx, record->shape);
    memcpy(sizes, dx_node_elements(cx, record->shape), rank * sizeof *sizes);
    sizes[axis] = dx_make_constant(cx, size);
    dx_id shape = dx_make(cx, DX_KIND_LIST, sizes, rank);
    record->shape = shape ? shape : record->shape;
    dx_forget_lowered(scope);
    dx_note_definition(scope, input);
    scope->indexed_guards = 0;
    equate(scope, dx_make_dim(cx, input, axis));
}

static void fix_axis(dx_scope *scope, dx_id input, uint32_t axis, int64_t size)
{
    dx_context *cx = scope->cx;
    dx_id declared = dx_lower_node(scope, dx_make_dim(cx, input, axis));

    if (dx_node_kind(cx, declared) == DX_KIND_SYMBOL)
        bind_symbol(scope, declared, size);
    else if (dx_node_kind(cx, declared) == DX_KIND_DIM &&
             dx_find_record(scope, dx_node_operand(cx, declared, 0))->shape)
        fill_hole(scope, dx_node_operand(cx, declared, 0),
                  (uint32_t)dx_node_value(cx, dx_node_operand(cx, declared, 1)), size);
    else if (dx_is_constant_node(cx, declared) && dx_node_value(cx, declared) != size)
        dx_fail(cx, DX_ERROR_SHAPE,
                "axis %" PRIu32 " of `%s` has size %" PRId64 ", but must be %" PRId64, axis,
                dx_brief_as_named(scope, input).text, size, dx_node_value(cx, declared));
    else if (declared)
        bind_solved_name(scope, input, axis, size);
}

static void fix_input(dx_scope *scope, dx_id input, dx_dims dims)
{
    dx_context *cx = scope->cx;
    const dx_record *record = dx_find_record(scope, input);
    int64_t any_sizes[DX_MAX_RANK];

    if (record && record->shape && dx_node_count(cx, record->shape) != dims.rank)
        dx_fail(cx, DX_ERROR_RANK, "`%s` has rank %zu, but must have rank %" PRIu32,
                dx_brief_as_named(scope, input).text, dims.rank, dx_node_count(cx, record->shape));
    for (size_t axis = 0; axis < DX_MAX_RANK; axis++)
        any_sizes[axis] = DX_DYNAMIC;
    bind_input(scope, input, (dx_dims){any_sizes, dims.rank});
    for (uint32_t axis = 0; axis < dims.rank && !dx_failed(cx); axis++)
        if (dims.dims[axis] >= 0)
            fix_axis(scope, input, axis, dims.dims[axis]);
    bind_input(scope, input, dims);
}

dx_status dx_fix_input(dx_scope *scope, size_t index, dx_dims dims)
{
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    if (scope->declared_input_count > 0 && index >= scope->declared_input_count)
        dx_fail(scope->cx, DX_ERROR_ARGUMENT,
                "there is no in%zu: the program has %" PRIu32 " input%s", index,
                scope->declared_input_count, dx_plural(scope->declared_input_count));
    else
        fix_input(scope, dx_unwrap(scope->cx, dx_input(scope->cx, index)), dims);
    return dx_scope_end(scope, mark);
}
