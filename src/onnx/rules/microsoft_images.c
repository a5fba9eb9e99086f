/* ONNX Runtime's convolutions and pools, which are ONNX's with more inputs or in another layout. */
#include "onnx/rules/microsoft.h"

static const dxo_value *with_channels_first(dxo_call *call, size_t index)
{
    dxo_list sizes = dxo_sizes_of_least_rank(call, index, 3);

    return dxo_tensor(
        call, call->inputs[index]->type,
        dxo_insert(call, dxo_before(sizes, sizes.count - 1), 1, sizes.at[sizes.count - 1]));
}

/* Applies a rule for [N, C, spatial axes...] where the result has its channels last, as have the
 * first `count` inputs. */
static void apply_with_channels_last(dxo_call *call, dxo_rule *rule, size_t count)
{
    const dxo_value **inputs = DXO_NEW(call->arena, const dxo_value *, call->input_count + count);

    for (size_t i = 0; i < call->input_count || i < count; i++)
        inputs[i] = i < count ? with_channels_first(call, i) : call->inputs[i];
    dxo_delegate(call, rule, inputs, call->input_count);
    if (call->output_count == 0)
        return;

    dxo_list y = call->outputs[0]->sizes;
    dxo_give(call, 0, dxo_insert(call, dxo_remove(call, y, 1), y.count - 1, y.at[1]));
}

static void apply_in_layout(dxo_call *call, dxo_rule *rule)
{
    if (dxo_int(call, "channels_last", 0))
        apply_with_channels_last(call, rule, 1);
    else
        rule(call);
}

void dxo_channels_last_convolution(dxo_call *call)
{
    apply_with_channels_last(call, dxo_convolution, 2);
}

void dxo_quantized_layout_convolution(dxo_call *call)
{
    apply_in_layout(call, dxo_quantized_convolution);
}

void dxo_channels_last_pool(dxo_call *call)
{
    apply_with_channels_last(call, dxo_pool, 1);
}

/* Unlike ONNX's pools, these may not give an axis of 0 elements. */
static void pool_to_something(dxo_call *call)
{
    dxo_pool(call);
    if (call->output_count > 0)
        dxo_require(call, dxo_not(call, dxo_is_empty(call, dxo_from(call->outputs[0]->sizes, 2))),
                    "the window does not fit");
}

void dxo_layout_pool(dxo_call *call)
{
    dxo_expect_no_gaps(call);
    apply_in_layout(call, pool_to_something);
}

void dxo_layout_global_pool(dxo_call *call)
{
    dxo_sizes_of_least_rank(call, 0, 3);
    apply_in_layout(call, dxo_global_pool);
}

/* The fourth input is added to the result. */
void dxo_fused_convolution(dxo_call *call)
{
    dxo_convolution(call);
    if (call->output_count > 0)
        dxo_expect(call, 3, call->outputs[0]->sizes);
}

/* A convolution's size without padding, less the padding that an input gives. */
void dxo_dynamically_padded_convolution(dxo_call *call)
{
    DXO_DELEGATE(call, dxo_transposed_convolution, dxo_input(call, 0), dxo_input(call, 1),
                 dxo_optional_input(call, 3));
    if (call->output_count == 0)
        return;

    dxo_list full = call->outputs[0]->sizes;
    size_t count = full.count - 2;
    dxo_list pads = dxo_counted_integers(call, 2, 2 * count);
    dx_expr *sizes = dxo_copy(call, full);
    bool is_padded =
        !dxo_optional_attribute(call, "auto_pad") || dxo_text_is(call, "auto_pad", "NOTSET");

    dxo_sizes_of_rank(call, 2, 1);
    for (size_t i = 0; i < count; i++) {
        if (is_padded)
            sizes[2 + i] =
                dxo_sub(call, sizes[2 + i], dxo_add(call, pads.at[i], pads.at[count + i]));
        dxo_require(call, dxo_at_least(call, dxo_min(call, pads.at[i], pads.at[count + i]), 0),
                    "a padding is negative");
        dxo_require_positive(call, sizes[2 + i], "the padding leaves nothing");
    }
    dxo_give(call, 0, (dxo_list){sizes, full.count});
}

/* In com.microsoft.nchwc, channels come in blocks, of 8 or 16 as the processor has it. */
enum { SMALL_BLOCK = 8, LARGE_BLOCK = 16 };

static bool fills_any_block(dxo_call *call, dx_expr channels)
{
    return dxo_proves(call,
                      dxo_equals(call, dxo_mod(call, channels, dxo_number(call, LARGE_BLOCK)), 0));
}

static const char depends_on_processor[] = "the size of a block depends on the processor";

static void require_blocks(dxo_call *call, dx_expr channels)
{
    dxo_divide_exactly(call, channels, dxo_number(call, SMALL_BLOCK));
    if (!fills_any_block(call, channels))
        dxo_leave_unchecked(call, depends_on_processor);
}

void dxo_expect_blocks(dxo_call *call)
{
    require_blocks(call, dxo_sizes_of_rank(call, 0, 4).at[1]);
}

void dxo_blocked_pool(dxo_call *call)
{
    dxo_expect_blocks(call);
    pool_to_something(call);
}

void dxo_blocked_global_pool(dxo_call *call)
{
    dxo_expect_blocks(call);
    dxo_global_pool(call);
}

/* An input of less than one block, as an image is, is not in blocks. */
void dxo_blocked_convolution(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 4), weights = dxo_sizes_of_rank(call, 1, 4);

    dxo_require_positive(call, dxo_min(call, x.at[1], weights.at[0]), "there are no channels");
    require_blocks(call, weights.at[0]);
    if (!dxo_decide(call, dxo_lt(call, x.at[1], dxo_number(call, LARGE_BLOCK))))
        dxo_expect_blocks(call);
    else if (!dxo_proves(call, dxo_lt(call, x.at[1], dxo_number(call, SMALL_BLOCK))))
        dxo_leave_unchecked(call, depends_on_processor);
    dxo_fused_convolution(call);
}

/* It pads the channels to whole blocks, so only the run tells how many there are. */
void dxo_reorder_input(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 4);
    dx_expr block = dxo_number(call, LARGE_BLOCK);

    if (dxo_int(call, "channels_last", 0))
        x = with_channels_first(call, 0)->sizes;
    dxo_divide_exactly(call, x.at[1], dxo_number(call, 4));
    if (!fills_any_block(call, x.at[1]))
        x = dxo_replace(
            call, x, 1,
            dxo_data_size(call, 0, dxo_mul(call, dxo_ceildiv(call, x.at[1], block), block)));
    dxo_give(call, 0, x);
}

/* After the signature. */
void dxo_crop_and_resize(dxo_call *call)
{
    dxo_sizes_of_rank(call, 3, 1);
    dxo_roi_align(call);
}

/* After the signature. */
void dxo_image_scaler(dxo_call *call)
{
    const dxo_attribute *bias = dxo_optional_attribute(call, "bias");

    if (bias && bias->real_count > 0)
        dxo_same(call, dxo_sizes_of_rank(call, 0, 4).at[1],
                 dxo_number(call, (int64_t)bias->real_count));
}
