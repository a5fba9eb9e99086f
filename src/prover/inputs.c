/* To the normal form, an input's rank, element count, axes and runs are unrelated variables. */
#include "prover/search.h"
#include "scope/runs.h"

typedef struct input_reader {
    dx_context *cx;
    dx_id input, rank, numel;
    int64_t least_rank;
    bool reads_numel;
    dx_ids of_runs; /* the variables that read its runs */
} input_reader;

dx_id dx_input_whose_rank_matters(const dx_context *cx, dx_id variable)
{
    dx_kind kind = dx_node_kind(cx, variable);

    if (kind == DX_KIND_SYMBOL ||
        (kind == DX_KIND_DIM && dx_node_value(cx, dx_node_operand(cx, variable, 1)) >= 0))
        return 0;
    return dx_sliced_list(cx, dx_node_operand(cx, variable, 0));
}

static dx_id product_of_axes(const input_reader *reader, int64_t first, int64_t end)
{
    dx_id product = dx_make_constant(reader->cx, 1);

    for (int64_t axis = first; axis < end; axis++)
        product = dx_make_binary(reader->cx, DX_KIND_MUL, product,
                                 dx_make_dim(reader->cx, reader->input, axis));
    return product;
}

static dx_id and_equal(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    return dx_make_binary(cx, DX_KIND_AND, condition, dx_make_binary(cx, DX_KIND_EQ, a, b));
}

/* What a product, sum or extreme of a run is at one rank. */
static dx_id value_of_run(const input_reader *reader, dx_id variable, int64_t rank)
{
    dx_context *cx = reader->cx;
    dx_kind kind = dx_node_kind(cx, variable);
    dx_kind of_two = kind == DX_KIND_LIST_PRODUCT ? DX_KIND_MUL
                     : kind == DX_KIND_LIST_SUM   ? DX_KIND_ADD
                     : kind == DX_KIND_LIST_MAX   ? DX_KIND_MAX
                                                  : DX_KIND_MIN;
    dx_indices axes = dx_indices_of(dx_slicing_of(cx, dx_node_operand(cx, variable, 0)), rank);
    dx_id value = dx_make_constant(cx, kind == DX_KIND_LIST_PRODUCT);

    for (int64_t i = 0; i < axes.count; i++) {
        dx_id axis = dx_make_dim(cx, reader->input, axes.first + i * axes.step);
        value = i == 0 ? axis : dx_make_binary(cx, of_two, value, axis);
    }
    return value;
}

/* x.numel  =  prod(x[:a]) * prod(x[a:-b]) * prod(x[-b:])    where the rank is at least a + b. */
static dx_id and_count_by_run(const input_reader *reader, dx_id all, dx_id variable, int64_t rank)
{
    dx_context *cx = reader->cx;
    dx_slicing slicing = dx_slicing_of(cx, dx_node_operand(cx, variable, 0));
    int64_t stop = slicing.stop == INT64_MAX ? 0 : slicing.stop;

    if (dx_node_kind(cx, variable) != DX_KIND_LIST_PRODUCT || slicing.step != 1 ||
        slicing.start < 0 || stop > 0 || slicing.start - stop > rank)
        return all;
    dx_id ends = dx_make_binary(cx, DX_KIND_MUL, product_of_axes(reader, 0, slicing.start),
                                product_of_axes(reader, stop, 0));
    return and_equal(cx, all, reader->numel, dx_make_binary(cx, DX_KIND_MUL, ends, variable));
}

static dx_id case_of_rank(const input_reader *reader, int64_t rank)
{
    dx_context *cx = reader->cx;
    dx_id all = dx_make_binary(cx, DX_KIND_EQ, reader->rank, dx_make_constant(cx, rank));

    for (int64_t back = 1; back <= reader->least_rank; back++) {
        dx_id from_end = dx_make_dim(cx, reader->input, -back);
        all = and_equal(cx, all, from_end, dx_make_dim(cx, reader->input, rank - back));
    }
    for (uint32_t i = 0; i < reader->of_runs.count; i++)
        all = and_equal(cx, all, reader->of_runs.items[i],
                        value_of_run(reader, reader->of_runs.items[i], rank));
    return reader->reads_numel ? and_equal(cx, all, reader->numel, product_of_axes(reader, 0, rank))
                               : all;
}

/* The element count is a multiple of the first axes, and of the last. */
static dx_id case_of_higher_ranks(const input_reader *reader, int64_t rank)
{
    dx_context *cx = reader->cx;
    dx_id all = dx_make_binary(cx, DX_KIND_GE, reader->rank, dx_make_constant(cx, rank));
    dx_id zero = dx_make_constant(cx, 0);
    dx_id is_empty = dx_make_binary(cx, DX_KIND_EQ, reader->numel, zero);

    for (uint32_t i = 0; i < reader->of_runs.count && reader->reads_numel; i++)
        all = and_count_by_run(reader, all, reader->of_runs.items[i], rank);
    for (int64_t i = 0; i < 2 && reader->reads_numel; i++) {
        int64_t first = -i * reader->least_rank;
        dx_id axes = product_of_axes(reader, first, first + reader->least_rank);
        dx_id remainder = dx_make_binary(cx, DX_KIND_MOD, reader->numel, axes);
        dx_id divides = and_equal(cx, dx_make_binary(cx, DX_KIND_NE, axes, zero), remainder, zero);
        all =
            dx_make_binary(cx, DX_KIND_AND, all, dx_make_binary(cx, DX_KIND_OR, is_empty, divides));
    }
    return all;
}

static bool is_in_play(const dx_search *search, dx_id variable)
{
    for (uint32_t i = 0; i < search->variables.count; i++)
        if (search->variables.items[i]->node == variable)
            return true;
    return dx_find_record(search->workspace->scope, variable) != NULL;
}

static void relate_input(dx_search *search, dx_id input)
{
    dx_workspace *workspace = search->workspace;
    dx_context *cx = workspace->cx;
    const dx_record *record = dx_find_record(workspace->scope, input);

    if (!record || record->shape)
        return;
    input_reader reader = {.cx = cx, .input = input, .least_rank = record->least_rank};
    reader.numel = dx_make_unary(cx, DX_KIND_NUMEL, input);
    reader.reads_numel = is_in_play(search, reader.numel);
    for (uint32_t i = 0; i < search->variables.count; i++) {
        const dx_atom *atom = search->variables.items[i];
        if (atom->kind == DX_ATOM_VARIABLE &&
            dx_operators[dx_node_kind(cx, atom->node)].takes == DX_TAKES_LISTS &&
            dx_input_whose_rank_matters(cx, atom->node) == input)
            (void)DX_PUSH(&workspace->arena, &reader.of_runs, atom->node);
    }
    bool is_related = reader.reads_numel || reader.of_runs.count > 0;
    for (int64_t back = 1; back <= reader.least_rank && !is_related; back++)
        is_related = is_in_play(search, dx_make_dim(cx, input, -back));
    reader.rank = is_related ? dx_make_unary(cx, DX_KIND_RANK, input) : 0;
    const dx_polynomial *rank = reader.rank ? dx_normal_polynomial(workspace, reader.rank) : NULL;
    if (!rank)
        return;

    int64_t least = dx_interval_nearest((dx_interval){reader.least_rank, DX_MAX_RANK},
                                        dx_polynomial_range(workspace, rank).low);
    int64_t end = dx_lesser(least + DX_EXACT_RANKS, DX_MAX_RANK + 1);
    dx_id cases = case_of_higher_ranks(&reader, end);
    while (end-- > least)
        cases = dx_make_binary(cx, DX_KIND_OR, case_of_rank(&reader, end), cases);
    if (cases)
        dx_add_premise(search, dx_normal_condition(workspace, cases));
}

static void relate_runs(dx_search *search, dx_id are_equal)
{
    dx_scope *scope = search->workspace->scope;
    dx_id implication =
        dx_make_binary(scope->cx, DX_KIND_OR, dx_make_unary(scope->cx, DX_KIND_NOT, are_equal),
                       dx_consequence_of_equal_runs(scope, are_equal));

    if (implication)
        dx_add_premise(search, dx_normal_condition(search->workspace, implication));
}

void dx_relate_inputs(dx_search *search)
{
    dx_context *cx = search->workspace->cx;
    dx_map seen = {0};

    for (uint32_t i = 0; i < search->variables.count && !dx_failed(cx); i++) {
        const dx_atom *atom = search->variables.items[i];
        if (atom->kind == DX_ATOM_OPAQUE && dx_node_kind(cx, atom->node) == DX_KIND_LIST_EQ)
            relate_runs(search, atom->node);
        if (atom->kind != DX_ATOM_VARIABLE || dx_node_kind(cx, atom->node) == DX_KIND_SYMBOL)
            continue;
        dx_id input = dx_sliced_list(cx, dx_node_operand(cx, atom->node, 0));
        if (!dx_map_get(&seen, input) && dx_spend(&search->solver, search->variables.count) &&
            dx_map_set(&search->workspace->arena, &seen, input, 1))
            relate_input(search, input);
    }
}
