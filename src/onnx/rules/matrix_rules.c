#include "onnx/rules/rules.h"

static void give_product(dxo_call *call, size_t left, size_t right)
{
    dxo_sizes(call, left);
    dxo_sizes(call, right);

    dx_expr a = call->inputs[left]->shape, b = call->inputs[right]->shape;
    dx_expr *shape = dxo_recall(call, DXO_MATMUL, a, b);

    if (!dx_is_valid(*shape))
        *shape = dxo_accept(call, dx_matmul(call->scope, a, b, dxo_origin(call)));
    dxo_give_shape(call, 0, *shape);
}

void dxo_matmul(dxo_call *call)
{
    give_product(call, 0, 1);
}

void dxo_quantized_matmul(dxo_call *call)
{
    give_product(call, 0, 3);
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

    for (size_t i = 0; i < call->input_count; i++)
        shapes[i] = dxo_pack(call, dxo_sizes(call, i));

    dx_expr shape = dx_einsum(call->scope, equation, shapes, call->input_count, dxo_origin(call));
    dxo_give_shape(call, 0, dxo_accept(call, shape));
}

void dxo_determinant(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 2);

    dxo_same(call, x.at[x.count - 2], x.at[x.count - 1]);
    dxo_give(call, 0, dxo_before(x, x.count - 2));
}
