/* ONNX Runtime's forms of ONNX's products, gathers and other plain operators, most on quantized
 * data. */
#include "onnx/rules/microsoft.h"

/* `transBatch` first moves axis 0 to just before the last. A vector is never transposed. */
static const dxo_value *transposed_operand(dxo_call *call, size_t index, const char *swap,
                                           const char *swap_batch)
{
    bool swaps = dxo_int(call, swap, 0), swaps_batch = dxo_int(call, swap_batch, 0);

    if (!swaps && !swaps_batch)
        return dxo_input(call, index);

    dxo_list sizes = dxo_sizes_of_least_rank(call, index, swaps_batch ? 3 : 1);
    if (swaps_batch) {
        dxo_sizes_of_rank(call, 1 - index, sizes.count);
        sizes = dxo_insert(call, dxo_from(sizes, 1), sizes.count - 2, sizes.at[0]);
    }
    if (swaps && sizes.count > 1)
        sizes = dxo_insert(call, dxo_before(sizes, sizes.count - 1), sizes.count - 2,
                           sizes.at[sizes.count - 1]);
    return dxo_tensor(call, 0, sizes);
}

void dxo_fused_matmul(dxo_call *call)
{
    DXO_DELEGATE(call, dxo_matmul, transposed_operand(call, 0, "transA", "transBatchA"),
                 transposed_operand(call, 1, "transB", "transBatchB"));
}

/* A product with quantized weights, whose scales are the inputs from 2 to before `scales_end`. A
 * scale multiplies the result, and so may have any shape that broadcasts to it. */
static void give_scaled_product(dxo_call *call, size_t scales_end, size_t zero_point, size_t bias)
{
    dxo_matmul(call);
    if (call->output_count == 0 || !call->outputs[0]->has_rank)
        dxo_give_up(call);

    dxo_list weights = dxo_sizes_of_least_rank(call, 1, 1);
    dx_expr one = dxo_number(call, 1),
            columns = weights.count > 1 ? weights.at[weights.count - 1] : one;

    for (size_t i = 2; i < scales_end; i++)
        if (!dxo_is(call, dxo_product(call, dxo_sizes(call, i)), 1))
            dxo_expect_to_broadcast(call, i, call->outputs[0]->sizes);
    if (dxo_optional_input(call, zero_point) && dxo_sizes(call, zero_point).count > 1 &&
        weights.count > 1) {
        dxo_require_positive(call, weights.at[weights.count - 2], "the weights have no rows");
        dxo_expect(call, zero_point, dxo_replace(call, weights, weights.count - 2, one));
    } else {
        dxo_expect_one_or_each(call, zero_point, weights.count == 2 ? columns : one);
    }
    if (dxo_optional_input(call, bias))
        dxo_same(call, dxo_product(call, dxo_sizes(call, bias)), columns);
}

void dxo_dynamic_matmul(dxo_call *call)
{
    give_scaled_product(call, 3, 3, 4);
}

void dxo_matmul_to_float(dxo_call *call)
{
    dxo_expect_scalars(call, 4, 5);
    give_scaled_product(call, 4, 5, 6);
}

/* A matrix, or the same elements as a vector. */
static void expect_matrix(dxo_call *call, size_t index, dx_expr rows, dx_expr columns)
{
    dxo_expect_either(call, index, DXO_LIST(dxo_mul(call, rows, columns)), DXO_LIST(rows, columns));
}

static dx_expr bytes_for(dxo_call *call, dx_expr count)
{
    return dxo_ceildiv(call, dxo_mul(call, count, dxo_number(call, dxo_int(call, "bits", 4))),
                       dxo_number(call, 8));
}

/* After the signature. Each of the N columns is cut into blocks, which have a scale each. */
void dxo_matmul_of_bits(dxo_call *call)
{
    enum { WEIGHTS = 1, SCALES, ZERO_POINTS, GROUPS };
    dx_expr rows = dxo_needed_int(call, "K"), columns = dxo_needed_int(call, "N");
    dx_expr block = dxo_needed_int(call, "block_size"), blocks = dxo_ceildiv(call, rows, block);
    const dxo_value *zero_points = dxo_optional_input(call, ZERO_POINTS);

    if (dxo_int(call, "weight_prepacked", 0)) {
        dxo_leave_unchecked(call, "its weights are packed for one GPU");
        return;
    }

    /* Weights with an empty axis stand for zeros, and then need no scales. */
    dxo_list weights = dxo_sizes_of_rank(call, WEIGHTS, 3),
             full = DXO_LIST(columns, blocks, bytes_for(call, block));
    for (size_t i = 0; i < full.count; i++)
        dxo_require(call,
                    dxo_or(call, dxo_eq(call, weights.at[i], full.at[i]),
                           dxo_equals(call, weights.at[i], 0)),
                    "the weights do not fit K, N, block_size and bits");
    if (dxo_decide(call, dxo_is_empty(call, weights)))
        return;
    expect_matrix(call, SCALES, columns, blocks);
    if (zero_points)
        expect_matrix(call, ZERO_POINTS, columns,
                      zero_points->type == DXO_UINT8 ? bytes_for(call, blocks) : blocks);
    dxo_expect_either(call, GROUPS, DXO_LIST(rows), DXO_LIST(dxo_mul(call, blocks, block)));
}

/* After the signature. */
void dxo_matmul_of_blob(dxo_call *call)
{
    dxo_leave_unchecked(call, "the length of its weights depends on the processor");
}

void dxo_quantized_gemm(dxo_call *call)
{
    dx_expr columns = dxo_sizes_of_rank(call, 3, 2).at[!dxo_int(call, "transB", 0)];

    if (!dxo_optional_input(call, 8))
        call->types[0] = DXO_FLOAT;
    DXO_DELEGATE(call, dxo_gemm, dxo_input(call, 0), dxo_input(call, 3),
                 dxo_optional_input(call, 6));
    dxo_expect_one_or_each(call, 4, columns);
    dxo_expect(call, 5, dxo_sizes(call, 4));
}

void dxo_expect_no_gaps(dxo_call *call)
{
    for (size_t i = 0; i < call->input_count; i++)
        dxo_any_input(call, i);
}

/* The result's scale and zero point, and then each part with its own. */
void dxo_quantized_concat(dxo_call *call)
{
    size_t count = call->input_count / 3;
    const dxo_value **parts = DXO_NEW(call->arena, const dxo_value *, count);

    if (count == 0 || call->input_count % 3 != 2)
        dxo_refuse(call, "it needs 2 inputs and then 3 for each part, and has %zu",
                   call->input_count);
    for (size_t i = 0; i < call->input_count; i++)
        if (i % 3 == 2)
            parts[i / 3] = dxo_shaped_like(call, call->types[0], dxo_input(call, i));
        else
            dxo_expect_scalars(call, i, i + 1);
    dxo_concatenate(call, parts, count, dxo_needed_attribute(call, "axis")->integer);
}

/* Bytes hold several elements along their last axis. An index out of range gives zeros. */
void dxo_gather_blocks(dxo_call *call)
{
    dxo_list data = dxo_sizes_of_least_rank(call, 0, 1);
    size_t axis = dxo_axis(call, dxo_int(call, "gather_axis", 0), data.count),
           last = data.count - 1;
    size_t blocked = dxo_axis(call, dxo_int(call, "quantize_axis", 1), data.count);
    int64_t bits = dxo_int(call, "bits", 4), block = dxo_int(call, "block_size", 128);
    int32_t type = call->inputs[0]->type;
    dx_expr in_byte = dxo_number(call, type == DXO_UINT8 && bits > 0 ? 8 / bits : 1);

    if (type == 0)
        dxo_give_up(call);
    data = dxo_replace(call, data, last, dxo_mul(call, data.at[last], in_byte));
    dxo_give(call, 0,
             dxo_join(call, dxo_join(call, dxo_before(data, axis), dxo_sizes(call, 1)),
                      dxo_from(data, axis + 1)));

    enum { UINT4 = 21, INT4 };
    dxo_list scales =
        dxo_replace(call, data, blocked,
                    block > 0 ? dxo_ceildiv(call, data.at[blocked], dxo_number(call, block))
                              : dxo_number(call, 1));
    if (type == DXO_UINT8 || type == UINT4 || type == INT4)
        dxo_expect(call, 2, scales);
    else
        dxo_expect_to_broadcast(call, 2, scales);
    dxo_expect(call, 3,
               dxo_replace(call, scales, blocked, dxo_ceildiv(call, scales.at[blocked], in_byte)));
}

/* After the signature. A row is whole blocks, in one of the formats of ggml. */
void dxo_gather_packed(dxo_call *call)
{
    static const struct {
        int16_t id, elements, bytes;
    } formats[] = {{0, 1, 4},      {1, 1, 2},      {2, 32, 18},    {6, 32, 22},   {8, 32, 34},
                   {13, 256, 176}, {14, 256, 210}, {16, 256, 66},  {17, 256, 74}, {18, 256, 98},
                   {20, 32, 18},   {22, 256, 82},  {23, 256, 136}, {30, 1, 2},    {42, 64, 18}};
    int64_t id = dxo_int(call, "packed_type", -1);
    size_t i = 0;

    while (i < DX_COUNT(formats) && formats[i].id != id)
        i++;
    if (i == DX_COUNT(formats))
        dxo_give_up(call);

    dx_expr blocks =
        dxo_divide_exactly(call, dxo_needed_int(call, "K"), dxo_number(call, formats[i].elements));
    dxo_expect(call, 0,
               DXO_LIST(DXO_NOT_KNOWN, dxo_mul(call, blocks, dxo_number(call, formats[i].bytes))));
}

void dxo_expand_dims(dxo_call *call)
{
    dxo_counted_integers(call, 1, 1);
    dxo_unsqueeze(call);
}

void dxo_range_by_one(dxo_call *call)
{
    int32_t type = dxo_input(call, 0)->type;
    const dxo_value *delta = dxo_optional_input(call, 2);

    DXO_DELEGATE(
        call, dxo_range, dxo_input(call, 0), dxo_input(call, 1),
        delta ? delta
              : dxo_scalar(call, type, dxo_convert(call, dxo_number(call, 1), DXO_INT64, type)));
}

void dxo_murmur_hash(dxo_call *call)
{
    if (!dxo_int(call, "positive", 1))
        call->types[0] = DXO_INT32;
    dxo_same_shape(call);
}

/* An empty input gains no axis, and loses its strings. */
void dxo_tokenizer(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 1);

    if (x.count > 2)
        dxo_refuse(call, "input 0 has rank %zu, and may have at most 2", x.count);
    if (dxo_decide(call, dxo_is_empty(call, x)))
        dxo_give(call, 0, dxo_replace(call, x, x.count - 1, dxo_number(call, 0)));
    else
        dxo_give(call, 0, dxo_insert(call, x, x.count, DXO_NOT_KNOWN));
}
