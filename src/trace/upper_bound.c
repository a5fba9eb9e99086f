/* Bounds that do not depend on data: interval arithmetic with symbolic ends. A size that the host
 * asks to do without counts as data. */
#include <dimexpr/trace.h>

#include "expr/print.h"
#include "expr/walk.h"
#include "form/form.h"
#include "policy/before_data.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"
#include "simplifier/question.h"
#include "simplifier/spell.h"
#include "simplifier/summary.h"

/* Bounds that use no data, and have values wherever their node has. Each is 0 if there is none.
 * Both ends of a node that uses no data are that node. */
typedef struct symbolic_ends {
    dx_id low, high;
} symbolic_ends;

typedef struct end_finder {
    dx_scope *scope;
    dx_context *cx;
    dx_workspace workspace;
    dx_map index_of; /* from a node to its index in `ends` */
    DX_VECTOR(symbolic_ends) ends;
    dx_map is_unwanted;        /* the variables that the host asks to do without */
    uint32_t bounds_left;      /* that it may still follow; then it takes their summaries */
    uint32_t readable_records; /* the first so many, whose summaries it may take */
} end_finder;

static symbolic_ends ends_of(const end_finder *finder, dx_id id)
{
    uint32_t index = dx_map_get_index(&finder->index_of, id);
    return index != DX_NO_INDEX ? finder->ends.items[index] : (symbolic_ends){0, 0};
}

static bool uses_no_data(const end_finder *finder, dx_id id)
{
    return ends_of(finder, id).high == id;
}

static dx_interval numeric_ends(end_finder *finder, dx_id id)
{
    const dx_polynomial *form = dx_normal_polynomial(&finder->workspace, id);
    return form ? dx_polynomial_range(&finder->workspace, form) : DX_ANY_INTEGER;
}

static symbolic_ends combine_ends(dx_context *cx, dx_kind kind, symbolic_ends x, symbolic_ends y)
{
    dx_id low = dx_make_binary(cx, kind, x.low, y.low);
    return (symbolic_ends){low, dx_make_binary(cx, kind, x.high, y.high)};
}

static symbolic_ends swapped_ends(symbolic_ends x)
{
    return (symbolic_ends){x.high, x.low};
}

static symbolic_ends constant_ends(dx_context *cx, int64_t value)
{
    dx_id constant = dx_make_constant(cx, value);
    return (symbolic_ends){constant, constant};
}

/* For a node that is at least `least` wherever its user has a value. */
static symbolic_ends ends_at_least(dx_context *cx, symbolic_ends x, int64_t least)
{
    if (x.low != x.high)
        x.low = x.low ? dx_make_binary(cx, DX_KIND_MAX, x.low, dx_make_constant(cx, least))
                      : dx_make_constant(cx, least);
    return x;
}

static symbolic_ends hull_of_ends(dx_context *cx, symbolic_ends x, symbolic_ends y)
{
    dx_id low = dx_make_binary(cx, DX_KIND_MIN, x.low, y.low);
    return (symbolic_ends){low, dx_make_binary(cx, DX_KIND_MAX, x.high, y.high)};
}

/* For an operator that is monotone in each operand, in a direction that is not known. */
static symbolic_ends ends_at_corners(dx_context *cx, dx_kind kind, symbolic_ends x, symbolic_ends y)
{
    symbolic_ends along = combine_ends(cx, kind, x, y);
    symbolic_ends across = combine_ends(cx, kind, x, swapped_ends(y));

    along = hull_of_ends(cx, along, swapped_ends(along));
    return hull_of_ends(cx, along, hull_of_ends(cx, across, swapped_ends(across)));
}

/* Products, powers, and what has a divisor: these need their operands' signs. */
static symbolic_ends ends_by_sign(end_finder *finder, dx_kind kind, dx_id a, dx_id b)
{
    dx_context *cx = finder->cx;
    bool is_a_size = numeric_ends(finder, a).low >= 0, is_b_size = numeric_ends(finder, b).low >= 0;
    symbolic_ends x = ends_of(finder, a), y = ends_of(finder, b), none = {0, 0};

    if (is_a_size)
        x = ends_at_least(cx, x, 0);
    if (is_b_size)
        y = ends_at_least(cx, y, kind == DX_KIND_MUL || kind == DX_KIND_POW ? 0 : 1);
    if (kind == DX_KIND_MUL)
        return is_a_size && is_b_size ? combine_ends(cx, kind, x, y)
                                      : ends_at_corners(cx, kind, x, y);
    if (!is_b_size)
        return none;
    if (kind == DX_KIND_POW)
        return is_a_size && uses_no_data(finder, b) ? combine_ends(cx, kind, x, y) : none;

    dx_id remainder = dx_make_binary(cx, DX_KIND_SUB, y.high, dx_make_constant(cx, 1));
    if (kind == DX_KIND_MOD)
        return (symbolic_ends){0, is_a_size && x.high && remainder
                                      ? dx_make_binary(cx, DX_KIND_MIN, x.high, remainder)
                                      : remainder};
    if (kind == DX_KIND_ALIGN)
        return uses_no_data(finder, b)
                   ? combine_ends(cx, kind, x, y)
                   : (symbolic_ends){x.low, dx_make_binary(cx, DX_KIND_ADD, x.high, remainder)};
    kind = kind == DX_KIND_EXACTDIV ? DX_KIND_FLOORDIV : kind;
    return is_a_size ? combine_ends(cx, kind, x, swapped_ends(y)) : ends_at_corners(cx, kind, x, y);
}

/* f(low) <= f(x) <= f(high)    if f increases, and any second operand uses no data. */
static symbolic_ends ends_if_increasing(end_finder *finder, dx_kind kind, dx_id a, dx_id b)
{
    const dx_operator *row = &dx_operators[kind];
    symbolic_ends x = ends_of(finder, a);

    if (!(row->properties & DX_INCREASES) || (row->arity == 2 && !uses_no_data(finder, b)))
        return (symbolic_ends){0, 0};
    if (row->arity == 1 && row->domain != DX_NEEDS_ANY)
        x = ends_at_least(finder->cx, x, dx_domains[row->domain].least);
    dx_id low = dx_make(finder->cx, kind, (dx_id[]){x.low, b}, row->arity);
    return (symbolic_ends){low, dx_make(finder->cx, kind, (dx_id[]){x.high, b}, row->arity)};
}

static symbolic_ends ends_of_choice(end_finder *finder, dx_id id)
{
    dx_context *cx = finder->cx;
    dx_id condition = dx_node_operand(cx, id, 0);
    dx_id a = dx_node_operand(cx, id, 1), b = dx_node_operand(cx, id, 2);
    symbolic_ends x = ends_of(finder, a), y = ends_of(finder, b);

    if (uses_no_data(finder, condition)) {
        dx_id low = dx_make_select(cx, condition, x.low, y.low);
        return (symbolic_ends){low, dx_make_select(cx, condition, x.high, y.high)};
    }
    /* The branch that is not taken may have no value. */
    if (dx_node_has(cx, a, DX_HAS_PARTIAL) || dx_node_has(cx, b, DX_HAS_PARTIAL))
        return (symbolic_ends){0, 0};
    return hull_of_ends(cx, x, y);
}

static symbolic_ends ends_of_operation(end_finder *finder, dx_id id)
{
    dx_context *cx = finder->cx;
    dx_kind kind = dx_node_kind(cx, id);
    dx_id a = dx_node_operand(cx, id, 0), b = dx_node_operand(cx, id, dx_node_count(cx, id) - 1);
    symbolic_ends x = ends_of(finder, a), y = ends_of(finder, b);

    switch (kind) {
    case DX_KIND_ADD:
    case DX_KIND_MIN:
    case DX_KIND_MAX: {
        symbolic_ends both = combine_ends(cx, kind, x, y);
        if (kind == DX_KIND_MIN && !both.high)
            both.high = x.high ? x.high : y.high;
        return both;
    }
    case DX_KIND_SUB:
        return combine_ends(cx, kind, x, swapped_ends(y));
    case DX_KIND_NEG:
    case DX_KIND_ABS:
        y = combine_ends(cx, DX_KIND_SUB, constant_ends(cx, 0), swapped_ends(x));
        return kind == DX_KIND_NEG ? y : combine_ends(cx, DX_KIND_MAX, x, y);
    case DX_KIND_SELECT:
        return ends_of_choice(finder, id);
    default:
        return dx_kind_has(kind, DX_IS_CORE) ? ends_by_sign(finder, kind, a, b)
                                             : ends_if_increasing(finder, kind, a, b);
    }
}

/* The lowered bound of a data-dependent size, or 0. */
static dx_id declared_bound(end_finder *finder, dx_id id)
{
    const dx_record *record = dx_find_record(finder->scope, id);
    return record ? dx_lower_node(finder->scope, record->data_bound) : 0;
}

static dx_id highest_end(end_finder *finder, dx_id lowered);

/* An equality can make the simplifier bring a data-dependent size back. */
static dx_id unless_it_uses_data(end_finder *finder, dx_id simplified, dx_id bound)
{
    return highest_end(finder, simplified) == simplified ? simplified : bound;
}

/*
 * Each size of a long chain may be bounded by the one before. So that a question does not follow
 * them all, the scope keeps for each record a bound that uses no data, or 0. Like a summary of
 * simplifier/summary.h, it rests only on coarse ranges, and on the summaries before it.
 */
static void summarize_next_bound(dx_scope *scope)
{
    uint32_t index = scope->data_bounds.count;
    end_finder finder = {.scope = scope, .cx = scope->cx, .readable_records = index};
    dx_id high = dx_lower_node(scope, scope->records.items[index].data_bound);

    dx_workspace_begin(&finder.workspace, scope, DX_ASSUME_COARSE_RANGES);
    high = highest_end(&finder, high);
    if (high) {
        dx_id simplified = high;
        dx_summarize_below(&finder.workspace, high);
        dx_simplify_in(&finder.workspace, &simplified, 1, NULL, DX_NO_HEADROOM);
        high = unless_it_uses_data(&finder, simplified, high);
    }
    dx_close_summary(&finder.workspace);
    if (!dx_failed(scope->cx))
        (void)DX_PUSH(&scope->arena, &scope->data_bounds, high);
}

/* The upper end of a data-dependent size, by its declaration. */
static dx_id declared_end(end_finder *finder, dx_id size)
{
    dx_scope *scope = finder->scope;
    dx_id bound = declared_bound(finder, size);
    uint32_t index = dx_map_get_index(&scope->record_of, size);

    if (!bound || dx_map_get(&finder->index_of, bound) || index >= finder->readable_records)
        return ends_of(finder, bound).high;
    while (scope->data_bounds.count <= index && !dx_failed(scope->cx))
        summarize_next_bound(scope);
    bound = dx_failed(scope->cx) ? 0 : scope->data_bounds.items[index];
    return finder->is_unwanted.count > 0 ? highest_end(finder, bound) : bound;
}

static bool is_data_variable(const end_finder *finder, dx_id id)
{
    const dx_record *record = dx_find_record(finder->scope, id);

    return (record && record->is_data_size) || dx_map_get(&finder->is_unwanted, id);
}

/* The bits of the workspace's variables that are data, or may hide some. */
static uint64_t data_in_forms(const end_finder *finder)
{
    uint64_t variables = 0;

    for (uint32_t i = 0; i < finder->workspace.atoms.count; i++) {
        const dx_atom *atom = finder->workspace.atoms.items[i];
        if (atom->kind == DX_ATOM_OPAQUE ||
            (atom->kind == DX_ATOM_VARIABLE && is_data_variable(finder, atom->node)))
            variables |= atom->variables;
    }
    return variables;
}

/* x <= r // c    given r - c*x >= 0 and c > 0. 0 if no fact has that form, with no data in `r`. */
static dx_id bound_by_fact(end_finder *finder, dx_id variable)
{
    dx_workspace *workspace = &finder->workspace;
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_VARIABLE, variable);
    uint64_t data = data_in_forms(finder);

    for (uint32_t i = workspace->facts.count; atom && i-- > 0;) {
        const dx_condition *fact = workspace->facts.items[i];
        int64_t c =
            fact->kind == DX_CONDITION_NONNEGATIVE ? -dx_coefficient(fact->polynomial, atom) : 0;
        const dx_polynomial *r = c > 0 ? dx_polynomial_add(workspace, fact->polynomial, c,
                                                           dx_polynomial_of(workspace, atom))
                                       : NULL;
        if (r && !(dx_polynomial_variables(r) & data))
            return dx_build_spelling(
                workspace,
                dx_spell_polynomial(workspace, dx_quotient_by_constant(workspace, r, c)));
    }
    return 0;
}

/* The upper end of a variable. One that is only unwanted has a number, or else a fact. */
static dx_id end_of_variable(end_finder *finder, dx_id id)
{
    dx_id declared = declared_end(finder, id);

    if (declared || !dx_map_get(&finder->is_unwanted, id))
        return declared;
    int64_t most = dx_bound_node_above(finder->scope, id);
    return most != INT64_MAX ? dx_make_constant(finder->cx, most) : bound_by_fact(finder, id);
}

static symbolic_ends ends_of_node(end_finder *finder, dx_id id)
{
    dx_context *cx = finder->cx;
    bool uses_data = is_data_variable(finder, id);

    for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
        uses_data |= !uses_no_data(finder, dx_node_operand(cx, id, i));
    if (!uses_data)
        return (symbolic_ends){id, id};
    if (dx_node_type(cx, id) != DX_TYPE_INTEGER)
        return (symbolic_ends){0, 0};

    symbolic_ends ends = dx_is_variable(cx, id) ? (symbolic_ends){0, end_of_variable(finder, id)}
                                                : ends_of_operation(finder, id);
    dx_interval range = ends.low && ends.high ? DX_ANY_INTEGER : numeric_ends(finder, id);
    if (!ends.low && range.low != INT64_MIN)
        ends.low = dx_make_constant(cx, range.low);
    if (!ends.high && range.high != INT64_MAX)
        ends.high = dx_make_constant(cx, range.high);
    return ends;
}

static dx_id highest_end(end_finder *finder, dx_id lowered)
{
    dx_arena *arena = &finder->workspace.arena;
    dx_walk walk = dx_walk_on(finder->cx, arena, &finder->index_of);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk)) {
        dx_id bound = declared_bound(finder, id);
        if (bound && !dx_map_get(&finder->index_of, bound) && finder->bounds_left > 0) {
            finder->bounds_left--;
            dx_walk_defer(&walk, id, bound);
            continue;
        }
        symbolic_ends ends = ends_of_node(finder, id);
        if (DX_PUSH(arena, &finder->ends, ends))
            dx_map_set_index(arena, &finder->index_of, id, finder->ends.count - 1);
    }
    return ends_of(finder, lowered).high;
}

/* Facts that came after the declaration may give a number that is lower. */
static dx_id bound_number(end_finder *finder, dx_id lowered)
{
    dx_context *cx = finder->cx;

    finder->bounds_left = DX_MOST_FOLLOWED_BOUNDS;
    dx_id high = highest_end(finder, lowered);
    if (high == lowered)
        return lowered;
    dx_id tighter = highest_end(finder, dx_simplify_node(finder->scope, lowered));
    int64_t most = dx_bound_node(finder->scope, lowered).high;
    if (most != INT64_MAX && !(high && dx_bound_node(finder->scope, high).high <= most)) {
        dx_id number = dx_make_constant(cx, most);
        high = high ? dx_make_binary(cx, DX_KIND_MIN, high, number) : number;
    }
    if (tighter && tighter != high)
        high = high ? dx_make_binary(cx, DX_KIND_MIN, high, tighter) : tighter;
    if (!high)
        return dx_fail(cx, DX_ERROR_UNDECIDED,
                       "found no upper bound of `%s`: give one to the sizes that depend on data%s",
                       dx_brief(cx, lowered).text,
                       finder->is_unwanted.count > 0 ? ", and to those that it must do without"
                                                     : "");
    return unless_it_uses_data(finder, dx_simplify_node(finder->scope, high), high);
}

static dx_id bound_lowered(dx_scope *scope, dx_id lowered, dx_map is_unwanted)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, lowered);
    uint32_t count = dx_is_list_kind(kind) ? dx_node_count(cx, lowered) : 1;
    const dx_id *numbers = dx_is_list_kind(kind) ? dx_node_elements(cx, lowered) : &lowered;
    end_finder finder = {.scope = scope,
                         .cx = cx,
                         .is_unwanted = is_unwanted,
                         .readable_records = scope->records.count};
    dx_id bounds[DX_MAX_RANK];

    if (!lowered || dx_is_input_or_tensor(cx, lowered))
        return lowered;
    dx_workspace_open(&finder.workspace, scope, numbers, count);
    for (uint32_t i = 0; i < count; i++)
        bounds[i] = dx_failed(cx) ? 0 : bound_number(&finder, numbers[i]);
    dx_workspace_close(&finder.workspace);
    return dx_is_list_kind(kind) ? dx_make(cx, kind, bounds, count) : bounds[0];
}

static dx_expr bound_for_host(dx_scope *scope, dx_expr e, const dx_expr *sizes, size_t count,
                              const char *caller)
{
    bool is_shape = dx_scope_is_usable(scope) && dx_type_of(scope->cx, e) == DX_TYPE_LIST;
    dx_id node = dx_scope_argument(scope, e, is_shape ? DX_TYPE_LIST : DX_TYPE_FRACTION, caller);

    if (!node)
        return (dx_expr){0};
    dx_mark mark = dx_scope_begin(scope);
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_map is_unwanted = {0}, uses_data = {0};
    for (size_t i = 0; i < count && !dx_failed(scope->cx); i++) {
        dx_id variable = dx_size_argument(scope, sizes[i], caller);
        if (variable)
            dx_map_set(&arena, &is_unwanted, variable, true);
    }
    if (!dx_failed(scope->cx) && dx_admit(scope, node)) {
        node = dx_lower_node(scope, node);
        /* A size without data is its own bound, and reading the facts would be most of its cost. */
        if (count > 0 || dx_uses_data(scope, &arena, &uses_data, node))
            node = bound_lowered(scope, node, is_unwanted);
        node = dx_for_reading(scope, node);
    }
    dx_arena_free(&arena);
    return dx_scope_end_with(scope, mark, node);
}

dx_expr dx_upper_bound(dx_scope *scope, dx_expr e)
{
    return bound_for_host(scope, e, NULL, 0, __func__);
}

dx_expr dx_upper_bound_without(dx_scope *scope, dx_expr e, const dx_expr *sizes, size_t count)
{
    return bound_for_host(scope, e, sizes, count, __func__);
}
