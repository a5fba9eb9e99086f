/* ONNX Runtime's searches for text, which run a decoder until it ends or reaches `max_length`. */
#include "onnx/rules/microsoft.h"

/* The values of `model_type`. */
enum { DECODER_ONLY, ENCODER_AND_DECODER, WHISPER };

/* ONNX Runtime itself takes it from the declared shape of the decoder's logits. */
static dx_expr vocabulary_size(dxo_call *call)
{
    const dxo_graph *decoder = dxo_needed_attribute(call, "decoder")->graph;
    const dxo_type *logits =
        decoder && decoder->output_count > 0 ? &decoder->outputs[0]->declared : NULL;
    int64_t size = dxo_int(call, "vocab_size", -1);

    if (size <= 0 && logits && logits->rank == 3)
        size = logits->axes[2].size;
    return size > 0 ? dxo_number(call, size) : DXO_NOT_KNOWN;
}

/* The prompt, `max_length`, other numbers, and three masks from `masks` on. Returns the length of
 * the result.  */
static dx_expr searched_length(dxo_call *call, size_t masks)
{
    int64_t model = dxo_int(call, "model_type", DECODER_ONLY);
    dxo_list prompt = dxo_sizes_of_rank(call, 0, model == WHISPER ? 3 : 2);
    dx_expr length = dxo_size(call, dxo_integer(call, 1));

    dxo_leave_unchecked(call, "no size tells how long its decoder runs");
    dxo_require_positive(call, prompt.at[model == WHISPER ? 0 : 1], "the prompt is empty");
    if (model == DECODER_ONLY)
        dxo_require(call, dxo_lt(call, prompt.at[1], length),
                    "the prompt is not shorter than max_length");
    dxo_expect_scalars(call, 1, masks);
    dxo_expect(call, masks, DXO_LIST(vocabulary_size(call)));
    dxo_expect(call, masks + 1, DXO_LIST(prompt.at[0], vocabulary_size(call)));
    dxo_expect(call, masks + 2, model == WHISPER ? dxo_filled(call, 3, DXO_NOT_KNOWN) : prompt);
    return length;
}

/* How many tokens a beam starts with. */
static dx_expr start_length(dxo_call *call, dxo_list prompt)
{
    enum { FORCED_TOKENS = 10 };
    int64_t model = dxo_int(call, "model_type", DECODER_ONLY);

    if (model != WHISPER)
        return model == DECODER_ONLY ? prompt.at[1] : DXO_NOT_KNOWN;
    if (!dxo_optional_input(call, FORCED_TOKENS))
        return dxo_number(call, 1);

    dxo_list forced = dxo_sizes_of_rank(call, FORCED_TOKENS, 2);
    dxo_same(call, forced.at[0], prompt.at[0]);
    dxo_require_positive(call, forced.at[1], "decoder_input_ids is empty");
    return forced.at[1];
}

void dxo_beam_search(dxo_call *call)
{
    dx_expr length = searched_length(call, 7), beams = dxo_integer(call, 3);
    dx_expr returned = dxo_size(call, dxo_integer(call, 4));
    dxo_list prompt = dxo_sizes(call, 0);
    dx_expr batch = prompt.at[0], steps = dxo_sub(call, length, start_length(call, prompt));

    /* The documentation has `min_length` and `length_penalty` as optional, and the kernel does not.
     */
    dxo_any_input(call, 2);
    dxo_any_input(call, 5);
    dxo_require(call, dxo_le(call, returned, beams), "it returns more sequences than it has beams");
    dxo_give(call, 0, DXO_LIST(batch, returned, length));
    dxo_give(call, 1, DXO_LIST(batch, returned));
    if (call->output_count > 2 && call->node->outputs[2])
        dxo_give(call, 2, DXO_LIST(steps, batch, beams, vocabulary_size(call)));
    if (call->output_count > 3 && call->node->outputs[3])
        dxo_set_output(
            call, 3,
            dxo_tensor(call, DXO_FLOAT,
                       DXO_LIST(batch, returned, DXO_NOT_KNOWN, DXO_NOT_KNOWN, DXO_NOT_KNOWN)));
    dxo_set_output(call, 4, dxo_tensor(call, dxo_output_type(call, 1), DXO_LIST(batch)));
}

void dxo_greedy_search(dxo_call *call)
{
    dx_expr length = searched_length(call, 4);

    dxo_give(call, 0, DXO_LIST(dxo_sizes_of_rank(call, 0, 2).at[0], length));
}

void dxo_sampling(dxo_call *call)
{
    dxo_list logits = DXO_LIST(dxo_sizes_of_rank(call, 0, 2).at[0], vocabulary_size(call));

    dxo_greedy_search(call);
    dxo_expect(call, 7, logits);
    dxo_give(call, 1, logits);
}

/* After the signature. Each token so far has a score. */
void dxo_repeat_block(dxo_call *call)
{
    dxo_expect_indices(call, 0, dxo_sizes_of_rank(call, 1, 2).at[1]);
}

/* After the signature. A token is predicted for each of the source past the last match, and one
 * more. */
void dxo_bifurcation(dxo_call *call)
{
    if (dxo_optional_input(call, 3))
        dxo_expect(call, 3,
                   DXO_LIST(dxo_size(
                       call, dxo_sub(call, dxo_plus(call, dxo_sizes_of_rank(call, 0, 1).at[0], 1),
                                     dxo_integer(call, 2)))));
}
