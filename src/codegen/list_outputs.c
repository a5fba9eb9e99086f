/* Runs of axes, and outputs whose lengths only a run of the program tells. */
#include "base/arithmetic.h"
#include "codegen/generator.h"
#include "expr/fold.h"
#include "scope/cases.h"

/* No rank reaches past this, so it means what any larger number does. */
static int32_t stored_slice_part(int64_t part)
{
    return (int32_t)dx_greater(dx_lesser(part, DX_MAX_RANK + 1), -DX_MAX_RANK - 1);
}

uint32_t dx_index_of_run(dx_generator *g, dx_id run)
{
    dx_id input = dx_sliced_list(g->cx, run);
    dx_slicing slicing = dx_slicing_of(g->cx, run);

    if (!dx_is_readable_input(g, input))
        dx_refuse_unbound(g, input);
    else if (!dx_map_get(&g->runs, run) &&
             DX_PUSH(&g->arena, &g->image.runs,
                     (dx_image_run){
                         (uint32_t)dx_node_value(g->cx, input), stored_slice_part(slicing.start),
                         stored_slice_part(slicing.stop), stored_slice_part(slicing.step)}))
        dx_map_set_index(&g->arena, &g->runs, run, g->image.runs.count - 1);
    return dx_map_get_index(&g->runs, run);
}

static uint32_t add_result(dx_generator *g, uint32_t reg)
{
    (void)DX_PUSH(&g->arena, &g->image.results, reg);
    return g->image.results.count - 1;
}

/* An element can fail only where its case is the one that counts. */
static uint32_t add_element(dx_generator *g, dx_id element, bool is_size, dx_id counts)
{
    dx_context *cx = g->cx;

    if (!dx_is_constant_node(cx, element) || dx_node_value(cx, element) < 0)
        element = dx_fold_select(cx, counts, element, dx_make_constant(cx, 0));
    return add_result(g, is_size ? dx_size_register_of(g, element) : dx_register_of(g, element));
}

uint32_t dx_add_pieced_list(dx_generator *g, dx_id lowered)
{
    dx_context *cx = g->cx;
    dx_image_piece piece = {.list = dx_pieced_list_count(&g->image)};
    dx_cases cases;
    dx_items items;

    dx_read_cases(cx, lowered, &cases);
    for (uint32_t i = 0; i < cases.count && dx_read_items(cx, cases.at[i].value, &items); i++) {
        dx_id counts = dx_case_counts(cx, &cases, i);

        piece.condition = cases.count > 1 ? (int32_t)add_result(g, dx_register_of(g, counts)) : -1;
        for (uint32_t j = 0; j < items.count; j++) {
            piece.is_run = dx_has_list_type(cx, items.at[j]);
            piece.source = piece.is_run ? dx_index_of_run(g, items.at[j])
                                        : add_element(g, items.at[j], !items.are_strides, counts);
            (void)DX_PUSH(&g->arena, &g->image.pieces, piece);
        }
    }
    /* A choice between empty lists, whose condition fails. The list still needs a piece. */
    if (dx_pieced_list_count(&g->image) == piece.list) {
        piece.source = add_result(g, dx_constant_register(g, 0));
        piece.condition = (int32_t)piece.source;
        (void)DX_PUSH(&g->arena, &g->image.pieces, piece);
    }
    return piece.list;
}
