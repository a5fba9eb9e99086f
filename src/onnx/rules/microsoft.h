/* The rules of ONNX Runtime's irregular operators, by the file that has them, and what those share.
 */
#ifndef DXO_MICROSOFT_H
#define DXO_MICROSOFT_H

#include "onnx/rules/rules.h"

/* The condition that an input has just these sizes. It holds of one that is left out. */
dx_expr dxo_has_sizes(dxo_call *call, size_t index, dxo_list sizes);

/* Requires an input, if it is there, to have one of two shapes. */
void dxo_expect_either(dxo_call *call, size_t index, dxo_list a, dxo_list b);

/* Requires two optional inputs to be both there or both left out, and says which. */
bool dxo_has_both(dxo_call *call, size_t a, size_t b);

/* Requires each input from `first` to before `end`, if it is there, to be one number. */
void dxo_expect_scalars(dxo_call *call, size_t first, size_t end);

/* Requires an input to be the offsets at which sequences start among these tokens, and then the
 * end of the last. Offsets from data are no matter of sizes. */
void dxo_expect_offsets(dxo_call *call, size_t index, dx_expr tokens);

void dxo_require_positive(dxo_call *call, dx_expr size, const char *cause);

/* Says of the operator that it has a requirement which is not stated, and which. */
void dxo_leave_unchecked(dxo_call *call, const char *reason);

/* Applies another operator's rule, as if the node had these inputs. It may keep none of them. */
void dxo_delegate(dxo_call *call, dxo_rule *rule, const dxo_value **inputs, size_t count);

#define DXO_DELEGATE(call, rule, ...)                            \
    dxo_delegate(call, rule, (const dxo_value *[]){__VA_ARGS__}, \
                 DX_COUNT(((const dxo_value *[]){__VA_ARGS__})))

/* For an operator whose rule checks only its main inputs, and which no CPU runs. */
dxo_rule dxo_note_gpu_inputs;

/* microsoft_attention.c */
dxo_rule dxo_projected_attention, dxo_quantized_attention, dxo_multi_head_attention,
    dxo_decoder_attention, dxo_group_query_attention, dxo_sparse_attention, dxo_paged_attention,
    dxo_rotation, dxo_multimodal_rotation;

/* microsoft_images.c */
dxo_rule dxo_fused_convolution, dxo_channels_last_convolution, dxo_quantized_layout_convolution,
    dxo_dynamically_padded_convolution, dxo_channels_last_pool, dxo_layout_pool,
    dxo_layout_global_pool, dxo_blocked_convolution, dxo_blocked_pool, dxo_expect_blocks,
    dxo_blocked_global_pool, dxo_reorder_input, dxo_image_scaler, dxo_crop_and_resize;

/* microsoft_layers.c */
dxo_rule dxo_embedding, dxo_quantized_embedding, dxo_simplified_normalization, dxo_experts,
    dxo_quantized_experts, dxo_branchwise_normalization, dxo_pre_mix, dxo_post_mix, dxo_engram_gate;

/* microsoft_recurrences.c */
dxo_rule dxo_quantized_lstm, dxo_attention_lstm, dxo_causal_convolution, dxo_linear_recurrence,
    dxo_gated_delta_net, dxo_recurrence_gate, dxo_ragged_convolution, dxo_ragged_hashes;

/* microsoft_searches.c */
dxo_rule dxo_beam_search, dxo_greedy_search, dxo_sampling, dxo_repeat_block, dxo_bifurcation;

/* microsoft_tensors.c */

/* ONNX Runtime loads no such node with an empty name for a zero point, though it may end early. */
dxo_rule dxo_expect_no_gaps;

dxo_rule dxo_fused_matmul, dxo_dynamic_matmul, dxo_matmul_to_float, dxo_matmul_of_bits,
    dxo_matmul_of_blob, dxo_quantized_gemm, dxo_quantized_concat, dxo_gather_blocks,
    dxo_gather_packed, dxo_expand_dims, dxo_range_by_one, dxo_murmur_hash, dxo_tokenizer;

#endif
