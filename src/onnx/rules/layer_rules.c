/* Whole layers: normalization, recurrence and attention. */
#include "onnx/rules/rules.h"

void dxo_batch_normalization(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes_of_least_rank(call, 0, 1);
    dxo_list channels = DXO_LIST(x.count > 1 ? x.at[1] : dxo_number(call, 1));

    if (!dxo_int(call, "spatial", 1))
        channels = dxo_from(x, 1);
    for (size_t i = 1; i < call->input_count; i++)
        dxo_expect(call, i, channels);
    for (size_t i = 1; i < call->output_count; i++)
        dxo_give(call, i, channels);
}

/* Before opset 21 there was a scale for each group, not each channel. */
void dxo_group_normalization(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dx_expr channels = dxo_sizes_of_least_rank(call, 0, 2).at[1];
    dx_expr groups = dxo_needed_int(call, "num_groups");

    /* ONNX Runtime broadcasts one channel, if the input is empty. */
    if (dx_kind_of(call->cx, channels) != DX_KIND_CONSTANT && dxo_is_lax(call))
        dxo_give_up(call);
    dxo_divide_exactly(call, channels, groups);
    dxo_expect(call, 1, DXO_LIST(call->opset < 21 ? groups : channels));
    dxo_expect(call, 2, DXO_LIST(call->opset < 21 ? groups : channels));
}

/* RMSNormalization too, which has only the first output. */
void dxo_layer_normalization(dxo_call *call)
{
    call->types[1] = call->types[2] = (int32_t)dxo_int(call, "stash_type", DXO_FLOAT);
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes(call, 0);
    size_t axis = dxo_axis(call, dxo_int(call, "axis", -1), x.count);

    for (size_t i = 1; i < call->input_count; i++) {
        const dxo_value *factor = call->inputs[i];

        /* ONNX Runtime takes any shape with as many elements as are normalized. */
        if (factor &&
            !(factor->has_rank && dxo_proves(call, dxo_eq(call, dxo_product(call, factor->sizes),
                                                          dxo_product(call, dxo_from(x, axis))))))
            dxo_expect_to_broadcast(call, i, x);
    }
    for (size_t i = 1; i < call->output_count; i++)
        dxo_give(call, i,
                 dxo_join(call, dxo_before(x, axis),
                          dxo_filled(call, x.count - axis, dxo_number(call, 1))));
}

/* X, W, R, B, sequence_lens, initial_h, and for LSTM initial_c and P. */
static void give_recurrence(dxo_call *call, int64_t gates)
{
    bool is_batch_first = dxo_int(call, "layout", 0);
    dxo_list x = dxo_sizes_of_rank(call, 0, 3);
    dx_expr length = x.at[is_batch_first], batch = x.at[!is_batch_first];
    dx_expr directions = dxo_number(call, dxo_text_is(call, "direction", "bidirectional") ? 2 : 1);
    dx_expr hidden = dxo_optional_attribute(call, "hidden_size")
                         ? dxo_needed_int(call, "hidden_size")
                         : dxo_sizes_of_rank(call, 2, 3).at[2];
    dx_expr rows = dxo_mul(call, hidden, dxo_number(call, gates));
    dxo_list state =
        is_batch_first ? DXO_LIST(batch, directions, hidden) : DXO_LIST(directions, batch, hidden);

    dxo_expect(call, 1, DXO_LIST(directions, rows, x.at[2]));
    dxo_expect(call, 2, DXO_LIST(directions, rows, hidden));
    dxo_expect(call, 3, DXO_LIST(directions, dxo_mul(call, rows, dxo_number(call, 2))));
    dxo_expect(call, 4, DXO_LIST(batch));
    dxo_expect_indices(call, 4, dxo_plus(call, length, 1));
    dxo_expect(call, 5, state);
    dxo_expect(call, 6, state);
    dxo_expect(call, 7, DXO_LIST(directions, dxo_mul(call, hidden, dxo_number(call, 3))));

    dxo_list y = dxo_give(call, 0, dxo_insert(call, state, is_batch_first, length))->sizes;
    dxo_give_like(call, 2, dxo_give(call, 1, dxo_remove(call, y, is_batch_first)));
}

void dxo_rnn(dxo_call *call)
{
    give_recurrence(call, 1);
}

void dxo_gru(dxo_call *call)
{
    give_recurrence(call, 3);
}

void dxo_lstm(dxo_call *call)
{
    give_recurrence(call, 4);
}

enum { BATCH, HEADS, LENGTH, WIDTH };

/* An input as [batch, heads, length, width], even if it is [batch, length, heads * width]. */
static dxo_list by_heads(dxo_call *call, size_t index, size_t rank, const char *heads_attribute)
{
    if (rank != 3)
        return dxo_sizes_of_rank(call, index, 4);

    dxo_list packed = dxo_sizes_of_rank(call, index, 3);
    dx_expr heads = dxo_needed_int(call, heads_attribute);
    dxo_list unpacked =
        DXO_LIST(packed.at[0], heads, packed.at[1], dxo_divide_exactly(call, packed.at[2], heads));

    return (dxo_list){dxo_copy(call, unpacked), 4};
}

/* ONNX Runtime stretches neither of a mask's last two axes, and pads none. The specification does,
 * which is allowed where the model plainly means it: for a size that is a constant. */
static void expect_mask(dxo_call *call, dxo_list scores)
{
    dxo_list mask = dxo_sizes_of_least_rank(call, 3, 1);
    dx_expr keys = mask.at[mask.count - 1], total = scores.at[WIDTH];
    dx_expr queries = mask.count > 1 ? mask.at[mask.count - 2] : dxo_number(call, 1);
    bool may_be_short = dxo_is(call, keys, 1) || dxo_optional_input(call, 6) ||
                        dx_kind_of(call->cx, dxo_sub(call, keys, total)) == DX_KIND_CONSTANT;

    dxo_require(call, dxo_apply(call, may_be_short ? DX_KIND_LE : DX_KIND_EQ, keys, total),
                "the mask does not fit the keys");
    if (!dxo_is(call, queries, 1))
        dxo_same(call, queries, scores.at[LENGTH]);
    if (!dxo_proves(call, dxo_and(call, dxo_eq(call, keys, total),
                                  dxo_eq(call, queries, scores.at[LENGTH]))))
        dxo_note_unchecked(call, dx_string("Attention"),
                           "runtimes differ on whether its mask may be stretched or padded");
    dxo_expect_to_broadcast(call, 3, dxo_replace(call, scores, WIDTH, keys));
}

void dxo_attention(dxo_call *call)
{
    size_t rank = dxo_sizes(call, 0).count;
    dxo_list query = by_heads(call, 0, rank, "q_num_heads"),
             key = by_heads(call, 1, rank, "kv_num_heads");
    dxo_list value = by_heads(call, 2, rank, "kv_num_heads");
    dx_expr past = dxo_optional_input(call, 4) ? dxo_sizes_of_rank(call, 4, 4).at[LENGTH]
                                               : dxo_number(call, 0);
    dx_expr total = dxo_size(call, dxo_add(call, past, key.at[LENGTH]));
    dxo_list scores = dxo_replace(call, query, WIDTH, total);

    dxo_require(call,
                dxo_not(call, dxo_is_empty(call, dxo_join(call, scores, dxo_from(query, WIDTH)))),
                "a size is 0");
    dxo_same(call, query.at[BATCH], key.at[BATCH]);
    dxo_same(call, query.at[WIDTH], key.at[WIDTH]);
    for (size_t i = BATCH; i <= LENGTH; i++)
        dxo_same(call, key.at[i], value.at[i]);
    dxo_divide_exactly(call, query.at[HEADS], key.at[HEADS]);
    if (dxo_optional_input(call, 3))
        expect_mask(call, scores);
    dxo_expect(call, 4, dxo_replace(call, key, LENGTH, past));
    dxo_expect(call, 5, dxo_replace(call, value, LENGTH, past));
    dxo_expect(call, 6, dxo_before(scores, 1));
    dxo_expect_indices(call, 6, dxo_plus(call, total, 1));
    dxo_give(call, 0,
             rank == 3 ? DXO_LIST(query.at[BATCH], query.at[LENGTH],
                                  dxo_mul(call, query.at[HEADS], value.at[WIDTH]))
                       : dxo_replace(call, query, WIDTH, value.at[WIDTH]));
    dxo_give(call, 1, dxo_replace(call, key, LENGTH, total));
    dxo_give(call, 2, dxo_replace(call, value, LENGTH, total));
    dxo_give(call, 3, scores);
}

void dxo_rotary_embedding(dxo_call *call)
{
    if (dxo_optional_input(call, 3))
        dxo_expect_indices(call, 3, dxo_sizes_of_rank(call, 1, 2).at[0]);
    else
        dxo_sizes_of_rank(call, 1, 3);
}
