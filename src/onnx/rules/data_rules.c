/* Operators with a size that only the data settles. Each such size is bounded where it can be. */
#include "onnx/rules/rules.h"

/* How many of an input's elements are not zero; not known unless they are all known. */
static dx_expr count_not_zero(dxo_call *call, const dxo_value *x)
{
    dxo_list elements = dxo_elements(call, x);
    dx_expr zero = dxo_number(call, 0), count = zero;

    /* Before Range, exporters counted to n with NonZero of n ones. */
    if (!elements.at)
        return dxo_select(call, dxo_ne(call, dxo_uniform_element(call, x), zero),
                          x->has_rank ? dxo_product(call, x->sizes) : DXO_NOT_KNOWN, zero);
    for (size_t i = 0; i < elements.count; i++) {
        dx_expr is_set = dxo_convert(call, elements.at[i], x->type, DXO_BOOL);

        count = dxo_add(call, count, dxo_convert(call, is_set, DXO_BOOL, DXO_INT64));
    }
    return count;
}

/* A count makes no input a parameter: a run must be able to do without a mask's elements. */
static dx_expr known_or_data_size(dxo_call *call, dx_expr count, dx_expr most)
{
    bool is_known = dxo_is_surveying(call) ? dx_kind_of(call->cx, count) == DX_KIND_CONSTANT
                                           : dx_is_valid(count);

    return is_known ? count : dxo_data_size(call, 0, most);
}

void dxo_non_zero(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dx_expr count = count_not_zero(call, x);
    dx_expr rank = dx_rank(call->cx, x->shape), most = dx_numel(call->cx, x->shape);

    /* For a scalar the specification has no row, and ONNX Runtime has one. */
    if (x->sizes.count == 0)
        dxo_dispute(call);

    dxo_value *y = dxo_give(
        call, 0,
        DXO_LIST(dxo_max(call, rank, dxo_number(call, 1)), known_or_data_size(call, count, most)));
    if (x->sizes.count == 1 && dx_is_same(count, x->sizes.at[0]))
        y->profile = (dxo_profile){dxo_position(call), 1};
}

void dxo_non_max_suppression(dxo_call *call)
{
    dxo_list boxes = dxo_sizes_of_rank(call, 0, 3), scores = dxo_sizes_of_rank(call, 1, 3);
    dx_expr batch = dxo_same(call, boxes.at[0], scores.at[0]);
    dx_expr kept = dxo_same(call, boxes.at[1], scores.at[2]);
    const dxo_value *limit = dxo_optional_input(call, 2);
    dxo_list known = limit ? dxo_elements(call, limit) : dxo_filled(call, 1, dxo_number(call, 0));
    int64_t most;

    dxo_same(call, boxes.at[2], dxo_number(call, 4));
    if (known.count == 1 && dx_get_constant(call->cx, known.at[0], &most))
        kept = dxo_min(call, kept, dxo_number(call, most > 0 ? most : 0));

    dx_expr count = dxo_data_size(call, 0, dxo_product(call, DXO_LIST(batch, scores.at[1], kept)));
    dxo_give(call, 0, DXO_LIST(count, dxo_number(call, 3)));
}

/* The input's sizes and the axis that is picked along, which without `axis` is all of it, flat. */
static dxo_list sizes_along_axis(dxo_call *call, size_t *axis)
{
    const dxo_value *x = dxo_input(call, 0);

    *axis = 0;
    if (!dxo_optional_attribute(call, "axis"))
        return dxo_filled(call, 1, x->has_rank ? dxo_product(call, x->sizes) : DXO_NOT_KNOWN);
    *axis = dxo_axis(call, dxo_int(call, "axis", 0), dxo_sizes(call, 0).count);
    return x->sizes;
}

void dxo_compress(dxo_call *call)
{
    size_t axis;
    dxo_list x = sizes_along_axis(call, &axis);
    dx_expr flags = dxo_sizes_of_rank(call, 1, 1).at[0];
    dx_expr count = dxo_proves(call, dxo_le(call, flags, x.at[axis]))
                        ? count_not_zero(call, call->inputs[1])
                        : DXO_NOT_KNOWN;

    dxo_give(call, 0,
             dxo_replace(call, x, axis,
                         known_or_data_size(call, count, dxo_min(call, flags, x.at[axis]))));
}

void dxo_unique(dxo_call *call)
{
    size_t axis;
    dxo_list x = sizes_along_axis(call, &axis);
    dx_expr count = dxo_data_size(call, 0, x.at[axis]);

    dxo_give(call, 0, dxo_replace(call, x, axis, count));
    dxo_give(call, 1, DXO_LIST(count));
    dxo_give(call, 2, DXO_LIST(x.at[axis]));
    dxo_give(call, 3, DXO_LIST(count));
}

void dxo_image_decoder(dxo_call *call)
{
    dx_expr channels = dxo_number(call, dxo_text_is(call, "pixel_format", "Grayscale") ? 1 : 3);

    dxo_give(call, 0, DXO_LIST(DXO_NOT_KNOWN, DXO_NOT_KNOWN, channels));
}

/* [C] or [1, C], less the stop words. If no word is left, one empty string is. */
void dxo_string_normalizer(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 1);
    const dxo_attribute *stop_words = dxo_optional_attribute(call, "stopwords");
    dx_expr count = dxo_max(call, x.at[x.count - 1], dxo_number(call, 1));

    if (stop_words && stop_words->text_count > 0)
        count = dxo_data_size(call, 1, count);
    dxo_give(call, 0, dxo_replace(call, x, x.count - 1, count));
}

/* Its size is no data's: max(ngram_indexes) + 1. */
void dxo_tf_idf(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 1);
    const dxo_attribute *indexes = dxo_needed_attribute(call, "ngram_indexes");
    int64_t last = -1;

    for (size_t i = 0; i < indexes->integers.rank; i++)
        last = indexes->integers.dims[i] > last ? indexes->integers.dims[i] : last;
    dxo_give(call, 0, dxo_replace(call, x, x.count - 1, dxo_plus(call, dxo_number(call, last), 1)));
}
