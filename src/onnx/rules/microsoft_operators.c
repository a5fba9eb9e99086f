/* ONNX Runtime's own operators. Where its documentation and its CPU kernel differ, a row follows
 * the kernel. docs/onnx-operators.md lists them. */
#include "onnx/rules/domains.h"
#include "onnx/rules/microsoft.h"

/* One number, and a scale with its zero point. */
#define ONE "[] | [1]"
#define SCALE ONE ", " ONE "?"

#define QUANTIZED_UNARY "_, " SCALE ", " SCALE
#define QUANTIZED_BINARY "_, " SCALE ", _, " SCALE ", " SCALE " -> broadcast(in0, in3)"

/* The ids, segments, three tables, gamma, beta and mask. */
#define EMBEDDING "[b, s], [b, s]?, [?, h], [?, h], [?, h]?, [h], [h], [b, s]?"

/* The skip may lack the batch, or have one of 1. */
#define SKIP_NORMALIZATION(vectors)                          \
    "[*lead, h], [..., ?, h], [h], " vectors " "             \
    "-> in0, [*lead, 1] as float, [*lead, 1] as float, in0 " \
    "given 1 <= len(lead) <= 2, h >= 1, "                    \
    "in1 == in0 or in1 == in0[-2:] or len(lead) == 2 and in1 == [1, *in0[1:]]"

#define NGRAM_ATTRIBUTES "max_ngram_size, n_head_per_ngram"
#define NGRAM_HEADS "(max_ngram_size - 1) * n_head_per_ngram"
#define NGRAM_HISTORY "[b, max_ngram_size - 1]"

static const dxo_row unofficial_operators[] = {
    {"Affine", .rule = dxo_same_shape},
    {"Crop", .signature = "(border, scale=[]) [n, c, h, w] "
                          "-> [n, c, *(scale if len(scale) == 2 "
                          "else [h - border[1] - border[3], w - border[0] - border[2]])] "
                          "given len(border) == 4, len(scale) == 0 or len(scale) == 2, "
                          "h >= border[1] + max(border[3], sum(scale[:1])), "
                          "w >= border[0] + max(border[2], sum(scale[1:]))"},
    {"DynamicSlice", .signature = "_, [n], [n], [n]? ->", .rule = dxo_slice},
    {"ImageScaler", .signature = "[?, ?, ?, ?] -> in0", .rule = dxo_image_scaler},
    {"MemcpyFromHost", .rule = dxo_identity},
    {"MemcpyToHost", .rule = dxo_identity},
    {"ParametricSoftplus", .rule = dxo_same_shape},
    {"Scale", .rule = dxo_same_shape},
    {"ScaledTanh", .rule = dxo_same_shape},
    {"SimplifiedLayerNormalization", .rule = dxo_simplified_normalization, .types = {DXO_LIKE(1)}},
};

static const dxo_row microsoft_operators[] = {
    {"Attention", .rule = dxo_projected_attention},
    {"AttnLSTM", .rule = dxo_attention_lstm},
    {"BeamSearch", .rule = dxo_beam_search, .types = {DXO_INT32, DXO_LIKE(5), DXO_LIKE(5)}},
    {"BiasAdd", .signature = "[n, s, c], [c], [n, s, c] -> [n, s, c]"},
    {"BiasGelu", .signature = "[..., c], [c] -> in0"},
    {"BiasSplitGelu", .signature = "[n, s, 2 * c], [2 * c] -> [n, s, c]"},
    {"BifurcationDetector",
     .signature = "[source], [current], " ONE ", [predicted]? "
                  "-> [current + kept if predicted > 0 else current], in2 "
                  "given 1 <= kept <= max(predicted, 1)",
     .rule = dxo_bifurcation},
    {"BranchwiseRMSNorm", .rule = dxo_branchwise_normalization},
    {"CDist", .signature = "[m, k], [n, k] -> [m, n] given k >= 1"},
    {"CausalConvWithState", .rule = dxo_causal_convolution},
    {"ConvTransposeWithDynamicPads", .rule = dxo_dynamically_padded_convolution},
    {"CropAndResize",
     .signature = "[?, c, ?, ?], [rois, 4], [rois], =[h, w] -> [rois, c, h, w] "
                  "given h >= 1, w >= 1",
     .rule = dxo_crop_and_resize},
    {"DecoderMaskedMultiHeadAttention", .rule = dxo_decoder_attention},
    {"DecoderMaskedSelfAttention",
     .signature = "(num_heads) [b, 1, c], [c, 3 * num_heads * d], [3 * num_heads * d], [b, ?]?, "
                  "[2, b, num_heads, ?, d] -> [b, 1, num_heads * d], in4",
     .rule = dxo_note_gpu_inputs},
    {"DequantizeLinear", .rule = dxo_dequantize, .types = {DXO_LIKE(1)}},
    {"DynamicQuantizeLSTM", .rule = dxo_quantized_lstm},
    {"DynamicQuantizeMatMul", .rule = dxo_dynamic_matmul},
    {"DynamicTimeWarping", .signature = "[m, n] | [1, m, n] -> [2, steps] as int32 "
                                        "given m >= 1, n >= 1, max(m, n) <= steps < m + n"},
    {"EmbedLayerNormalization",
     .signature = EMBEDDING ", [?, s]? -> [b, s, h], [b] as int32, [b, s, h]",
     .rule = dxo_embedding, .types = {DXO_LIKE(2), DXO_INT32, DXO_LIKE(2)}},
    {"EngramGate",
     .signature = "[b, s, c, h], [b, s, c, h], [b, s, h], [c, h], [c, h], [c, h]? -> in0, in0",
     .rule = dxo_engram_gate},
    {"ExpandDims", .rule = dxo_expand_dims},
    {"FastGelu", .signature = "[..., c], [c]? -> in0"},
    {"FusedConv", .rule = dxo_fused_convolution},
    {"FusedGemm", .rule = dxo_gemm},
    {"FusedMatMul", .rule = dxo_fused_matmul},
    {"GatedAdd", .signature = "[*lead, c], [*lead, c], [*lead, k], [k, 1]? -> in0 "
                              "given k == 1 or len(in3) == 2, c >= 1"},
    {"GatedDeltaNet", .rule = dxo_gated_delta_net, .types = {DXO_LIKE(0), DXO_FLOAT, DXO_FLOAT}},
    {"GatedRMSNorm", .signature = "[*lead, groups * c], [c], [*lead, groups * c] -> in0"},
    {"GatedRelativePositionBias",
     .signature = "(num_heads) [..., num_heads * d], [num_heads * d], [1, num_heads, s, s], "
                  "[d, 2 * k], [2 * k], [1, num_heads, 1, 1], [?, s]? "
                  "-> [*(in6[:1] if len(in6) == 2 else in0[:1]), num_heads, s, s] "
                  "given len(in0) == 2 and len(in6) == 2 or in0[1:-1] == [s]"},
    {"GatherBlockQuantized", .rule = dxo_gather_blocks, .types = {DXO_LIKE(2)}},
    {"GatherND", .rule = dxo_gather_nd},
    {"GatherPacked", .signature = "(K) [rows, ?], indices -> [*indices, K] given K >= 1, rows >= 1",
     .rule = dxo_gather_packed, .types = {DXO_BFLOAT16}, .type_attribute = "output_dtype"},
    {"Gelu", .rule = dxo_same_shape},
    {"GemmFastGelu", .signature = "_, [..., n], [n]? -> matmul(in0, in1)"},
    {"GreedySearch", .rule = dxo_greedy_search, .types = {DXO_INT32}},
    {"GridSample", .signature = "[n, c, rows, columns], [n, h, w, 2] -> [n, c, h, w] "
                                "given rows >= 1, columns >= 1"},
    {"GroupNorm", .signature = "(groups, channels_last=1) [?, ?, ?, ?], [c], [c] -> in0 "
                               "given in0[3 if channels_last != 0 else 1] == c, c % groups == 0"},
    {"GroupQueryAttention", .rule = dxo_group_query_attention,
     .types = {DXO_LIKE(0), DXO_LIKE(3), DXO_LIKE(4)}},
    {"HyperConnectionPostMix", .rule = dxo_post_mix},
    {"HyperConnectionPreMix", .rule = dxo_pre_mix},
    {"Inverse", .signature = "[..., n, n] -> in0"},
    {"LinearAttention", .rule = dxo_linear_recurrence, .types = {DXO_LIKE(0), DXO_LIKE(3)}},
    {"LinearAttentionGate",
     .signature = "[*lead, h], [h], [h], [*lead, h]? -> in0, in0 given h >= 1",
     .rule = dxo_recurrence_gate},
    {"MRotaryEmbedding", .rule = dxo_multimodal_rotation},
    {"MatMulBlockQuantizedFp4Weight", .signature = "(block_size=16) [*lead, 2 * k], [n, k], "
                                                   "[n, ceildiv(2 * k, block_size)], " SCALE
                                                   ", [n]? -> [*lead, n]"},
    {"MatMulBlockQuantizedFp8Weight",
     .signature = "(block_size=128) [*lead, k], [n, k], [n, ceildiv(k, block_size)], " ONE "?, "
                  "[n]? -> [*lead, n]"},
    {"MatMulBnb4",
     .signature = "(K, N, block_size, transB=1) [*lead, K if transB != 0 else N], _, _ "
                  "-> [*lead, N if transB != 0 else K] "
                  "given in1.numel >= ceildiv(N * K, 2), in2.numel >= ceildiv(N * K, block_size)"},
    {"MatMulFpQ4", .signature = "[*lead, k], [?], =[k, n] -> [*lead, n]",
     .rule = dxo_matmul_of_blob},
    {"MatMulInteger16", .rule = dxo_matmul, .types = {DXO_INT32}},
    {"MatMulIntegerToFloat", .rule = dxo_matmul_to_float, .types = {DXO_LIKE(2)}},
    {"MatMulNBits", .signature = "(K, N) [*lead, K], _, _, _?, _?, [N]? -> [*lead, N]",
     .rule = dxo_matmul_of_bits},
    {"MaxpoolWithMask", .signature = "[?, ?, *space], [n, c, *space] -> given n >= 1, c >= 1",
     .rule = dxo_pool},
    {"MoE", .rule = dxo_experts},
    {"MoEGroupRouter",
     .signature = "(top_k, n_group=1) [*lead, width], [experts], [experts, width]? "
                  "-> [prod(lead), experts], [prod(lead), experts] as float, "
                  "[prod(lead), experts] as float "
                  "given (len(lead) == 1 and width >= 1 and width % 256 == 0 if len(in2) == 2 "
                  "else width == experts), experts % n_group == 0, top_k <= experts"},
    {"MultiHeadAttention", .rule = dxo_multi_head_attention},
    {"MurmurHash3", .rule = dxo_murmur_hash, .types = {DXO_UINT32}},
    {"NGramHashMapping",
     .signature = "(" NGRAM_ATTRIBUTES ") [b, s], [shifts], "
                  "[" NGRAM_HEADS "], " NGRAM_HISTORY "?, [" NGRAM_HEADS "]?, []?, [b, s]? "
                  "-> [b, s, " NGRAM_HEADS "], " NGRAM_HISTORY " given shifts >= max_ngram_size"},
    {"NGramRepeatBlock", .signature = "[b, ?], [b, ?] -> in1", .rule = dxo_repeat_block,
     .types = {DXO_LIKE(1)}},
    {"NhwcConv", .rule = dxo_channels_last_convolution},
    {"NhwcMaxPool", .rule = dxo_channels_last_pool},
    {"PackedAttention",
     .signature = "(num_heads, qkv_hidden_sizes=[]) [tokens, c], [c, w], [w], [b, s], [b + 1], "
                  "[?, ?, s, s]? -> [tokens, w // 3 if len(qkv_hidden_sizes) == 0 "
                  "else sum(qkv_hidden_sizes[2:])] "
                  "given (w % (3 * num_heads) == 0 if len(qkv_hidden_sizes) == 0 "
                  "else w == sum(qkv_hidden_sizes))",
     .rule = dxo_note_gpu_inputs},
    {"PackedMultiHeadAttention",
     .signature = "(num_heads) [tokens, ?] | [tokens, num_heads, 3, ?], [tokens, in0[-1]]?, "
                  "[tokens, ?]?, [?]?, [b, s], [b + 1], [?, ?, s, s]? "
                  "-> [tokens, *(in2[1:] if len(in2) == 2 else [num_heads * in0[-1]])] "
                  "given (len(in0) == 2) == (len(in2) == 2)",
     .rule = dxo_note_gpu_inputs},
    {"Pad", .signature = "_, [?] | [1, ?], " ONE "? ->", .rule = dxo_pad},
    {"PagedAttention", .rule = dxo_paged_attention,
     .types = {DXO_LIKE(0), DXO_LIKE(3), DXO_LIKE(4)}},
    {"QAttention", .rule = dxo_quantized_attention, .types = {DXO_LIKE(2), DXO_LIKE(2)}},
    {"QEmbedLayerNormalization",
     .signature =
         EMBEDDING ", " ONE ", " SCALE ", " ONE ", " ONE ", " ONE ", " SCALE ", " ONE ", " ONE " "
                   "-> [b, s, h], [b]",
     .rule = dxo_quantized_embedding, .types = {DXO_FLOAT, DXO_INT32}},
    {"QGemm", .signature = "_, " SCALE ", _, _, _?, _?, " ONE "?, " ONE "? ->",
     .rule = dxo_quantized_gemm, .types = {DXO_LIKE(8)}},
    {"QLinearAdd", .signature = QUANTIZED_BINARY, .rule = dxo_expect_no_gaps},
    {"QLinearAveragePool", .signature = QUANTIZED_UNARY " ->", .rule = dxo_layout_pool},
    {"QLinearConcat", .rule = dxo_quantized_concat, .types = {DXO_LIKE(1)}},
    {"QLinearConv", .rule = dxo_quantized_layout_convolution, .types = {DXO_LIKE(7)}},
    {"QLinearGlobalAveragePool", .signature = QUANTIZED_UNARY " ->",
     .rule = dxo_layout_global_pool},
    {"QLinearLeakyRelu", .signature = QUANTIZED_UNARY " -> in0"},
    {"QLinearMul", .signature = QUANTIZED_BINARY, .rule = dxo_expect_no_gaps},
    {"QLinearSigmoid", .signature = QUANTIZED_UNARY " -> in0"},
    {"QLinearSoftmax", .signature = QUANTIZED_UNARY " ->", .rule = dxo_same_shape_on_axis},
    {"QLinearWhere",
     .signature = "_, _, " SCALE ", _, " SCALE ", " SCALE " -> broadcast(in0, in1, in4)",
     .types = {DXO_LIKE(1)}},
    {"QMoE", .rule = dxo_quantized_experts},
    {"QOrderedAttention",
     .signature = "(num_heads) [b, s, c], _, _, _, _, [c, num_heads * d], [c, num_heads * d], "
                  "[c, v], _, _, _, [num_heads * d], [num_heads * d], [v] -> [b, s, v]",
     .rule = dxo_note_gpu_inputs},
    {"QOrderedGelu", .signature = "_, " ONE ", " ONE " -> in0"},
    {"QOrderedLayerNormalization",
     .signature = "(axis=-1) x, " ONE ", _, _?, " ONE " -> x given in2.numel == prod(x[axis:])"},
    {"QOrderedMatMul", .signature = "_, " ONE ", [..., n], _, " ONE ", [n]? -> matmul(in0, in2)",
     .rule = dxo_note_gpu_inputs},
    {"QuantizeLinear", .rule = dxo_quantize, .types = {DXO_LIKE(2)}},
    {"QuickGelu", .rule = dxo_same_shape},
    {"Range", .signature = ONE ", " ONE ", " ONE "? ->", .rule = dxo_range_by_one},
    {"RelativePositionBias", .signature = "[?, heads], =[s], =[s] -> [1, heads, s, s]"},
    {"RemovePadding", .signature =
                          "[b, s, h], [b] -> [tokens, h], [b, s] as int32, [b + 1] as int32, "
                          "[1] as int32 given tokens <= b * s"},
    {"RestorePadding", .signature = "[?, h], [b, s] -> [b, s, h]"},
    {"RotaryEmbedding", .rule = dxo_rotation},
    {"SampleOp", .rule = dxo_same_shape},
    {"Sampling", .rule = dxo_sampling, .types = {DXO_INT32, DXO_FLOAT}},
    {"ScaledSiLU", .signature = "_, []? -> in0"},
    {"SkipGroupNorm",
     .signature = "(groups) [n, h, w, c], [c], [c], _, [c]? -> in0, in0 "
                  "given c % groups == 0, in3 == in0 or in3 == [n, 1, 1, c] or in3 == [n, c]"},
    {"SkipLayerNormalization", .signature = SKIP_NORMALIZATION("[h]?, [h]?")},
    {"SkipSimplifiedLayerNormalization", .signature = SKIP_NORMALIZATION("[h]?")},
    {"SparseAttention", .rule = dxo_sparse_attention},
    {"SparseToDenseMatMul", .signature = "[?, ?], [?, ?] ->", .rule = dxo_fused_matmul,
     .types = {DXO_LIKE(1)}},
    {"Tokenizer", .rule = dxo_tokenizer},
    {"TransposeMatMul", .rule = dxo_fused_matmul},
    {"Trilu", .signature = "[..., ?, ?], " ONE "? -> in0"},
    {"UnfoldTensor", .signature = "(size, dim=-1, step=1) x "
                                  "-> [*x[:dim], window(x[dim], size, step), *x[dim:][1:], size]"},
    {"Unique", .signature = "[n] -> [count], [n] as int64, [count] as int64 given count <= n"},
    {"VarlenCausalConvWithState",
     .signature = "(dilation=1, state_update_capacity=0) [tokens, c], [c, 1, k], [b + 1], [c]?, "
                  "[b, c, (k - 1) * dilation], [b]?, [tokens, ?, ?]?, [tokens, 1]? "
                  "-> in0, in4, [b, state_update_capacity, c] "
                  "given 1 <= b <= tokens, c >= 1, "
                  "(len(in5) == 1) == (state_update_capacity > 0)",
     .rule = dxo_ragged_convolution},
    {"VarlenNGramHashMapping",
     .signature = "(" NGRAM_ATTRIBUTES ", state_update_capacity=0) [tokens], [shifts], "
                  "[" NGRAM_HEADS "], [b + 1], " NGRAM_HISTORY "?, [" NGRAM_HEADS "]?, []?, "
                  "[tokens]?, " NGRAM_HISTORY "?, [b]? "
                  "-> [tokens, " NGRAM_HEADS "], " NGRAM_HISTORY ", " NGRAM_HISTORY " as int32, "
                  "[b, state_update_capacity, max_ngram_size - 1] "
                  "given shifts >= max_ngram_size, 1 <= b <= tokens, "
                  "(len(in9) == 1) == (state_update_capacity > 0), "
                  "len(in8) == 0 or len(in7) == 1",
     .rule = dxo_ragged_hashes},
    {"WhisperBeamSearch", .rule = dxo_beam_search, .types = {DXO_INT32, DXO_LIKE(5), DXO_LIKE(5)}},
    {"WordConvEmbedding", .signature =
                              "[words, letters], [filters, 1, width, e], [filters], [?, e] "
                              "-> [words, filters] as float given letters >= width"},
};

/* Channels are padded to a multiple of a block, whose size depends on the processor. */
static const dxo_row blocked_operators[] = {
    {"AveragePool", .rule = dxo_blocked_pool},
    {"Conv", .rule = dxo_blocked_convolution},
    {"GlobalAveragePool", .rule = dxo_blocked_global_pool},
    {"GlobalMaxPool", .rule = dxo_blocked_global_pool},
    {"MaxPool", .rule = dxo_blocked_pool},
    {"ReorderInput", .rule = dxo_reorder_input},
    {"ReorderOutput",
     .signature = "(channels, channels_last=0) [n, c, h, w] "
                  "-> [n, h, w, channels] if channels_last != 0 else [n, channels, h, w] "
                  "given 1 <= channels <= c < channels + 16",
     .rule = dxo_expect_blocks},
    {"Upsample", .signature = "(scales) [n, c, h, w] -> [n, c, h * scales[2], w * scales[3]]",
     .rule = dxo_expect_blocks},
};

/* The standard table warns of an opset of ONNX's domain that is out of range. */
const dxo_domain dxo_unofficial_domain = {"", INT64_MIN, INT64_MAX, unofficial_operators,
                                          DX_COUNT(unofficial_operators)};
const dxo_domain dxo_microsoft_domain = {"com.microsoft", 1, 1, microsoft_operators,
                                         DX_COUNT(microsoft_operators)};
const dxo_domain dxo_blocked_domain = {"com.microsoft.nchwc", 1, 1, blocked_operators,
                                       DX_COUNT(blocked_operators)};
