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
        if (!dxo_is(call, list.at[i], least))
            dxo_require(call, dxo_at_least(call, list.at[i], least), cause);
}

static sliding sliding_of(dxo_call *call, dxo_list kernel)
{
    size_t count = kernel.count;
    bool is_automatic = dxo_optional_attribute(call, "auto_pad");
    bool is_same = is_automatic && (dxo_text_is(call, "auto_pad", "SAME_UPPER") ||
                                    dxo_text_is(call, "auto_pad", "SAME_LOWER"));
    dxo_list pads = is_same || (is_automatic && dxo_text_is(call, "auto_pad", "VALID"))
                        ? dxo_filled(call, 2 * count, dxo_number(call, 0))
                        : dxo_ints(call, "pads", 2 * count, 0);

    return (sliding){.kernel = kernel,
                     .strides = dxo_ints(call, "strides", count, 1),
                     .dilations = dxo_ints(call, "dilations", count, 1),
                     .before = dxo_before(pads, count),
                     .after = dxo_from(pads, count),
                     .is_same = is_same};
}

/* dilation * (kernel - 1) + 1, less the padding. */
static dx_expr unpadded_reach(dxo_call *call, const sliding *window, size_t i)
{
    dx_expr gaps = dxo_mul(call, window->dilations.at[i], dxo_plus(call, window->kernel.at[i], -1));

    return dxo_sub(call, dxo_plus(call, gaps, 1),
                   dxo_add(call, window->before.at[i], window->after.at[i]));
}

/* An axis's window, as the one argument of a remembered step. */
enum { KERNEL, STRIDE, DILATION, BEFORE, AFTER };

static dx_expr packed_window(dxo_call *call, const sliding *window, size_t i)
{
    return dxo_pack(call,
                    DXO_LIST(window->kernel.at[i], window->strides.at[i], window->dilations.at[i],
                             window->before.at[i], window->after.at[i]));
}

static dx_expr padding_of(dxo_call *call, dxo_list window)
{
    return dx_is_same(window.at[BEFORE], window.at[AFTER])
               ? window.at[BEFORE]
               : dxo_pack(call, dxo_from(window, BEFORE));
}

static dx_expr padded_windows(dxo_call *call, dx_expr size, dx_expr packed)
{
    dxo_list window = dxo_unpack(call, packed);

    return dx_window(call->scope, size, window.at[KERNEL], window.at[STRIDE],
                     padding_of(call, window), window.at[DILATION], dxo_origin(call));
}

static dx_expr same_windows(dxo_call *call, dx_expr size, dx_expr packed)
{
    dxo_list window = dxo_unpack(call, packed);

    return dx_window_same(call->scope, size, window.at[KERNEL], window.at[STRIDE],
                          window.at[DILATION], dxo_origin(call));
}

/* A window may start at `size - loss` places, and one in `stride` of them is used. */
typedef struct spacing {
    int64_t stride, loss;
} spacing;

/* Says whether the window is of valid constants. */
static bool get_spacing(dxo_call *call, dx_expr packed, spacing *found)
{
    int64_t window[AFTER + 1];

    for (size_t i = KERNEL; i <= AFTER; i++)
        if (!dx_get_constant(call->cx, dx_operand(call->cx, packed, i), &window[i]) ||
            window[i] < (i < BEFORE ? 1 : 0) || window[i] > INT32_MAX)
            return false;
    *found = (spacing){window[STRIDE],
                       window[DILATION] * (window[KERNEL] - 1) - window[BEFORE] - window[AFTER]};
    return true;
}

/* Most windows lose nothing, and follow another, which has left its result at least 1. They then
 * require nothing. */
static dx_expr window_count(dxo_call *call, dx_expr size, dx_expr packed)
{
    spacing windows;
    bool surely_fits = get_spacing(call, packed, &windows) && windows.loss == 0 &&
                       dxo_proves(call, dxo_at_least(call, size, 1));
    dx_expr count;

    if (surely_fits && windows.stride == 1)
        return size;
    if (surely_fits)
        count = dxo_simplify(call, dxo_ceildiv(call, size, dxo_number(call, windows.stride)));
    else
        count = dxo_accept(call, padded_windows(call, size, packed));
    dxo_note_proved(call, dxo_at_least(call, count, 1));
    return count;
}

static dx_expr convolved_length(dxo_call *call, const sliding *window, dx_expr size, size_t i)
{
    return dxo_derive(call, window->is_same ? same_windows : window_count, size,
                      packed_window(call, window, i));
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
    dx_expr *sizes = dxo_copy(call, x), groups = group_count(call);

    if (dxo_is(call, groups, 1)) {
        dxo_same(call, x.at[1], w.at[1]);
    } else {
        dxo_same(call, x.at[1], dxo_mul(call, w.at[1], groups));
        dxo_divide_exactly(call, w.at[0], groups);
    }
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
    dx_expr channels = give_convolution(call, 1, DXO_NO_INPUT).at[1];

    dxo_expect_one_or_each(call, 2, dxo_number(call, 1));
    dxo_expect_one_or_each(call, 3, channels);
}

void dxo_quantized_convolution(dxo_call *call)
{
    dx_expr channels = give_convolution(call, 3, 8).at[1];

    /* The input, the weights and the result each have a scale and a zero point. */
    for (size_t i = 0; i < 2; i++) {
        dxo_expect_one_or_each(call, 1 + i, dxo_number(call, 1));
        dxo_expect_one_or_each(call, 4 + i, channels);
        dxo_expect_one_or_each(call, 6 + i, dxo_number(call, 1));
    }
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

static dx_expr transposed_length(dxo_call *call, const sliding *window, dx_expr size, size_t i,
                                 dx_expr extra)
{
    dxo_list parts = dxo_unpack(call, packed_window(call, window, i));

    call->is_unchecked |= parts.count == 0 || !dx_is_valid(size);
    if (parts.count == 0 || !dx_is_valid(size))
        return DXO_NOT_KNOWN;
    /* ONNX Runtime takes an empty axis, if the result is not empty. */
    if (!dxo_proves(call, dxo_at_least(call, size, 1)) && dxo_is_lax(call)) {
        dx_expr steps = dxo_mul(call, dxo_plus(call, size, -1), parts.at[STRIDE]);
        dx_expr length =
            dxo_add(call, steps, dxo_add(call, unpadded_reach(call, window, i), extra));

        dxo_require(call, dxo_at_least(call, length, 1), "the result would be empty");
        return dxo_simplify(call, length);
    }
    return dxo_accept(call, dx_window_transposed(call->scope, size, parts.at[KERNEL],
                                                 parts.at[STRIDE], padding_of(call, parts), extra,
                                                 parts.at[DILATION], dxo_origin(call)));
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
    if (given.count > 0)
        window.before = window.after = dxo_filled(call, x.count - 2, dxo_number(call, 0));
    for (size_t i = 2; i < x.count; i++) {
        dx_expr stride = window.strides.at[i - 2],
                full = transposed_length(call, &window, x.at[i], i - 2, extra.at[i - 2]);

        sizes[i] = full;
        if (given.count > 0) {
            sizes[i] = given.at[given.count - (x.count - i)];
            dxo_require(call, dxo_at_least(call, sizes[i], 1), "output_shape is empty");
            dxo_require(call, dxo_lt(call, sizes[i], dxo_add(call, full, stride)),
                        "the input is too short for output_shape");
        } else if (window.is_same) {
            /* The specification's size * stride may need a negative padding, which ONNX Runtime
             * lacks. */
            sizes[i] = dxo_mul(call, x.at[i], stride);
            if (!dxo_proves(call, dxo_le(call, sizes[i], full))) {
                sizes[i] = dxo_min(call, sizes[i], full);
                dxo_dispute(call);
            }
        }
    }
    dxo_give(call, 0, (dxo_list){sizes, x.count});
}

void dxo_require_poolable(dxo_call *call, dxo_list x)
{
    for (size_t i = 1; i < x.count; i++) {
        dx_expr has_elements = dxo_at_least(call, x.at[i], 1);

        if (!dxo_proves(call, has_elements))
            dxo_require(call, dxo_or(call, has_elements, dxo_equals(call, x.at[0], 0)),
                        "only the batch may be empty");
    }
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

/* ceil(slack / stride) + 1, without a last window that would start in the padding at the end.
 * Before opset 22 the specification counts that one too. */
static dx_expr pooled_length_rounding_up(dxo_call *call, const sliding *window, dx_expr size,
                                         size_t i)
{
    dx_expr stride = window->strides.at[i], one = dxo_number(call, 1);
    dx_expr steps = dxo_ceildiv(call, dxo_sub(call, size, unpadded_reach(call, window, i)), stride);
    dx_expr starts_inside =
        dxo_lt(call, dxo_mul(call, steps, stride), dxo_add(call, size, window->before.at[i]));

    starts_inside = dxo_simplify(call, starts_inside);
    if (call->opset < 22 && !dxo_proves(call, starts_inside))
        dxo_dispute(call);
    return dxo_select(call, starts_inside, dxo_add(call, steps, one), steps);
}

static dxo_list kernel_attribute(dxo_call *call)
{
    size_t count = dxo_needed_attribute(call, "kernel_shape")->integers.rank;
    dxo_list kernel = dxo_ints(call, "kernel_shape", count, 1);

    require_each_at_least(call, kernel, 1, "a kernel is less than 1");
    return kernel;
}

/* ONNX Runtime pads for SAME as if there were no dilation, and so gives fewer elements. */
static dx_expr padded_for_same(dxo_call *call, const sliding *window, dx_expr size, size_t i)
{
    dx_expr stride = window->strides.at[i];

    if (!window->is_same || dxo_is(call, window->dilations.at[i], 1))
        return size;
    dxo_dispute(call);
    return dxo_add(call, dxo_mul(call, dxo_plus(call, dxo_ceildiv(call, size, stride), -1), stride),
                   window->kernel.at[i]);
}

/* ONNX Runtime takes an empty spatial axis in an empty batch. */
static bool pools_empty_axis(dxo_call *call, dxo_list x, size_t axis)
{
    return !dxo_proves(call, dxo_at_least(call, x.at[axis], 1)) &&
           !dxo_proves(call, dxo_at_least(call, x.at[0], 1)) && dxo_is_lax(call);
}

void dxo_pool(dxo_call *call)
{
    sliding window = sliding_of(call, kernel_attribute(call));
    dxo_list x = dxo_sizes_of_rank(call, 0, 2 + window.kernel.count);
    dx_expr *sizes = dxo_copy(call, x);

    require_each_at_least(call, window.strides, 1, "a stride is less than 1");
    require_each_at_least(call, window.dilations, 1, "a dilation is less than 1");
    for (size_t i = 2; i < x.count; i++)
        if (!pools_empty_axis(call, x, i))
            dxo_require(call, dxo_at_least(call, x.at[i], 1), "a spatial axis is empty");
    dxo_require_poolable(call, x);
    for (size_t i = 2; i < x.count; i++) {
        dx_expr size = padded_for_same(call, &window, x.at[i], i - 2);

        if (window.is_same && dxo_is(call, window.dilations.at[i - 2], 1))
            sizes[i] = pools_empty_axis(call, x, i)
                           ? dxo_ceildiv(call, size, window.strides.at[i - 2])
                           : convolved_length(call, &window, size, i - 2);
        else if (dxo_int(call, "ceil_mode", 0))
            sizes[i] = pooled_length_rounding_up(call, &window, size, i - 2);
        else
            sizes[i] = pooled_length(call, &window, size, i - 2);
    }
    dxo_give_like(call, 1, dxo_give(call, 0, (dxo_list){sizes, x.count}));
}

void dxo_unpool(dxo_call *call)
{
    sliding window = sliding_of(call, kernel_attribute(call));
    dxo_list x = dxo_sizes_of_rank(call, 0, 2 + window.kernel.count);
    dx_expr *sizes = dxo_copy(call, x);

    dxo_expect(call, 1, x);
    for (size_t i = 2; i < x.count; i++)
        sizes[i] = transposed_length(call, &window, x.at[i], i - 2, dxo_number(call, 0));
    if (dxo_optional_input(call, 2)) {
        dxo_list given = dxo_counted_integers(call, 2, x.count);

        dxo_require(
            call,
            dxo_le(call, dxo_product(call, (dxo_list){sizes, x.count}), dxo_product(call, given)),
            "output_shape is too small");
        for (size_t i = 0; i < x.count; i++)
            sizes[i] = i < 2 ? dxo_same(call, given.at[i], x.at[i]) : given.at[i];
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
