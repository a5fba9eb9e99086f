/* The rules of irregular operators, by the file that has them, and what those files share. */
#ifndef DXO_RULES_H
#define DXO_RULES_H

#include "onnx/engine/rule_tools.h"

/* A tensor of the shape that two broadcast to. */
dxo_value *dxo_broadcast_of(dxo_call *call, int32_t type, const dxo_value *a, const dxo_value *b);

/* Requires a scale or a zero point, if it is there, to be one number or a vector of `count`. */
void dxo_expect_one_or_each(dxo_call *call, size_t index, dx_expr count);

/* Gives output 0 as tensors joined along an axis. */
dxo_value *dxo_concatenate(dxo_call *call, const dxo_value *const *parts, size_t count,
                           int64_t axis);

/* A tensor's part along an axis, as a new value. */
dxo_value *dxo_part_of(dxo_call *call, const dxo_value *whole, size_t axis, dx_expr start,
                       dx_expr length);

/* As in ONNX Runtime, no axis of a pool's input is empty, unless the batch is. */
void dxo_require_poolable(dxo_call *call, dxo_list x);

/* control_rules.c */
dxo_rule dxo_if, dxo_loop, dxo_scan, dxo_sequence_map;

/* data_rules.c */
dxo_rule dxo_non_zero, dxo_non_max_suppression, dxo_compress, dxo_unique, dxo_image_decoder,
    dxo_string_normalizer, dxo_tf_idf;

/* elementwise_rules.c */
dxo_rule dxo_same_shape, dxo_sign, dxo_reciprocal, dxo_same_shape_on_axis, dxo_identity,
    dxo_broadcast, dxo_where, dxo_cast, dxo_clip, dxo_cumulative, dxo_dropout, dxo_prelu,
    dxo_dequantize, dxo_quantize;

/* generator_rules.c */
dxo_rule dxo_constant, dxo_constant_of_shape, dxo_shape, dxo_element_count, dxo_range, dxo_one_hot;

/* image_rules.c */
dxo_rule dxo_resize, dxo_roi_align;

/* index_rules.c */
dxo_rule dxo_gather, dxo_gather_elements, dxo_scatter_elements, dxo_gather_nd, dxo_scatter_nd,
    dxo_tensor_scatter, dxo_reverse_sequence;

/* layer_rules.c */
dxo_rule dxo_batch_normalization, dxo_group_normalization, dxo_layer_normalization, dxo_rnn,
    dxo_gru, dxo_lstm, dxo_attention, dxo_rotary_embedding;

/* matrix_rules.c */
dxo_rule dxo_matmul, dxo_integer_matmul, dxo_quantized_matmul, dxo_gemm, dxo_einsum;

/* reduction_rules.c */
dxo_rule dxo_reduction, dxo_arg_reduction, dxo_global_pool, dxo_top_k, dxo_loss;

/* reshape_rules.c */
dxo_rule dxo_reshape, dxo_flatten, dxo_squeeze, dxo_unsqueeze, dxo_transpose, dxo_expand, dxo_tile;

/* sequence_rules.c */
dxo_rule dxo_sequence_empty, dxo_sequence_construct, dxo_sequence_length, dxo_sequence_at,
    dxo_sequence_insert, dxo_sequence_erase, dxo_split_to_sequence, dxo_concat_from_sequence,
    dxo_optional, dxo_optional_has_element, dxo_optional_get_element;

/* signal_rules.c */
dxo_rule dxo_dft;

/* slice_rules.c */
dxo_rule dxo_slice, dxo_split, dxo_concat, dxo_pad, dxo_center_crop_pad;

/* window_rules.c */
dxo_rule dxo_convolution, dxo_integer_convolution, dxo_quantized_convolution,
    dxo_deformable_convolution, dxo_transposed_convolution, dxo_pool, dxo_unpool,
    dxo_columns_to_image;

#endif
