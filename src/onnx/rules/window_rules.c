/* Convolutions and pools, on inputs of [N, C, spatial axes...]. */
#include "onnx/rules/rules.h"

/* The attributes that they share, with one element for each spatial axis. */
typedef struct sliding {
    dxo_list kernel, strides, dilations, before, after;
    bool is_same; /* SAME_UPPER or SAME_LOWER */
} sliding;

static void require_each_at_least(dxo_call *call, dxo_list list, int64_t least, const char *cause)
{
    for (size_t i = 0; i < list.count; i++)
        dxo_require(call, dxo_at_least(call, list.at[i], least), cause);
}

static sliding sliding_of(dxo_call *call, dxo_list kernel)
{
    size_t count = kernel.count;
    dxo_list pads = dxo_text_is(call, "auto_pad", "VALID")
                        ? dxo_filled(call, 2 * count, dxo_number(call, 0))
                        : dxo_ints(call, "pads", 2 * count, 0);
    sliding window = {.kernel = kernel,
                      .strides = dxo_ints(call, "strides", count, 1),
                      .dilations = dxo_ints(call, "dilations", count, 1),
                      .before = dxo_before(pads, count),
                      .after = dxo_from(pads, count),
                      .is_same = dxo_text_is(call, "auto_pad", "SAME_UPPER") ||
                                 dxo_text_is(call, "auto_pad", "SAME_LOWER")};

    require_each_at_least(call, window.strides, 1, "a stride is less than 1");
    require_each_at_least(call, window.dilations, 1, "a dilation is less than 1");
    return window;
}

/* dilation * (kernel - 1) + 1, less the padding. */
static dx_expr unpadded_reach(dxo_call *call, const sliding *window, size_t i)
{
    dx_expr gaps = dxo_mul(call, window->dilations.at[i], dxo_plus(call, window->kernel.at[i], -1));

    return dxo_sub(call, dxo_plus(call, gaps, 1),
                   dxo_add(call, window->before.at[i], window->after.at[i]));
}

dx_expr dxo_window(dxo_call *call, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr before,
                   dx_expr after, dx_expr dilation)
{
    dx_expr key = dx_list(call->cx, (dx_expr[]){kernel, stride, before, after, dilation}, 5);

    if (!dx_is_valid(key) || !dx_is_valid(size))
        return DXO_NOT_KNOWN;

    dx_expr *length = dxo_recall(call, DXO_WINDOW, size, key);
    if (!dx_is_valid(*length)) {
        dx_expr pad = dx_is_same(before, after) ? before : dxo_pack(call, DXO_LIST(before, after));

        *length = dxo_accept(
            call, dx_window(call->scope, size, kernel, stride, pad, dilation, dxo_origin(call)));
    }
    return *length;
}

static dx_expr convolved_length(dxo_call *call, const sliding *window, dx_expr size, size_t i)
{
    if (window->is_same) {
        dxo_require(call, dxo_at_least(call, size, 1), "a spatial axis is empty");
        return dxo_ceildiv(call, size, window->strides.at[i]);
    }
    return dxo_window(call, size, window->kernel.at[i], window->strides.at[i], window->before.at[i],
                      window->after.at[i], window->dilations.at[i]);
}

/* The weights of a convolution, whose rank the input has too, with kernel_shape if that is given.
 */
static dxo_list weight_sizes(dxo_call *call, size_t index)
{
    const dxo_attribute *kernel = dxo_optional_attribute(call, "kernel_shape");
    size_t ranked = dxo_input(call, index)->has_rank ? index : 0;
    size_t rank =
        kernel ? 2 + kernel->integers.rank : dxo_sizes_of_least_rank(call, ranked, 3).count;
    dxo_list weights = dxo_sizes_of_rank(call, index, rank);
    dx_expr *sizes = dxo_copy(call, weights);

    for (size_t i = 2; i < rank && kernel; i++)
        sizes[i] = dxo_same(call, sizes[i], dxo_number(call, kernel->integers.dims[i - 2]));
    return (dxo_list){sizes, rank};
}

static dx_expr group_count(dxo_call *call)
{
    return dxo_number(call, dxo_int(call, "group", 1));
}

static dxo_list give_convolution(dxo_call *call, size_t weights, size_t bias)
{
    dxo_list w = weight_sizes(call, weights), x = dxo_sizes_of_rank(call, 0, w.count);
    sliding window = sliding_of(call, dxo_from(w, 2));
    dx_expr *sizes = dxo_copy(call, x);

    dxo_same(call, x.at[1], dxo_mul(call, w.at[1], group_count(call)));
    dxo_divide_exactly(call, w.at[0], group_count(call));
    dxo_expect(call, bias, dxo_before(w, 1));
    sizes[1] = w.at[0];
    for (size_t i = 2; i < x.count; i++)
        sizes[i] = convolved_length(call, &window, x.at[i], i - 2);
    return dxo_give(call, 0, (dxo_list){sizes, x.count})->sizes;
}

void dxo_convolution(dxo_call *call)
{
    give_convolution(call, 1, 2);
}

void dxo_integer_convolution(dxo_call *call)
{
    give_convolution(call, 1, DXO_NO_INPUT);
}

void dxo_quantized_convolution(dxo_call *call)
{
    give_convolution(call, 3, 8);
}

void dxo_deformable_convolution(dxo_call *call)
{
    dxo_list y = give_convolution(call, 1, 3), kernel = dxo_from(weight_sizes(call, 1), 2);
    dx_expr taps = dxo_mul(call, dxo_number(call, dxo_int(call, "offset_group", 1)),
                           dxo_product(call, kernel));

    dxo_expect(
        call, 2,
        dxo_replace(call, y, 1, dxo_mul(call, taps, dxo_number(call, (int64_t)kernel.count))));
    dxo_expect(call, 4, dxo_replace(call, y, 1, taps));
}

/* stride * (size - 1) + dilation * (kernel - 1) + 1 - padding. */
static dx_expr transposed_length(dxo_call *call, const sliding *window, dx_expr size, size_t i)
{
    dx_expr spread = dxo_mul(call, window->strides.at[i], dxo_plus(call, size, -1));

    return dxo_add(call, spread, unpadded_reach(call, window, i));
}

void dxo_transposed_convolution(dxo_call *call)
{
    dxo_list w = weight_sizes(call, 1), x = dxo_sizes_of_rank(call, 0, w.count);
    sliding window = sliding_of(call, dxo_from(w, 2));
    dxo_list extra = dxo_ints(call, "output_padding", x.count - 2, 0);
    dxo_list given = dxo_integers_or_attribute(call, DXO_NO_INPUT, "output_shape");
    dx_expr *sizes = dxo_copy(call, x);

    /* ONNX Runtime also takes an output_shape that starts with N and C. */
    if (given.count > 0 && given.count != x.count && given.count != x.count - 2)
        dxo_refuse(call, "output_shape has %zu elements, and needs %zu", given.count, x.count - 2);
    dxo_same(call, x.at[1], w.at[0]);
    sizes[1] = dxo_mul(call, w.at[1], group_count(call));
    dxo_expect(call, 2, DXO_LIST(sizes[1]));
    for (size_t i = 2; i < x.count; i++) {
        if (given.count > 0)
            sizes[i] = given.at[given.count - (x.count - i)];
        else if (window.is_same)
            sizes[i] = dxo_mul(call, x.at[i], window.strides.at[i - 2]);
        else
            sizes[i] =
                dxo_add(call, transposed_length(call, &window, x.at[i], i - 2), extra.at[i - 2]);
        dxo_require(call, dxo_at_least(call, x.at[i], 1), "a spatial axis is empty");
        dxo_require(call, dxo_at_least(call, sizes[i], 1), "the padding leaves no output");
    }
    dxo_give(call, 0, (dxo_list){sizes, x.count});
}

void dxo_causal_convolution(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 3), w = dxo_sizes_of_rank(call, 1, 3);
    dx_expr channels = dxo_same(call, x.at[1], w.at[0]);
    dxo_list state = DXO_LIST(x.at[0], channels, dxo_plus(call, w.at[2], -1));

    dxo_same(call, w.at[1], dxo_number(call, 1));
    dxo_expect(call, 2, DXO_LIST(channels));
    dxo_expect(call, 3, state);
    dxo_give(call, 0, x);
    dxo_give(call, 1, state);
}

void dxo_require_poolable(dxo_call *call, dxo_list x)
{
    for (size_t i = 1; i < x.count; i++)
        dxo_require(call,
                    dxo_or(call, dxo_at_least(call, x.at[i], 1), dxo_equals(call, x.at[0], 0)),
                    "only the batch may be empty");
}

static dx_expr fitting_windows(dxo_call *call, const sliding *window, dx_expr size, size_t i)
{
    dx_expr slack = dxo_sub(call, size, unpadded_reach(call, window, i));

    return dxo_plus(call, dxo_floordiv(call, slack, window->strides.at[i]), 1);
}

/*
 * floor(slack / stride) + 1, where slack is the padded size less the window's reach. The
 * specification stops at a slack of 0. ONNX Runtime rounds a negative one toward zero, so a window
 * that is wider than its input gives one element, or none.
 */
static dx_expr pooled_length(dxo_call *call, const sliding *window, dx_expr size, size_t i)
{
    dx_expr stride = window->strides.at[i], one = dxo_number(call, 1);
    dx_expr slack = dxo_sub(call, size, unpadded_reach(call, window, i));
    dx_expr length = fitting_windows(call, window, size, i);

    if (dxo_proves(call, dxo_at_least(call, slack, 0)))
        return length;
    if (!dxo_proves(call, dxo_at_least(call, dxo_add(call, slack, stride), 1)))
        return dxo_add(call, dxo_truncdiv(call, slack, stride), one);
    /* f(max(a, b)) = max(f(a), f(b)), so that pools in a row give one maximum and not a nest. */
    if (dx_kind_of(call->cx, size) == DX_KIND_MAX)
        length = dxo_max(call, fitting_windows(call, window, dx_operand(call->cx, size, 0), i),
                         fitting_windows(call, window, dx_operand(call->cx, size, 1), i));
    return dxo_max(call, length, one);
}

/* ceil(slack / stride) + 1, without a last window that would start in the padding at the end. */
static dx_expr pooled_length_rounding_up(dxo_call *call, const sliding *window, dx_expr size,
                                         size_t i)
{
    dx_expr stride = window->strides.at[i], one = dxo_number(call, 1);
    dx_expr steps = dxo_ceildiv(call, dxo_sub(call, size, unpadded_reach(call, window, i)), stride);
    dx_expr starts_inside =
        dxo_lt(call, dxo_mul(call, steps, stride), dxo_add(call, size, window->before.at[i]));

    return dxo_select(call, dxo_simplify(call, starts_inside), dxo_add(call, steps, one), steps);
}

static dxo_list kernel_attribute(dxo_call *call)
{
    size_t count = dxo_needed_attribute(call, "kernel_shape")->integers.rank;
    dxo_list kernel = dxo_ints(call, "kernel_shape", count, 1);

    require_each_at_least(call, kernel, 1, "a kernel is less than 1");
    return kernel;
}

void dxo_pool(dxo_call *call)
{
    sliding window = sliding_of(call, kernel_attribute(call));
    dxo_list x = dxo_sizes_of_rank(call, 0, 2 + window.kernel.count);
    dx_expr *sizes = dxo_copy(call, x);

    require_each_at_least(call, dxo_from(x, 2), 1, "a spatial axis is empty");
    dxo_require_poolable(call, dxo_before(x, 2));
    for (size_t i = 2; i < x.count; i++)
        if (window.is_same)
            sizes[i] = dxo_ceildiv(call, x.at[i], window.strides.at[i - 2]);
        else if (dxo_int(call, "ceil_mode", 0))
            sizes[i] = pooled_length_rounding_up(call, &window, x.at[i], i - 2);
        else
            sizes[i] = pooled_length(call, &window, x.at[i], i - 2);
    dxo_give_like(call, 1, dxo_give(call, 0, (dxo_list){sizes, x.count}));
}

void dxo_unpool(dxo_call *call)
{
    sliding window = sliding_of(call, kernel_attribute(call));
    dxo_list x = dxo_sizes_of_rank(call, 0, 2 + window.kernel.count);
    dx_expr *sizes = dxo_copy(call, x);

    dxo_expect(call, 1, x);
    for (size_t i = 2; i < x.count; i++)
        sizes[i] = transposed_length(call, &window, x.at[i], i - 2);
    if (dxo_optional_input(call, 2)) {
        sizes = dxo_copy(call, dxo_counted_integers(call, 2, x.count));
        for (size_t i = 0; i < 2; i++)
            sizes[i] = dxo_same(call, sizes[i], x.at[i]);
    }
    dxo_give(call, 0, (dxo_list){sizes, x.count});
}

/* [N, C * block elements, blocks] to [N, C, image...]. */
void dxo_columns_to_image(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 3), image = dxo_integers(call, 1);
    sliding window = sliding_of(call, dxo_counted_integers(call, 2, image.count));
    dx_expr channels = dxo_divide_exactly(call, x.at[1], dxo_product(call, window.kernel));
    dx_expr blocks = dxo_number(call, 1);

    for (size_t i = 0; i < image.count; i++)
        blocks = dxo_mul(call, blocks, convolved_length(call, &window, image.at[i], i));
    dxo_same(call, x.at[2], blocks);
    dxo_give(call, 0, dxo_join(call, DXO_LIST(x.at[0], channels), image));
}
