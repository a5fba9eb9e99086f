#include "shape/reshape.h"

#include "shape/any_rank.h"

/* The items of a list, where one that is a choice stays one item. */
static void get_items(dx_operation *op, dx_id list, dx_sizes *sizes)
{
    dx_items items;

    sizes->rank = 0;
    if (!dx_read_items(op->cx, list, &items))
        return;
    for (uint32_t i = 0; i < items.count; i++)
        dx_append_size(op, sizes, items.at[i]);
}

dx_target dx_target_argument(dx_operation *op, dx_expr target)
{
    dx_context *cx = op->cx;
    dx_id node = dx_scope_argument(op->scope, target, DX_TYPE_LIST, op->name);
    dx_sizes written, sizes = {0}, part;
    int32_t hole = DX_NO_AXIS;

    if (!dx_node_has(cx, node, DX_HAS_HOLE))
        return (dx_target){node ? dx_list_argument(op, target) : 0, hole};
    get_items(op, node, &written);
    for (uint32_t i = 0; i < written.rank && !dx_failed(cx); i++) {
        dx_id item = written.at[i];

        if (dx_node_kind(cx, item) == DX_KIND_HOLE) {
            item = dx_make_constant(cx, -1);
            hole = (int32_t)sizes.rank;
        }
        get_items(op, dx_integer_or_list_argument(op, dx_wrap(cx, item)), &part);
        for (uint32_t j = 0; j < part.rank; j++)
            dx_append_size(op, &sizes, part.at[j]);
    }
    return (dx_target){dx_failed(cx) ? 0 : dx_make_shape(op, &sizes), hole};
}

/* The sizes of a shape, and each run that it has in their place. */
static void get_sizes_or_items(dx_operation *op, dx_id shape, dx_sizes *sizes)
{
    if (dx_is_input_or_tensor(op->cx, shape) && dx_known_rank(op, shape) != DX_ANY_RANK)
        dx_get_sizes(op, shape, DX_ANY_RANK, sizes);
    else
        get_items(op, shape, sizes);
}

/* An input as the run of it that the target holds, and the rest, so that the run cancels. */
static void split_around_run(dx_operation *op, dx_sizes *source, const dx_sizes *target)
{
    dx_id input = source->at[0];

    for (uint32_t i = 0; i < target->rank && source->rank == 1; i++) {
        dx_slicing run = dx_slicing_of(op->cx, target->at[i]);

        if (dx_sliced_list(op->cx, target->at[i]) != input || target->at[i] == input ||
            run.step != 1 || (run.start != 0 && run.stop != INT64_MAX))
            continue;
        source->at[0] = target->at[i];
        source->at[source->rank++] = run.start == 0 ? dx_part_of(op, input, run.stop, INT64_MAX)
                                                    : dx_part_of(op, input, 0, run.start);
    }
}

/* Makes the items factors of the element count. */
static void count_items(dx_operation *op, dx_sizes *sizes)
{
    for (uint32_t i = 0; i < sizes->rank; i++)
        sizes->at[i] = dx_count_of_item(op, sizes->at[i]);
}

/* The product of the factors. It must fit if they are constants; otherwise it stays as written. */
static dx_id product_of_factors(dx_operation *op, const dx_sizes *factors)
{
    dx_id product = dx_fold_product(op->cx, factors->at, factors->rank);

    return dx_node_has(op->cx, product, DX_HAS_VARIABLE) ? product : dx_finish_value(op, product);
}

/* Sets to 1 the factors that both have, which usually leaves constants and nothing to prove. */
static void cancel_common_factors(dx_context *cx, dx_sizes *a, dx_sizes *b)
{
    dx_id one = dx_make_constant(cx, 1);

    for (uint32_t i = 0; i < a->rank; i++)
        for (uint32_t j = 0; j < b->rank && a->at[i] != one; j++)
            if (a->at[i] == b->at[j])
                a->at[i] = b->at[j] = one;
}

/* No size may be negative, nor 0 beside a hole, which could then be anything. */
static void demand_target_signs(dx_operation *op, const dx_sizes *sizes, int32_t hole)
{
    bool has_hole = hole != DX_NO_AXIS;

    for (int32_t i = 0; i < (int32_t)sizes->rank; i++) {
        dx_id size = sizes->at[i];
        const char *advice = has_hole ? ", and sizes beside a -1 must be positive" : "";

        if (dx_has_list_type(op->cx, size)) {
            size = dx_count_of_item(op, dx_shape_argument(op, dx_wrap(op->cx, size)));
            dx_demand(op, dx_reaches(op, size, has_hole), DX_ERROR_SHAPE, DX_NO_AXIS, sizes->at[i],
                      0, "the target has the axes {}%s", advice);
            continue;
        }
        int32_t axis = dx_axis_at(op->cx, sizes, (uint32_t)i);
        if (dx_is_number(op->cx, size, -1))
            advice = op->scope->span.line > 0 ? ", and only one literal -1 is solved for"
                                              : ", and only one hole, or -1, is solved for";
        if (i != hole)
            dx_demand(op, dx_reaches(op, size, has_hole), DX_ERROR_SHAPE, axis, size, 0,
                      "axis %" PRId32 " of the target has size {}%s", axis, advice);
    }
}

static void demand_equal_counts(dx_operation *op, dx_sizes *source, dx_sizes *target)
{
    dx_context *cx = op->cx;
    dx_id counts[2];

    counts[0] = product_of_factors(op, source);
    counts[1] = product_of_factors(op, target);
    cancel_common_factors(cx, source, target);

    /* Equal remainders are enough, but not needed: a common factor may be 0. */
    dx_id remainder = dx_fold_product(cx, source->at, source->rank);
    if (remainder != dx_fold_product(cx, target->at, target->rank) &&
        dx_finish_values(op, counts, 2))
        dx_demand(op, dx_fold_equal_sizes(cx, counts[0], counts[1]), DX_ERROR_SHAPE, DX_NO_AXIS,
                  counts[0], counts[1], "they have {} and {} elements");
}

/* The size of the hole. `others` are the rest of the target, and are positive. */
static dx_id solve_hole(dx_operation *op, dx_sizes *source, dx_sizes *others, int32_t hole)
{
    dx_context *cx = op->cx;
    dx_id count = product_of_factors(op, source);
    dx_id block = product_of_factors(op, others);
    dx_id reduced[2];

    cancel_common_factors(cx, source, others);
    reduced[0] = product_of_factors(op, source);
    reduced[1] = product_of_factors(op, others);
    dx_finish_values(op, reduced, 2);
    dx_demand(op, dx_fold_divides(cx, reduced[1], reduced[0]), DX_ERROR_SHAPE, hole, count, block,
              "{} elements do not divide by {}");
    dx_id size = dx_fold(cx, DX_KIND_FLOORDIV, reduced[0], reduced[1]);
    return size == reduced[0] ? size : dx_finish_value(op, size);
}

dx_id dx_fill_target(dx_operation *op, dx_id shape, dx_target target)
{
    dx_sizes source, result;

    get_sizes_or_items(op, shape, &source);
    get_sizes_or_items(op, target.node, &result);
    demand_target_signs(op, &result, target.hole);
    if (dx_failed(op->cx))
        return 0;

    dx_sizes others = result;
    if (source.rank == 1)
        split_around_run(op, &source, &others);
    count_items(op, &source);
    count_items(op, &others);
    if (target.hole == DX_NO_AXIS) {
        demand_equal_counts(op, &source, &others);
        return target.node;
    }
    others.at[target.hole] = dx_make_constant(op->cx, 1);
    result.at[target.hole] =
        solve_hole(op, &source, &others, dx_axis_at(op->cx, &result, (uint32_t)target.hole));
    return dx_make_shape(op, &result);
}

dx_expr dx_reshape(dx_scope *scope, dx_expr shape, dx_expr target, dx_text origin)
{
    dx_operation op;

    if (!dx_begin_operation(&op, scope, __func__, origin))
        return dx_end_operation(&op, 0);

    dx_id source = dx_shape_argument(&op, shape);
    dx_target wanted = dx_target_argument(&op, target);

    dx_set_subject(&op, "cannot reshape {} to {}", source, wanted.node);
    return dx_end_operation(&op, dx_fill_target(&op, source, wanted));
}
