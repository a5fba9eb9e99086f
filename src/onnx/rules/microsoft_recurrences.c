/* ONNX Runtime's layers that carry a state of fixed size from one token to the next. */
#include "onnx/rules/microsoft.h"

/* The inputs of ONNX's LSTM, with which both of these start. */
enum { LSTM_INPUTS = 8 };

static const dxo_value **lstm_inputs(dxo_call *call)
{
    const dxo_value **inputs = DXO_NEW(call->arena, const dxo_value *, LSTM_INPUTS);

    dxo_require_positive(call, dxo_sizes_of_rank(call, 0, 3).at[1], "the batch is empty");
    for (size_t i = 0; i < LSTM_INPUTS; i++)
        inputs[i] = dxo_optional_input(call, i);
    return inputs;
}

/* W and R are transposed, and each has a scale and a zero point for all or for each column. */
void dxo_quantized_lstm(dxo_call *call)
{
    const dxo_value **inputs = lstm_inputs(call);

    for (size_t i = 0; i < 2; i++) {
        dxo_list weights = dxo_sizes_of_rank(call, 1 + i, 3);

        inputs[1 + i] = dxo_tensor(call, 0, DXO_LIST(weights.at[0], weights.at[2], weights.at[1]));
        for (size_t k = 0; k < 2; k++)
            dxo_expect_either(call, LSTM_INPUTS + 2 * i + k, dxo_before(weights, 1),
                              dxo_remove(call, weights, 1));
    }
    dxo_delegate(call, dxo_lstm, inputs, LSTM_INPUTS);
}

/* The cell reads what it has attended to beside each step's input. */
void dxo_attention_lstm(dxo_call *call)
{
    enum { QUERY_WEIGHTS = LSTM_INPUTS, MEMORY_WEIGHTS, VECTOR, MEMORY, LENGTHS, OUTPUT_WEIGHTS };
    const dxo_value **inputs = lstm_inputs(call);
    dxo_list x = dxo_sizes_of_rank(call, 0, 3), memory = dxo_sizes_of_rank(call, MEMORY, 3);
    dxo_list recurrence = dxo_sizes_of_rank(call, 2, 3);
    dx_expr directions = recurrence.at[0], hidden = recurrence.at[2], attended = memory.at[2];
    dx_expr width = dxo_sizes_of_rank(call, VECTOR, 2).at[1];

    dxo_any_input(call, QUERY_WEIGHTS);
    dxo_any_input(call, MEMORY_WEIGHTS);
    dxo_same(call, memory.at[0], x.at[1]);
    dxo_require_positive(call, memory.at[1], "the memory is empty");
    if (dxo_optional_input(call, 4) || dxo_optional_input(call, LENGTHS))
        dxo_leave_unchecked(call, "the values of its lengths must fit the sizes");
    dxo_expect(call, QUERY_WEIGHTS, DXO_LIST(directions, hidden, width));
    dxo_expect(call, MEMORY_WEIGHTS, DXO_LIST(directions, memory.at[2], width));
    dxo_expect(call, VECTOR, DXO_LIST(directions, width));
    dxo_expect(call, LENGTHS, DXO_LIST(x.at[1]));
    if (dxo_optional_input(call, OUTPUT_WEIGHTS))
        attended = dxo_sizes_of_rank(call, OUTPUT_WEIGHTS, 3).at[2];
    dxo_expect(call, OUTPUT_WEIGHTS,
               DXO_LIST(directions, dxo_add(call, memory.at[2], hidden), attended));
    inputs[0] = dxo_tensor(call, 0, dxo_replace(call, x, 2, dxo_add(call, x.at[2], attended)));
    dxo_delegate(call, dxo_lstm, inputs, LSTM_INPUTS);
}

/* Checks the past state, input 3, and gives the next. `state_window` asks for several. */
static void give_state(dxo_call *call, dxo_list state)
{
    int64_t window = dxo_int(call, "state_window", 0);

    if (window > 0)
        state = dxo_insert(call, state, 0, dxo_number(call, window));
    dxo_expect(call, 3, state);
    dxo_give(call, 1, state);
}

/* The state is as much of the input as the next window reaches back to. */
void dxo_causal_convolution(dxo_call *call)
{
    /* These forms have only a GPU kernel. */
    if (dxo_int(call, "ndim", 1) != 1 || dxo_int(call, "input_channels", 0) != 0 ||
        dxo_int(call, "state_length", 0) != 0 || dxo_int(call, "state_channels_last", -1) != -1 ||
        dxo_int(call, "state_update_capacity", 0) != 0)
        dxo_give_up(call);

    bool is_last = dxo_int(call, "channels_last", 0);
    dxo_list x = is_last ? dxo_sizes_of_least_rank(call, 0, 3) : dxo_sizes_of_rank(call, 0, 3);
    dx_expr channels = is_last ? dxo_product(call, dxo_from(x, 2)) : x.at[1];
    dx_expr kernel = dxo_sizes_of_rank(call, 1, 3).at[2];
    dx_expr reach =
        dxo_mul(call, dxo_plus(call, kernel, -1), dxo_number(call, dxo_int(call, "dilation", 1)));

    dxo_expect(call, 1, DXO_LIST(channels, dxo_number(call, 1), kernel));
    dxo_expect(call, 2, DXO_LIST(channels));
    dxo_give(call, 0, x);
    give_state(call, dxo_replace(call, x, is_last ? 1 : 2, reach));
}

/* After the signatures of two operators whose sequences lie end to end. */

void dxo_ragged_convolution(dxo_call *call)
{
    dxo_expect_offsets(call, 2, dxo_sizes_of_rank(call, 0, 2).at[0]);
}

void dxo_ragged_hashes(dxo_call *call)
{
    dxo_expect_offsets(call, 3, dxo_sizes_of_rank(call, 0, 1).at[0]);
}

/* After the signature. The second output is the gate of the last input. */
void dxo_recurrence_gate(dxo_call *call)
{
    if (call->output_count > 1 && call->node->outputs[1])
        dxo_any_input(call, 3);
}

/* The update rule says which of the decay, input 4, and the rate, input 5, it needs. */
static void need_gates(dxo_call *call)
{
    bool is_linear = dxo_text_is(call, "update_rule", "linear");

    if (!is_linear && !dxo_text_is(call, "update_rule", "delta"))
        dxo_any_input(call, 4);
    if (!is_linear && !dxo_text_is(call, "update_rule", "gated"))
        dxo_any_input(call, 5);
}

/* Unlike in ONNX's LinearAttention, there may be fewer heads of queries, or of keys, than of
 * values. */
void dxo_linear_recurrence(dxo_call *call)
{
    dxo_list query = dxo_sizes_of_rank(call, 0, 3), tokens = dxo_before(query, 2);
    dx_expr query_heads = dxo_needed_int(call, "q_num_heads"),
            heads = dxo_needed_int(call, "kv_num_heads");
    dx_expr most_heads = dxo_max(call, query_heads, heads);
    dx_expr key_width = dxo_divide_exactly(call, query.at[2], query_heads);
    dx_expr value_width = dxo_divide_exactly(call, dxo_sizes_of_rank(call, 2, 3).at[2], heads);
    dxo_list each_head = dxo_replace(call, query, 2, heads);

    need_gates(call);
    dxo_require_positive(call, value_width, "the values are empty");
    dxo_divide_exactly(call, most_heads, dxo_min(call, query_heads, heads));
    dxo_divide_exactly(call, heads,
                       dxo_divide_exactly(call, dxo_sizes_of_rank(call, 1, 3).at[2], key_width));
    for (size_t i = 1; i <= 2; i++)
        dxo_expect(call, i, dxo_insert(call, tokens, 2, DXO_NOT_KNOWN));
    dxo_expect_either(call, 4, each_head,
                      dxo_replace(call, query, 2, dxo_mul(call, heads, key_width)));
    dxo_expect_either(call, 5, each_head, dxo_replace(call, query, 2, dxo_number(call, 1)));
    dxo_give(call, 0, dxo_replace(call, query, 2, dxo_mul(call, most_heads, value_width)));
    give_state(call, DXO_LIST(query.at[0], heads, key_width, value_width));
}

enum {
    DELTA_STARTS = 3,
    DELTA_DECAY,
    DELTA_RATE,
    DELTA_STATE,
    DELTA_LOG,
    DELTA_BIAS,
    DELTA_CAPTURES,
    DELTA_IS_CAPTURING
};

typedef struct delta_sizes {
    dxo_list tokens; /* [count] or [batch, length] */
    dx_expr key_heads, key_width, heads, width;
} delta_sizes;

/* Where queries, keys and values are packed in one input, the state tells their heads. */
static delta_sizes read_delta_heads(dxo_call *call)
{
    bool is_packed = !dxo_has_both(call, 1, 2);
    size_t feature_axes = is_packed ? 1 : 2;
    dxo_list query = dxo_sizes_of_least_rank(call, 0, feature_axes + 1);
    dxo_list tokens = dxo_before(query, query.count - feature_axes),
             last = dxo_from(query, tokens.count);

    if (tokens.count > (dxo_optional_input(call, DELTA_STARTS) ? 1U : 2U))
        dxo_refuse(call, "input 0 has too many axes");
    if (is_packed) {
        dxo_list state = dxo_sizes_of_rank(call, DELTA_STATE, 4);
        dx_expr rest = dxo_sub(call, last.at[0], dxo_mul(call, state.at[1], state.at[2]));

        return (delta_sizes){
            tokens, dxo_divide_exactly(call, rest, dxo_add(call, state.at[3], state.at[3])),
            state.at[3], state.at[1], state.at[2]};
    }

    dxo_list values = dxo_from(dxo_sizes_of_rank(call, 2, query.count), tokens.count);
    dxo_expect(call, 1, query);
    dxo_expect(call, 2, dxo_join(call, tokens, values));
    return (delta_sizes){tokens, last.at[0], last.at[1], values.at[0], values.at[1]};
}

static dx_expr delta_batch(dxo_call *call, dxo_list tokens)
{
    if (tokens.count == 2)
        return tokens.at[0];
    if (dxo_optional_input(call, DELTA_STARTS)) {
        dxo_expect_offsets(call, DELTA_STARTS, tokens.at[0]);
        return dxo_plus(call, dxo_sizes_of_rank(call, DELTA_STARTS, 1).at[0], -1);
    }

    dx_expr batch = dxo_sizes_of_rank(call, DELTA_STATE, 4).at[0];
    dxo_divide_exactly(call, tokens.at[0], batch);
    return batch;
}

void dxo_gated_delta_net(dxo_call *call)
{
    delta_sizes sizes = read_delta_heads(call);
    dx_expr batch = delta_batch(call, sizes.tokens), decays = sizes.heads;
    dxo_list each_head = dxo_insert(call, sizes.tokens, sizes.tokens.count, sizes.heads);
    dxo_list state = DXO_LIST(batch, sizes.heads, sizes.width, sizes.key_width);
    int64_t capacity = dxo_int(call, "state_update_capacity", 0);

    need_gates(call);
    dxo_require(call, dxo_not(call, dxo_is_empty(call, dxo_join(call, sizes.tokens, state))),
                "an axis is empty");
    dxo_divide_exactly(call, sizes.heads, sizes.key_heads);
    dxo_expect_either(call, DELTA_DECAY, each_head,
                      dxo_insert(call, each_head, each_head.count, sizes.key_width));
    dxo_expect(call, DELTA_RATE, each_head);
    dxo_expect(call, DELTA_STATE, state);
    dxo_expect(call, DELTA_LOG, DXO_LIST(sizes.heads));
    if (dxo_optional_input(call, DELTA_DECAY) &&
        dxo_sizes(call, DELTA_DECAY).count > each_head.count)
        decays = dxo_mul(call, sizes.heads, sizes.key_width);
    if (dxo_optional_input(call, DELTA_BIAS) && dxo_sizes(call, DELTA_BIAS).count == 2)
        dxo_expect(call, DELTA_BIAS, DXO_LIST(sizes.heads, sizes.key_width));
    else
        dxo_expect_either(call, DELTA_BIAS, DXO_LIST(sizes.heads),
                          DXO_LIST(dxo_mul(call, sizes.heads, sizes.key_width)));
    if (dxo_optional_attribute(call, "gate_activation") &&
        !dxo_text_is(call, "gate_activation", "none")) {
        dxo_any_input(call, DELTA_LOG);
        dxo_any_input(call, DELTA_BIAS);
    }
    dxo_expect(call, DELTA_IS_CAPTURING, DXO_LIST(dxo_number(call, 1)));
    if (capacity > 0)
        dxo_same(call, dxo_sizes_of_rank(call, DELTA_CAPTURES, 1).at[0], batch);

    dx_expr update =
        dxo_add(call, dxo_add(call, decays, dxo_mul(call, sizes.key_heads, sizes.key_width)),
                dxo_mul(call, sizes.heads, sizes.width));
    dxo_give(call, 0, dxo_insert(call, each_head, each_head.count, sizes.width));
    dxo_give(call, 1, state);
    dxo_give(call, 2, DXO_LIST(batch, dxo_mul(call, dxo_number(call, capacity), update)));
}
