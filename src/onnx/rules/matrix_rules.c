#include "onnx/rules/rules.h"

static void give_product(dxo_call *call, size_t left, size_t right)
{
    const dxo_value *a = dxo_input(call, left), *b = dxo_input(call, right);
    size_t rank = a->sizes.count;

    /* Most are with a matrix of weights that plainly fits. */
    if (rank > 0 && b->sizes.count == 2 && dx_is_same(a->sizes.at[rank - 1], b->sizes.at[0])) {
        dxo_list sizes = dxo_replace(call, a->sizes, rank - 1, b->sizes.at[1]);

        dxo_set_output(call, 0, dxo_of_sizes(call, dxo_output_type(call, 0), sizes));
    } else {
        dxo_give_shape(call, 0, dxo_of_shapes(call, dx_matmul, a->shape, b->shape));
    }
}

/* A scale or zero point is one number, or one for each row of `a` or column of `b`. */
static void expect_per_line(dxo_call *call, size_t index, size_t matrix, bool is_per_column)
{
    if (!dxo_optional_input(call, index) ||
        dxo_is(call, dxo_product(call, dxo_sizes(call, index)), 1))
        return;

    dxo_list sizes = dxo_sizes_of_least_rank(call, matrix, 2);
    size_t kept = sizes.count - 2 + is_per_column, summed = sizes.count - 1 - is_per_column;

    if (call->inputs[index]->sizes.count == 1)
        dxo_expect_one_or_each(call, index, sizes.at[kept]);
    else
        dxo_expect_to_broadcast(call, index, dxo_replace(call, sizes, summed, dxo_number(call, 1)));
}

void dxo_matmul(dxo_call *call)
{
    give_product(call, 0, 1);
}

void dxo_integer_matmul(dxo_call *call)
{
    give_product(call, 0, 1);
    expect_per_line(call, 2, 0, false);
    expect_per_line(call, 3, 1, true);
}

/* Each matrix, and then the result, has a scale and a zero point. */
void dxo_quantized_matmul(dxo_call *call)
{
    give_product(call, 0, 3);
    for (size_t i = 0; i < 2; i++) {
        expect_per_line(call, 1 + i, 0, false);
        expect_per_line(call, 4 + i, 3, true);
        dxo_expect_one_or_each(call, 6 + i, dxo_number(call, 1));
    }
}

void dxo_gemm(dxo_call *call)
{
    dxo_list a = dxo_sizes_of_rank(call, 0, 2), b = dxo_sizes_of_rank(call, 1, 2);
    bool transposes_a = dxo_int(call, "transA", 0), transposes_b = dxo_int(call, "transB", 0);

    dxo_same(call, a.at[!transposes_a], b.at[transposes_b]);

    dxo_value *y = dxo_give(call, 0, DXO_LIST(a.at[transposes_a], b.at[!transposes_b]));
    dxo_expect_to_broadcast(call, 2, y->sizes);
}

void dxo_einsum(dxo_call *call)
{
    dx_text equation = dxo_needed_attribute(call, "equation")->text;
    dx_expr *shapes = DXO_NEW(call->arena, dx_expr, call->input_count);

    for (size_t i = 0; i < call->input_count; i++) {
        shapes[i] = dxo_input(call, i)->shape;
        if (!dx_is_valid(shapes[i]))
            dxo_give_up(call);
    }

    dx_expr shape = dx_einsum(call->scope, equation, shapes, call->input_count, dxo_origin(call));
    dxo_give_shape(call, 0, dxo_accept(call, shape));
}
