/* ONNX Runtime's other parts of a transformer: embeddings, norms and experts.
 */
#include "onnx/rules/microsoft.h"

/* After the signature. Without ids of its own, a token's position is its place in the sequence. */
static void expect_embedded_ids(dxo_call *call, size_t positions)
{
    dxo_list ids = dxo_sizes_of_rank(call, 0, 2);
    dx_expr rows = dxo_sizes_of_rank(call, 3, 2).at[0];

    dxo_expect_indices(call, 0, dxo_sizes_of_rank(call, 2, 2).at[0]);
    if (dxo_optional_input(call, 1))
        dxo_expect_indices(call, 1, dxo_sizes_of_rank(call, 4, 2).at[0]);
    dxo_expect_to_broadcast(call, positions, ids);
    dxo_expect_indices(call, positions, rows);
    if (!dxo_optional_input(call, positions))
        dxo_require(call,
                    dxo_or(call, dxo_le(call, ids.at[1], rows), dxo_equals(call, ids.at[0], 0)),
                    "the sequence is longer than the table of positions");
}

void dxo_embedding(dxo_call *call)
{
    expect_embedded_ids(call, 8);
}

void dxo_quantized_embedding(dxo_call *call)
{
    expect_embedded_ids(call, DXO_NO_INPUT);
    dxo_has_both(call, 1, 4);
    dxo_has_both(call, 1, 10);
    dxo_has_both(call, 1, 15);
}

/* As LayerNormalization, with no bias and no mean. */
void dxo_simplified_normalization(dxo_call *call)
{
    dxo_any_input(call, 1);
    dxo_layer_normalization(call);

    dxo_list x = dxo_sizes(call, 0);
    dxo_list normalized = dxo_from(x, dxo_axis(call, dxo_int(call, "axis", -1), x.count));
    dxo_require(call, dxo_not(call, dxo_is_empty(call, normalized)), "a normalized axis is empty");
}

/* After the signature. The second output is normalized with the last input. */
void dxo_engram_gate(dxo_call *call)
{
    if (call->output_count > 1 && call->node->outputs[1])
        dxo_any_input(call, 5);
}

/* The inputs of one projection of each expert. */
typedef struct projection_inputs {
    size_t weights, scales, bias, zero_points;
    const char *bits_attribute; /* NULL unless it is quantized */
} projection_inputs;

static dx_expr weight_bits(dxo_call *call, projection_inputs at)
{
    return dxo_number(call, at.bits_attribute ? dxo_int(call, at.bits_attribute,
                                                        dxo_int(call, "expert_weight_bits", 4))
                                              : 8);
}

/* The weights are [experts, rows, columns], or in older files the other way round. Their last axis
 * is packed into bytes. */
static void expect_projection(dxo_call *call, projection_inputs at, dx_expr experts, dx_expr rows,
                              dx_expr columns)
{
    dx_expr bits = weight_bits(call, at), byte = dxo_number(call, 8);

    dxo_expect_either(
        call, at.weights,
        DXO_LIST(experts, rows, dxo_floordiv(call, dxo_mul(call, columns, bits), byte)),
        DXO_LIST(experts, columns, dxo_floordiv(call, dxo_mul(call, rows, bits), byte)));
    dxo_expect(call, at.bias, DXO_LIST(experts, rows));
    if (!at.bits_attribute || !dxo_optional_input(call, at.weights))
        return;

    /* Without `block_size`, a row is one block. */
    int64_t block = dxo_int(call, "block_size", 0);
    dxo_list scales = dxo_sizes(call, at.scales);
    dx_expr blocks =
        block > 0 ? dxo_ceildiv(call, columns, dxo_number(call, block)) : dxo_number(call, 1);
    dxo_list each = scales.count == 3 ? DXO_LIST(experts, rows, blocks) : DXO_LIST(experts, rows);
    size_t last = each.count - 1;

    dxo_expect(call, at.scales, each);
    dxo_expect(
        call, at.zero_points,
        dxo_replace(call, each, last, dxo_ceildiv(call, dxo_mul(call, each.at[last], bits), byte)));
}

/* Returns the sizes of the router's scores. */
static dxo_list give_routed(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes_of_least_rank(call, 0, 2), scores = dxo_sizes_of_rank(call, 1, 2);

    if (x.count > 3)
        dxo_refuse(call, "input 0 has rank %zu, and may have at most 3", x.count);
    dxo_same(call, scores.at[0], dxo_product(call, dxo_before(x, x.count - 1)));
    dxo_require(call, dxo_le(call, dxo_number(call, dxo_int(call, "k", 1)), scores.at[1]),
                "k is more than the number of experts");
    return scores;
}

/* The projections up, down, and up beside the first. A fused gate doubles the first instead. */
static void expect_experts(dxo_call *call, dx_expr experts, const projection_inputs at[3])
{
    dxo_list x = dxo_sizes(call, 0), down = dxo_sizes_of_rank(call, at[1].weights, 3);
    dx_expr width = x.at[x.count - 1];
    dx_expr inner = dxo_divide_exactly(
        call, dxo_product(call, DXO_LIST(down.at[1], down.at[2], dxo_number(call, 8))),
        dxo_mul(call, width, weight_bits(call, at[1])));
    bool is_fused = (dxo_text_is(call, "activation_type", "swiglu") ||
                     dxo_text_is(call, "activation_type", "geglu")) &&
                    !dxo_optional_input(call, at[2].weights);

    dxo_any_input(call, at[0].weights);
    dxo_require_positive(call, inner, "the experts are empty");
    expect_projection(call, at[0], experts, is_fused ? dxo_add(call, inner, inner) : inner, width);
    expect_projection(call, at[1], experts, width, inner);
    expect_projection(call, at[2], experts, inner, width);
}

void dxo_experts(dxo_call *call)
{
    static const projection_inputs at[] = {
        {.weights = 2, .bias = 3}, {.weights = 4, .bias = 5}, {.weights = 6, .bias = 7}};

    expect_experts(call, give_routed(call).at[1], at);
}

void dxo_quantized_experts(dxo_call *call)
{
    static const projection_inputs at[] = {{2, 3, 4, 11, "fc1_expert_weight_bits"},
                                           {5, 6, 7, 12, "fc2_expert_weight_bits"},
                                           {8, 9, 10, 13, "fc3_expert_weight_bits"}};
    enum { ROUTER_WEIGHTS = 14 };
    dxo_list scores = give_routed(call);

    dxo_expect(call, ROUTER_WEIGHTS, scores);

    if (dxo_optional_attribute(call, "quant_type") && !dxo_text_is(call, "quant_type", "int"))
        dxo_leave_unchecked(call, "its weights are not integers");
    else
        expect_experts(call, scores.at[1], at);
}

/* The first input as [..., branches, width], even if it is [..., branches * width]. */
static dxo_list by_branches(dxo_call *call)
{
    int64_t given = dxo_int(call, "num_branches", 0);
    dxo_list x = dxo_sizes_of_least_rank(call, 0, given == 0 ? 2 : 1);
    dx_expr branches = dxo_number(call, given);

    if (given != 0)
        x = dxo_join(call, dxo_before(x, x.count - 1),
                     DXO_LIST(branches, dxo_divide_exactly(call, x.at[x.count - 1], branches)));
    dxo_require(call, dxo_not(call, dxo_is_empty(call, dxo_from(x, x.count - 2))),
                "the branches are empty");
    return x;
}

void dxo_branchwise_normalization(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = by_branches(call), each = dxo_from(x, x.count - 2);
    if (dxo_optional_input(call, 1) && dxo_sizes(call, 1).count == 2)
        dxo_expect(call, 1, each);
    else
        dxo_expect_either(call, 1, dxo_from(each, 1), DXO_LIST(dxo_product(call, each)));
}

/* A gate for each branch, or for each of its features. */
static void expect_gates(dxo_call *call, size_t index, dxo_list x, bool may_be_flat)
{
    if (dxo_sizes(call, index).count == x.count)
        dxo_expect_either(call, index, x, dxo_replace(call, x, x.count - 1, dxo_number(call, 1)));
    else if (may_be_flat)
        dxo_expect_either(call, index, dxo_before(x, x.count - 1), dxo_sizes(call, 0));
    else
        dxo_expect(call, index, dxo_before(x, x.count - 1));
}

void dxo_pre_mix(dxo_call *call)
{
    dxo_list x = by_branches(call);

    dxo_give(call, 0, dxo_remove(call, x, x.count - 2));
    expect_gates(call, 1, x, true);
}

void dxo_post_mix(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = by_branches(call);
    dxo_expect(call, 1, dxo_remove(call, x, x.count - 2));
    expect_gates(call, 2, x, false);
    dxo_expect(call, 3, dxo_replace(call, x, x.count - 1, x.at[x.count - 2]));
}
