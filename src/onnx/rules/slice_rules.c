/* Operators that cut, join or pad along axes. */
#include "base/arithmetic.h"
#include "base/slicing.h"
#include "onnx/rules/rules.h"

static void read_whole_axes(dxo_reading *readings, size_t rank)
{
    for (size_t i = 0; i < rank; i++)
        readings[i] = (dxo_reading){i, 0, 1};
}

/* Python's slice, except that a backward one that starts before the axis takes its first element.
 */
static dx_expr sliced_size(dxo_call *call, dx_expr size, dx_expr bounds)
{
    dxo_list given = dxo_unpack(call, bounds);
    dx_expr start = given.at[0], step = given.at[2], zero = dxo_number(call, 0);

    if (!dxo_is(call, start, -1))
        start = dxo_select(call, dxo_lt(call, step, zero),
                           dxo_max(call, start, dxo_sub(call, zero, size)), start);
    return dx_operand(call->cx,
                      dx_slice(call->scope, dxo_pack(call, DXO_LIST(size)), 0, start, given.at[1],
                               step, dxo_origin(call)),
                      0);
}

/* "To the end" is INT_MAX in either width. ONNX Runtime takes it so even when it goes backward. */
static dx_expr slice_length(dxo_call *call, dx_expr size, dx_expr start, dx_expr end, dx_expr step)
{
    if (dxo_is(call, end, INT32_MAX) || dxo_is(call, end, INT64_MAX)) {
        dx_expr is_forward = dxo_simplify(call, dxo_at_least(call, step, 0));

        if (dxo_is(call, start, 0) && dxo_is(call, step, 1))
            return size;
        if (!dxo_is(call, is_forward, true))
            dxo_dispute(call);
        end =
            dxo_select(call, is_forward, dxo_number(call, INT64_MAX), dxo_number(call, INT64_MIN));
    }

    dx_expr bounds = dxo_pack(call, DXO_LIST(start, end, step));
    return dx_is_valid(bounds) ? dxo_derive(call, sliced_size, size, bounds)
                               : dxo_data_size(call, 0, size);
}

/* The profile of a part that starts at a position, which may count from the end. */
static dxo_profile sliced_profile(dxo_call *call, dxo_profile whole, dx_expr size, dx_expr start,
                                  dx_expr step)
{
    if (!dx_is_valid(whole.element))
        return whole;

    dx_expr first = dxo_max(call, dxo_from_start(call, start, size), dxo_number(call, 0));
    if (!dxo_proves(call, dxo_at_least(call, step, 1)))
        first = dxo_min(call, first, dxo_plus(call, size, -1));
    whole.element = dxo_substitute(
        call, whole.element, dxo_position(call),
        dxo_add(call, dxo_simplify(call, first), dxo_mul(call, dxo_position(call), step)));
    return whole;
}

/* Whether it is known which elements a slice of a small axis takes. */
static bool read_slice(dxo_call *call, dxo_reading *reading, dx_expr size, dx_expr start,
                       dx_expr step)
{
    int64_t extent, first;

    if (!dx_get_constant(call->cx, size, &extent) || !dx_get_constant(call->cx, start, &first) ||
        !dx_get_constant(call->cx, step, &reading->step))
        return false;
    reading->start = dx_lesser(dx_clamp_slice_end(first, extent, false), extent - 1);
    return true;
}

void dxo_slice(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), starts = dxo_integers_or_attribute(call, 1, "starts");
    dxo_list ends = dxo_integers_or_attribute(call, 2, "ends");
    dxo_list named = dxo_integers_or_attribute(call, 3, "axes");
    size_t count = starts.count;
    dxo_list steps = dxo_optional_input(call, 4) ? dxo_counted_integers(call, 4, count)
                                                 : dxo_filled(call, count, dxo_number(call, 1));

    if (!starts.at || ends.count != count)
        dxo_refuse(call, "it needs as many ends as starts");

    const size_t *axes = dxo_axes(call, named, count, x.count);
    dx_expr *sizes = dxo_copy(call, x);
    dxo_reading readings[DX_MAX_RANK];
    bool is_read = true;

    read_whole_axes(readings, x.count);
    for (size_t i = 0; i < count; i++) {
        dx_expr size = x.at[axes[i]];

        sizes[axes[i]] = slice_length(call, size, starts.at[i], ends.at[i], steps.at[i]);
        is_read = is_read && read_slice(call, &readings[axes[i]], size, starts.at[i], steps.at[i]);
    }

    dxo_value *y = dxo_give(call, 0, (dxo_list){sizes, x.count});
    const dxo_value *whole = call->inputs[0];

    if (is_read)
        y->elements = dxo_read_through(call, y, whole, readings);
    if (y->elements || !dxo_integer_bits(y->type))
        return;
    if (dx_is_same(y->shape, whole->shape) || dx_is_valid(dxo_uniform_element(call, whole)))
        y->extremes = dxo_extremes_of(call, whole);
    if (!dx_is_valid(dxo_uniform_element(call, y)))
        y->profile = dxo_profile_of(call, whole);
    for (size_t i = 0; i < count; i++)
        if (axes[i] == y->profile.axis)
            y->profile = sliced_profile(call, y->profile, x.at[axes[i]], starts.at[i], steps.at[i]);
}

dxo_value *dxo_part_of(dxo_call *call, const dxo_value *whole, size_t axis, dx_expr start,
                       dx_expr length)
{
    dxo_value *part = dxo_tensor(call, whole->type, dxo_replace(call, whole->sizes, axis, length));
    dxo_reading readings[DX_MAX_RANK];

    read_whole_axes(readings, whole->sizes.count);
    if (dx_get_constant(call->cx, start, &readings[axis].start))
        part->elements = dxo_read_through(call, part, whole, readings);
    part->profile = whole->profile;
    if (whole->profile.axis == axis)
        part->profile =
            sliced_profile(call, whole->profile, whole->sizes.at[axis], start, dxo_number(call, 1));
    return part;
}

/* With num_outputs, the last part may be smaller. Before that attribute, all were equal. */
static dxo_list even_parts(dxo_call *call, dx_expr size, size_t count)
{
    dx_expr parts = dxo_number(call, (int64_t)count);

    if (!dxo_optional_attribute(call, "num_outputs"))
        return dxo_filled(call, count, dxo_divide_exactly(call, size, parts));

    dx_expr chunk =
        dxo_ceildiv(call, size, dxo_same(call, parts, dxo_needed_int(call, "num_outputs")));
    dx_expr last = dxo_sub(call, size, dxo_mul(call, chunk, dxo_plus(call, parts, -1)));
    return dxo_replace(call, dxo_filled(call, count, chunk), count - 1, last);
}

void dxo_split(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), lengths = dxo_integers_or_attribute(call, 1, "split");
    size_t axis = dxo_axis(call, dxo_int(call, "axis", 0), x.count), count = call->output_count;
    dx_expr start = dxo_number(call, 0);
    bool is_even = lengths.count == 0;

    if (count == 0 || (!is_even && lengths.count != count))
        dxo_refuse(call, "it has %zu sizes for %zu outputs", lengths.count, count);
    if (is_even)
        lengths = even_parts(call, x.at[axis], count);
    for (size_t i = 0; i < count; i++) {
        dxo_value *part = dxo_part_of(call, call->inputs[0], axis, start, lengths.at[i]);

        dxo_set_output(call, i, part);
        start = dxo_add(call, start, part->sizes.at[axis]);
    }
    if (!is_even)
        dxo_same(call, start, x.at[axis]);
}

/* `part` is the axis of what is joined, as dx_dim gives it, which holds that whole shape. */
static dx_expr joined_shape(dxo_call *call, dx_expr shape, dx_expr part)
{
    dx_expr other = dx_operand(call->cx, part, 0);
    int64_t axis = 0;

    dx_get_constant(call->cx, dx_operand(call->cx, part, 1), &axis);

    dxo_list joined = dxo_unpack(
        call, dx_concat(call->scope, axis, (dx_expr[]){shape, other}, 2, dxo_origin(call)));
    dx_expr *sizes = dxo_copy(call, joined);

    for (size_t i = 0; i < joined.count; i++)
        if (i != (size_t)axis)
            sizes[i] = dxo_plainer(call, sizes[i], dx_operand(call->cx, other, i));
    return dxo_pack(call, (dxo_list){sizes, joined.count});
}

static const dx_expr *joined_elements(dxo_call *call, const dxo_value *whole,
                                      const dxo_value *const *parts, size_t part_count, size_t axis)
{
    size_t count, offset = 0;

    if (!dxo_is_small(call, whole, &count) || count == 0)
        return NULL;

    size_t stride = dxo_stride(call, whole, axis), row = dxo_extent(call, whole, axis) * stride;
    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);

    for (size_t k = 0; k < part_count; k++) {
        dxo_list known = dxo_elements(call, parts[k]);
        size_t part_size;

        if (!dxo_is_small(call, parts[k], &part_size) || parts[k]->type != whole->type)
            return NULL;

        size_t width = part_size / (count / row);
        for (size_t i = 0; i < known.count; i++)
            elements[i / width * row + offset + i % width] = known.at[i];
        offset += width;
    }
    return elements;
}

static bool has_no_elements(dxo_call *call, const dxo_value *value)
{
    for (size_t i = 0; i < value->sizes.count; i++)
        if (dxo_is(call, value->sizes.at[i], 0))
            return true;
    return false;
}

/* Whether two tensors of one rank have different constants on an axis other than `along`. */
static bool plainly_differ(dxo_call *call, dxo_list a, dxo_list b, size_t along)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (i != along && !dx_is_same(a.at[i], b.at[i]) &&
            dxo_is(call, dxo_eq(call, a.at[i], b.at[i]), false))
            return true;
    return false;
}

/* Whether the parts are proved to have the size of `first` on an axis. */
static bool share_axis(dxo_call *call, const dxo_value *const *parts, size_t count, dxo_list first,
                       size_t axis)
{
    for (size_t k = 0; k < count; k++)
        if (parts[k]->sizes.count == first.count &&
            !dx_is_same(first.at[axis], parts[k]->sizes.at[axis]) &&
            !dxo_proves(call, dxo_eq(call, first.at[axis], parts[k]->sizes.at[axis])))
            return false;
    return true;
}

/* The joined sizes, where the parts might differ on another axis while one has nothing on this.
 * That axis is then not known: a choice for it would nest deeper with each layer of a model.
 * `at` is NULL for any other parts. */
static dxo_list sizes_if_one_is_empty(dxo_call *call, const dxo_value *const *parts, size_t count,
                                      dxo_list first, size_t along)
{
    dxo_list sizes = first;
    dx_expr total = dxo_number(call, 0);
    bool is_open = false, may_be_empty = false;

    for (size_t k = 0; k < count; k++)
        is_open |= parts[k]->sizes.count == first.count &&
                   dx_kind_of(call->cx, parts[k]->sizes.at[along]) != DX_KIND_CONSTANT;
    for (size_t i = 0; i < first.count && is_open; i++)
        if (i != along && !share_axis(call, parts, count, first, i))
            sizes = dxo_replace(call, sizes, i, DXO_NOT_KNOWN);
    for (size_t k = 0; k < count && sizes.at != first.at; k++) {
        if (parts[k]->sizes.count != first.count)
            continue;

        dx_expr length = parts[k]->sizes.at[along];
        total = dxo_add(call, total, length);
        may_be_empty |=
            !dxo_is(call, length, 0) && !dxo_proves(call, dxo_at_least(call, length, 1));
    }
    return may_be_empty ? dxo_replace(call, sizes, along, total) : (dxo_list){0};
}

/*
 * ONNX Runtime passes over an input with nothing on the axis, whatever its other sizes. That is
 * asked of an open size only if the parts plainly differ, or every join would be a choice.
 */
static bool is_passed_over(dxo_call *call, const dxo_value *part, size_t rank, size_t along,
                           bool parts_differ)
{
    if (part->sizes.count != rank)
        return !part->has_rank || has_no_elements(call, part);
    return parts_differ ? dxo_decide(call, dxo_equals(call, part->sizes.at[along], 0))
                        : dxo_is(call, part->sizes.at[along], 0);
}

/* If no input has elements, the first gives the other sizes even though it was passed over. */
static dx_expr as_first_if_empty(dxo_call *call, dx_expr shape, dxo_list first, size_t along)
{
    dxo_list joined = dxo_unpack(call, shape);
    dx_expr *sizes = dxo_copy(call, joined);

    for (size_t i = 0; i < joined.count && first.count == joined.count; i++)
        if (i != along)
            sizes[i] = dxo_select(call, dxo_is_empty(call, joined), first.at[i], sizes[i]);
    return dxo_tensor(call, 0, (dxo_list){sizes, joined.count})->shape;
}

/* The joined sizes of parts that plainly agree, and are constants along the axis, as most are.
 * `at` is NULL for any others. */
static dxo_list plainly_joined(dxo_call *call, const dxo_value *const *parts, size_t count,
                               size_t along)
{
    dxo_list first = parts[0]->sizes;
    int64_t total = 0, length;

    for (size_t k = 0; k < count; k++) {
        dxo_list sizes = parts[k]->sizes;

        if (sizes.count != first.count || along >= sizes.count ||
            !dx_get_constant(call->cx, sizes.at[along], &length) ||
            !dx_checked_add(total, length, &total))
            return (dxo_list){0};
        for (size_t i = 0; i < sizes.count; i++)
            if (i != along && !dx_is_same(sizes.at[i], first.at[i]))
                return (dxo_list){0};
    }
    return dxo_replace(call, first, along, dxo_number(call, total));
}

/*
 * ONNX Runtime does not compare a part that has no elements, and gives the other sizes of the first
 * that has some, or else of the first. The result is not known if the parts must be compared: if
 * both have elements, or if they surely differ, which it does not load once it sees that.
 */
static dx_expr joined_even_if_empty(dxo_call *call, dxo_list a, dxo_list b, size_t along)
{
    dxo_list common = a;

    for (size_t i = 0; i < a.count; i++) {
        if (i == along || dx_is_same(a.at[i], b.at[i]))
            continue;

        dx_expr are_equal = dxo_simplify(call, dxo_eq(call, a.at[i], b.at[i]));
        if (dxo_is(call, are_equal, false)) {
            dxo_dispute(call);
            return DXO_NOT_KNOWN;
        }
        if (!dxo_is(call, are_equal, true))
            common = dxo_replace(call, common, i, DXO_NOT_KNOWN);
    }
    if (common.at == a.at)
        return DXO_NOT_KNOWN;

    dx_expr has_first = dxo_not(call, dxo_is_empty(call, a)), lacks_second = dxo_is_empty(call, b);
    if (dxo_proves(call, dxo_and(call, has_first, dxo_not(call, lacks_second))))
        return DXO_NOT_KNOWN;
    dxo_waive_requirement(call);

    dxo_list sizes = dxo_proves(call, dxo_or(call, has_first, lacks_second)) ? a : common;
    dx_expr length = dxo_add(call, a.at[along], b.at[along]);
    return dxo_tensor(call, 0, dxo_replace(call, sizes, along, length))->shape;
}

/* An edit must not rely on sizes that ONNX Runtime does not compare. */
static dx_expr joined_pair(dxo_call *call, dx_expr shape, const dxo_value *part, size_t along)
{
    dxo_list sizes = call->reasoning->is_for_editing ? dxo_unpack(call, shape) : DXO_SCALAR;
    dx_expr joined = sizes.count == part->sizes.count
                         ? joined_even_if_empty(call, sizes, part->sizes, along)
                         : DXO_NOT_KNOWN;

    if (dx_is_valid(joined))
        return joined;
    return dxo_derive(call, joined_shape, shape, dx_dim(call->cx, part->shape, (int64_t)along));
}

/* The shape of parts of which `first` has a rank. */
static dx_expr joined_in_general(dxo_call *call, const dxo_value *const *parts, size_t count,
                                 const dxo_value *first, size_t along)
{
    dx_expr shape = DXO_NOT_KNOWN;
    bool parts_differ = false, lacks_first = false;

    for (size_t i = 0; i < count; i++)
        parts_differ |= plainly_differ(call, first->sizes, parts[i]->sizes, along);
    if (parts_differ)
        dxo_dispute(call);

    dxo_list lax = sizes_if_one_is_empty(call, parts, count, first->sizes, along);
    if (!parts_differ && lax.at && dxo_is_lax(call))
        return dxo_tensor(call, 0, lax)->shape;
    for (size_t i = 0; i < count; i++) {
        if (is_passed_over(call, parts[i], first->sizes.count, along, parts_differ)) {
            lacks_first |= i == 0;
            continue;
        }
        shape = dx_is_valid(shape) ? joined_pair(call, shape, parts[i], along) : parts[i]->shape;
    }
    if (lacks_first)
        shape = as_first_if_empty(call, dx_is_valid(shape) ? shape : first->shape, parts[0]->sizes,
                                  along);
    return shape;
}

dxo_value *dxo_concatenate(dxo_call *call, const dxo_value *const *parts, size_t count,
                           int64_t axis)
{
    const dxo_value *first = NULL;
    dx_expr *shapes = dxo_allocate(call->arena, count * sizeof *shapes);
    bool is_complete = true, has_shapes = true;

    for (size_t i = 0; i < count; i++) {
        if (parts[i]->has_rank && (!first || has_no_elements(call, first)))
            first = parts[i];
        shapes[i] = parts[i]->shape;
        is_complete &= parts[i]->has_rank;
        has_shapes &= dx_is_valid(shapes[i]);
    }
    if (!is_complete && has_shapes)
        return dxo_give_shape(
            call, 0,
            dxo_accept(call, dx_concat(call->scope, axis, shapes, count, dxo_origin(call))));
    if (!first)
        dxo_give_up(call);
    call->is_unchecked |= !is_complete;

    size_t along = dxo_axis(call, axis, first->sizes.count);
    dxo_list plain = plainly_joined(call, parts, count, along);
    dx_expr shape =
        plain.at ? dxo_pack(call, plain) : joined_in_general(call, parts, count, first, along);

    if (!is_complete)
        return dxo_give(call, 0, dxo_replace(call, dxo_unpack(call, shape), along, DXO_NOT_KNOWN));

    dxo_value *whole = dxo_give_shape(call, 0, shape);
    whole->elements = joined_elements(call, whole, parts, count, along);
    return whole;
}

void dxo_concat(dxo_call *call)
{
    int64_t axis = dxo_needed_attribute(call, "axis")->integer;
    bool are_columns = dxo_integer_bits(dxo_input(call, 0)->type);

    for (size_t i = 0; i < call->input_count; i++) {
        const dxo_value *part = dxo_input(call, i);

        are_columns &=
            part->sizes.count > 0 && dxo_is(call, part->sizes.at[part->sizes.count - 1], 1);
    }

    dxo_value *y = dxo_concatenate(call, call->inputs, call->input_count, axis);
    if (are_columns && dxo_axis(call, axis, y->sizes.count) == y->sizes.count - 1 &&
        dxo_is(call, y->sizes.at[y->sizes.count - 1], (int64_t)call->input_count))
        y->columns = call->inputs;
}

/* Padding that copies needs something to copy, after any cropping. As in ONNX Runtime and PyTorch,
 * a reflection is narrower than its axis. */
static dx_expr has_source_of_padding(dxo_call *call, dx_expr size, dx_expr before, dx_expr after)
{
    dx_expr zero = dxo_number(call, 0), widest = dxo_max(call, before, after);
    dx_expr kept =
        dxo_add(call, size, dxo_add(call, dxo_min(call, before, zero), dxo_min(call, after, zero)));
    dx_expr fits = dxo_text_is(call, "mode", "reflect") ? dxo_lt(call, widest, kept)
                                                        : dxo_at_least(call, kept, 1);

    return dxo_or(call, dxo_le(call, widest, zero), fits);
}

/* ONNX Runtime copies nothing of an empty tensor, and asks only that an empty axis stay so. For a
 * program to allow for a batch that only may be empty would weaken every rule. */
static void require_source_of_padding(dxo_call *call, dxo_list x, size_t axis, dx_expr before,
                                      dx_expr after)
{
    dx_expr size = x.at[axis], fits = has_source_of_padding(call, size, before, after);
    dx_expr is_empty = dxo_is_empty(call, x),
            padded = dxo_add(call, size, dxo_add(call, before, after));
    dx_expr fits_if_empty = dxo_or(call, dxo_at_least(call, size, 1), dxo_equals(call, padded, 0));
    bool spares_empty = !dxo_text_is(call, "mode", "wrap");

    if (spares_empty && dxo_proves(call, is_empty)) {
        dxo_require(call, fits_if_empty, "an empty axis cannot be padded in this mode");
        return;
    }
    if (spares_empty && !dxo_proves(call, fits) && dxo_is_lax(call))
        fits = dxo_or(call, fits, dxo_and(call, is_empty, fits_if_empty));
    dxo_require(call, fits, "an axis is too short for this mode of padding");
}

static const dx_expr *padded_vector(dxo_call *call, const dxo_value *y, dx_expr before)
{
    const dxo_value *filler = dxo_optional_input(call, 2);
    dxo_list elements = dxo_elements(call, call->inputs[0]);
    dxo_list fill = filler ? dxo_elements(call, filler) : dxo_filled(call, 1, dxo_number(call, 0));
    int64_t offset;
    size_t count;

    if (!elements.at || fill.count != 1 || !dxo_is_small(call, y, &count) ||
        !dx_get_constant(call->cx, before, &offset) || (filler && filler->type != y->type))
        return NULL;

    dx_expr *results = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t place = i - (uint64_t)offset;

        results[i] = place < elements.count ? elements.at[place] : fill.at[0];
    }
    return results;
}

void dxo_pad(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0);
    dxo_list named = dxo_optional_input(call, 3) ? dxo_integers(call, 3) : (dxo_list){0};
    size_t count = named.at ? named.count : x.count;
    const size_t *axes = dxo_axes(call, named, count, x.count);
    dxo_list pads = dxo_optional_attribute(call, "pads") ? dxo_ints(call, "pads", 2 * count, 0)
                                                         : dxo_counted_integers(call, 1, 2 * count);
    bool copies = dxo_optional_attribute(call, "mode") && !dxo_text_is(call, "mode", "constant");
    dx_expr *sizes = dxo_copy(call, x);

    for (size_t i = 0; i < count; i++) {
        dx_expr before = pads.at[i], after = pads.at[count + i];

        sizes[axes[i]] = dxo_add(call, x.at[axes[i]], dxo_add(call, before, after));
        if (copies)
            require_source_of_padding(call, x, axes[i], before, after);
    }

    dxo_value *y = dxo_give(call, 0, (dxo_list){sizes, x.count});
    if (x.count == 1 && count == 1 && !copies && dxo_integer_bits(y->type))
        y->elements = padded_vector(call, y, pads.at[0]);
}

void dxo_center_crop_pad(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), named = dxo_integers_or_attribute(call, DXO_NO_INPUT, "axes");
    size_t count = named.at ? named.count : x.count;
    const size_t *axes = dxo_axes(call, named, count, x.count);
    dxo_list target = dxo_counted_integers(call, 1, count);

    for (size_t i = 0; i < count; i++)
        x = dxo_replace(call, x, axes[i], target.at[i]);
    dxo_give(call, 0, x);
}
