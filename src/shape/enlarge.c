/* Operations that make axes longer: tile, pad and expand. */
#include "shape/any_rank.h"
#include "shape/reshape.h"

/* The size that is `place` from the end, counting from 1. Axes before the first have size 1. */
static dx_id size_from_end(dx_context *cx, const dx_sizes *sizes, uint32_t place)
{
    return place <= sizes->rank ? sizes->at[sizes->rank - place] : dx_make_constant(cx, 1);
}

/* All but the last `count` axes as one middle item, and then those, padded with sizes of 1. */
static bool get_padded_end(dx_operation *op, dx_id shape, uint32_t count, dx_sizes *sizes)
{
    *sizes = (dx_sizes){1, {dx_part_of(op, shape, 0, count > 0 ? -(int64_t)count : INT64_MAX)}};
    for (uint32_t place = count; place > 0; place--)
        dx_append_size(op, sizes, dx_size_from_end(op, shape, place));
    return !dx_failed(op->cx);
}

static dx_id tiled_shape(dx_operation *op, dx_expr shape, dx_expr repeats)
{
    dx_context *cx = op->cx;
    dx_id shape_node = dx_shape_argument(op, shape), repeats_node = dx_list_argument(op, repeats);
    dx_sizes sizes, counts, result;

    dx_set_subject(op, "cannot tile {} by {}", shape_node, repeats_node);
    bool has_middle = dx_known_rank(op, shape_node) == DX_ANY_RANK;
    if (!dx_get_sizes(op, repeats_node, DX_ANY_RANK, &counts) ||
        !(has_middle ? get_padded_end(op, shape_node, counts.rank, &sizes)
                     : dx_get_sizes(op, shape_node, DX_ANY_RANK, &sizes)))
        return 0;
    result.at[0] = has_middle ? sizes.at[0] : 0;
    result.rank = sizes.rank > counts.rank ? sizes.rank : counts.rank;
    for (uint32_t i = has_middle; i < result.rank; i++) {
        dx_id count = size_from_end(cx, &counts, result.rank - i);
        int32_t named = dx_axis_at(cx, &result, i);

        dx_demand(op, dx_reaches(op, count, 0), DX_ERROR_SHAPE, named, count, 0,
                  "axis %" PRId32 " is repeated {} times", named);
        result.at[i] = dx_fold(cx, DX_KIND_MUL, size_from_end(cx, &sizes, result.rank - i), count);
    }
    return dx_finish_values(op, result.at + has_middle, result.rank - has_middle)
               ? dx_make_shape(op, &result)
               : 0;
}

dx_expr dx_tile(dx_scope *scope, dx_expr shape, dx_expr repeats, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? tiled_shape(&op, shape, repeats) : 0);
}

/* Adds to each size its width at one end. */
static void add_widths(dx_operation *op, dx_sizes *sizes, dx_id widths, const char *end)
{
    bool is_list = dx_node_type(op->cx, widths) == DX_TYPE_LIST;
    dx_sizes each;

    if (is_list && !dx_get_sizes(op, widths, sizes->rank, &each))
        return;
    for (uint32_t i = 0; i < sizes->rank; i++) {
        dx_id width = is_list ? each.at[i] : widths;

        dx_demand(op, dx_reaches(op, width, 0), DX_ERROR_DOMAIN, (int32_t)i, width, 0,
                  "the width %s axis %" PRIu32 " is {}", end, i);
        sizes->at[i] = dx_fold(op->cx, DX_KIND_ADD, sizes->at[i], width);
    }
}

static dx_id padded_shape(dx_operation *op, dx_expr shape, dx_expr before, dx_expr after)
{
    dx_id leading = dx_integer_or_list_argument(op, before);
    dx_id trailing = dx_integer_or_list_argument(op, after);
    dx_sizes sizes;

    if (!dx_read_sole_shape(op, "cannot pad {}", shape, &sizes))
        return 0;
    add_widths(op, &sizes, leading, "before");
    add_widths(op, &sizes, trailing, "after");
    return dx_finish_values(op, sizes.at, sizes.rank) ? dx_make_shape(op, &sizes) : 0;
}

dx_expr dx_pad(dx_scope *scope, dx_expr shape, dx_expr before, dx_expr after, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? padded_shape(&op, shape, before, after) : 0);
}

static dx_id expanded_shape(dx_operation *op, dx_expr shape, dx_expr target)
{
    dx_context *cx = op->cx;
    dx_id source = dx_shape_argument(op, shape), wanted = dx_target_argument(op, target).node;
    dx_sizes sizes, result;

    dx_set_subject(op, "cannot expand {} to {}", source, wanted);
    if (!dx_get_sizes(op, source, DX_ANY_RANK, &sizes) ||
        !dx_get_sizes(op, wanted, DX_ANY_RANK, &result))
        return 0;
    if (result.rank < sizes.rank)
        return DX_REFUSE(op, DX_ERROR_RANK, "the target has fewer axes");
    for (uint32_t i = 0; i < result.rank; i++) {
        dx_id old = size_from_end(cx, &sizes, result.rank - i), size = result.at[i];
        bool is_new = i < result.rank - sizes.rank;

        if (!is_new && dx_is_number(cx, size, -1)) {
            result.at[i] = old;
            continue;
        }
        dx_demand(op, dx_reaches(op, size, 0), DX_ERROR_SHAPE, (int32_t)i, size, 0,
                  "axis %" PRIu32 " of the target has size {}", i);
        dx_id fits = dx_fold(cx, DX_KIND_OR, dx_fold_equal_sizes(cx, old, size),
                             dx_fold_with(cx, DX_KIND_EQ, old, 1));
        dx_demand(op, fits, DX_ERROR_SHAPE, (int32_t)i, old, size,
                  "axis %" PRIu32 " has size {}, not {}, and only a 1 stretches", i);
    }
    return dx_make_shape(op, &result);
}

dx_expr dx_expand(dx_scope *scope, dx_expr shape, dx_expr target, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? expanded_shape(&op, shape, target) : 0);
}
