/*
 * What a rule is written with. It gets the attributes, states the requirements and gives the
 * shapes. A helper that cannot answer does not return: see trap.h.
 */
#ifndef DXO_RULES_H
#define DXO_RULES_H

#include "onnx/inference/elements.h"
#include "onnx/inference/extensions.h"

enum { DXO_FIRST_OPSET = 7, DXO_LAST_OPSET = 28 };

typedef void dxo_rule(dxo_call *call);

/* One element of a result, from one of each input. `type` is that of the last input. */
typedef dx_expr dxo_formula(dxo_call *call, int32_t type, dx_expr a, dx_expr b);
typedef dx_expr dxo_function(dxo_call *call, int32_t type, dx_expr a);

typedef struct dxo_standard_operator {
    const char *name;
    dxo_rule *rule;
    int16_t types[DXO_TYPED_OUTPUTS]; /* an element type, or minus the input that has it */
    dxo_formula *formula;   /* for a broadcast or a reduction whose elements are followed */
    dxo_function *function; /* the same for an operator of one input */
} dxo_standard_operator;

const dxo_standard_operator *dxo_find_standard_operator(dx_text name);

/* Attributes, in attributes.c. */

typedef struct dxo_found_attribute {
    const dxo_attribute *wire; /* NULL if the node has none of that name */
    const dxo_graph *graph;
    const dxo_call *function; /* that the graph is in */
} dxo_found_attribute;

/* Follows a reference to an attribute of the function that the node is in. */
dxo_found_attribute dxo_find_attribute(const dxo_call *call, dx_text name);

const dxo_attribute *dxo_optional_attribute(const dxo_call *call, const char *name);
const dxo_attribute *dxo_needed_attribute(dxo_call *call, const char *name);
int64_t dxo_int(const dxo_call *call, const char *name, int64_t otherwise);

/* An integer attribute that the node must have, as an expression. */
dx_expr dxo_needed_int(dxo_call *call, const char *name);

/* `count` integers, which are each `otherwise` if the node has no such attribute. */
dxo_list dxo_ints(dxo_call *call, const char *name, size_t count, int64_t otherwise);

bool dxo_text_is(const dxo_call *call, const char *name, const char *text);
dxo_found_attribute dxo_subgraph(dxo_call *call, const char *name);

/* An element type that an attribute gives, if the node has it. */
void dxo_take_type(dxo_call *call, const char *name);

/* Inputs and outputs, in node_ports.c. */

/* The index of an input that no node has. */
#define DXO_NO_INPUT SIZE_MAX

const dxo_value *dxo_optional_input(const dxo_call *call, size_t index);
const dxo_value *dxo_input(dxo_call *call, size_t index);

/* A tensor's sizes. The rule gives up if its rank is not known. */
dxo_list dxo_sizes(dxo_call *call, size_t index);
dxo_list dxo_sizes_of_least_rank(dxo_call *call, size_t index, size_t least);

/* Where the operator settles the rank, it need not be known. */
dxo_list dxo_sizes_of_rank(dxo_call *call, size_t index, size_t rank);

/* Requires an input, if it is there, to have these sizes; one that is not known is free. */
void dxo_expect(dxo_call *call, size_t index, dxo_list sizes);

/* Requires an input, if it is there, to broadcast to these sizes. */
void dxo_expect_to_broadcast(dxo_call *call, size_t index, dxo_list sizes);

/* The elements of an input whose value matters to a shape; some may be not known. The rule gives
 * up if it is not known how many there are. dxo_integers simplifies them. */
dxo_list dxo_values(dxo_call *call, size_t index);
dxo_list dxo_integers(dxo_call *call, size_t index);

/* Just `count` of them, which need not have been known. */
dxo_list dxo_counted_integers(dxo_call *call, size_t index, size_t count);
dx_expr dxo_integer(dxo_call *call, size_t index);

/* What was an attribute until some opset, and is an input since. `at` is NULL if there is neither.
 */
dxo_list dxo_integers_or_attribute(dxo_call *call, size_t index, const char *name);

/* The rule gives up unless they are constants. */
dx_dims dxo_constants(dxo_call *call, dxo_list list);

/* An axis, which may count from the end, as an index. */
size_t dxo_axis(dxo_call *call, int64_t axis, size_t rank);

/* The same for a list of distinct axes; or for the first `count`, if `at` is NULL. */
const size_t *dxo_axes(dxo_call *call, dxo_list axes, size_t count, size_t rank);

int32_t dxo_output_type(const dxo_call *call, size_t index);
void dxo_set_output(dxo_call *call, size_t index, const dxo_value *value);

/* Each sets an output, and returns it for the rule to add what it knows of the elements. */
dxo_value *dxo_give(dxo_call *call, size_t index, dxo_list sizes);
dxo_value *dxo_give_like(dxo_call *call, size_t index, const dxo_value *value);

/* From a shape function's result. */
dxo_value *dxo_give_shape(dxo_call *call, size_t index, dx_expr shape);

/* What several families share. */

/* dx_broadcast of two lists. */
dx_expr dxo_broadcast_shapes(dxo_call *call, dx_expr a, dx_expr b);

/* Joins tensors along an axis. */
dxo_value *dxo_concatenate(dxo_call *call, const dxo_value *const *parts, size_t count,
                           int64_t axis);

/* A small tensor's part along an axis, as a new value. */
dxo_value *dxo_part_of(dxo_call *call, const dxo_value *whole, size_t axis, dx_expr start,
                       dx_expr length);

/* As in ONNX Runtime, no axis of a pool's input is empty, unless the batch is. */
void dxo_require_poolable(dxo_call *call, dxo_list x);

/* dx_window. */
dx_expr dxo_window(dxo_call *call, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr before,
                   dx_expr after, dx_expr dilation);

/* elementwise_rules.c */
dxo_rule dxo_same_shape, dxo_same_shape_on_axis, dxo_broadcast, dxo_where, dxo_cast, dxo_cast_like,
    dxo_bit_cast, dxo_clip, dxo_dropout, dxo_prelu, dxo_swiglu, dxo_random_like, dxo_identity,
    dxo_quantize, dxo_dequantize, dxo_dynamic_quantize, dxo_cumulative, dxo_trilu;

/* formulas.c */
dxo_formula dxo_sum_of, dxo_difference_of, dxo_product_of, dxo_quotient_of, dxo_remainder_of,
    dxo_power_of, dxo_least_of, dxo_greatest_of, dxo_is_equal, dxo_is_less, dxo_is_at_most,
    dxo_is_greater, dxo_is_at_least, dxo_both, dxo_either_of, dxo_just_one, dxo_bits_in_both,
    dxo_bits_in_either, dxo_bits_in_just_one;
dxo_function dxo_inverted_bits_of, dxo_opposite_of, dxo_negation_of, dxo_magnitude_of, dxo_sign_of,
    dxo_floor_of, dxo_ceiling_of, dxo_rounding_of, dxo_root_of, dxo_reciprocal_of,
    dxo_positive_part_of;

/* generator_rules.c */
dxo_rule dxo_constant, dxo_constant_of_shape, dxo_shape, dxo_element_count, dxo_range, dxo_random,
    dxo_eye_like, dxo_multinomial, dxo_one_hot;

/* reshape_rules.c */
dxo_rule dxo_reshape, dxo_flatten, dxo_squeeze, dxo_unsqueeze, dxo_transpose, dxo_expand, dxo_tile;

/* slice_rules.c */
dxo_rule dxo_slice, dxo_split, dxo_concat, dxo_pad, dxo_center_crop_pad;

/* index_rules.c */
dxo_rule dxo_gather, dxo_gather_elements, dxo_gather_nd, dxo_scatter_elements, dxo_scatter_nd,
    dxo_tensor_scatter, dxo_reverse_sequence;

/* reduction_rules.c */
dxo_rule dxo_reduction, dxo_arg_reduction, dxo_global_pool, dxo_top_k, dxo_loss;

/* matrix_rules.c */
dxo_rule dxo_matmul, dxo_quantized_matmul, dxo_gemm, dxo_einsum, dxo_determinant;

/* window_rules.c */
dxo_rule dxo_convolution, dxo_integer_convolution, dxo_quantized_convolution,
    dxo_deformable_convolution, dxo_transposed_convolution, dxo_causal_convolution, dxo_pool,
    dxo_unpool, dxo_columns_to_image;

/* image_rules.c */
dxo_rule dxo_resize, dxo_depth_to_space, dxo_space_to_depth, dxo_grid_sample, dxo_affine_grid,
    dxo_roi_align, dxo_roi_pool;

/* layer_rules.c */
dxo_rule dxo_batch_normalization, dxo_instance_normalization, dxo_group_normalization,
    dxo_layer_normalization, dxo_rms_normalization, dxo_rnn, dxo_gru, dxo_lstm, dxo_attention,
    dxo_linear_attention, dxo_rotary_embedding;

/* signal_rules.c */
dxo_rule dxo_dft, dxo_stft, dxo_taper, dxo_mel_weight_matrix;

/* data_rules.c */
dxo_rule dxo_non_zero, dxo_non_max_suppression, dxo_compress, dxo_unique, dxo_image_decoder,
    dxo_string_split, dxo_string_normalizer, dxo_tf_idf;

/* sequence_rules.c */
dxo_rule dxo_sequence_empty, dxo_sequence_construct, dxo_sequence_length, dxo_sequence_at,
    dxo_sequence_insert, dxo_sequence_erase, dxo_split_to_sequence, dxo_concat_from_sequence,
    dxo_optional, dxo_optional_has_element, dxo_optional_get_element;

/* control_rules.c */
dxo_rule dxo_if, dxo_loop, dxo_scan, dxo_sequence_map;

#endif
