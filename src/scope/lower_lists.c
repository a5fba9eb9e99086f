#include "scope/lower_lists.h"

#include "expr/fold.h"
#include "expr/print.h"
#include "scope/example.h"
#include "scope/runs.h"

/* Products, sums and extremes. */

/* A constant 0 goes first, so that no part of the product overflows, however it is evaluated. */
static dx_id multiply_factors(dx_context *cx, const dx_id *factors, uint32_t count)
{
    dx_id zero = 0;

    for (uint32_t i = 0; i < count; i++)
        if (dx_is_number(cx, factors[i], 0))
            zero = factors[i];
    dx_id product = zero;
    for (uint32_t i = 0; i < count; i++)
        if (!dx_is_number(cx, factors[i], 1) &&
            (!zero || dx_node_has(cx, factors[i], DX_HAS_PARTIAL)))
            product = product ? dx_make_binary(cx, DX_KIND_MUL, product, factors[i]) : factors[i];
    return product ? product : dx_make_constant(cx, 1);
}

static dx_id product_of_items(dx_context *cx, dx_items *items)
{
    for (uint32_t i = 0; i < items->count; i++)
        if (dx_has_list_type(cx, items->at[i]))
            items->at[i] = dx_product_of_run(cx, items->at[i]);
    return multiply_factors(cx, items->at, items->count);
}

static dx_id sum_of_items(dx_context *cx, const dx_items *items)
{
    dx_id sum = dx_make_constant(cx, 0);

    for (uint32_t i = 0; i < items->count; i++) {
        dx_id item = items->at[i];

        sum =
            dx_fold(cx, DX_KIND_ADD, sum,
                    dx_has_list_type(cx, item) ? dx_make_unary(cx, DX_KIND_LIST_SUM, item) : item);
    }
    return sum;
}

static dx_id length_of_items(dx_scope *scope, const dx_items *items)
{
    dx_context *cx = scope->cx;
    dx_id length = dx_make_constant(cx, 0);
    int64_t element_count = 0;

    for (uint32_t i = 0; i < items->count; i++) {
        if (dx_has_list_type(cx, items->at[i]))
            length = dx_fold(cx, DX_KIND_ADD, length, dx_length_of_run(scope, items->at[i]));
        else
            element_count++;
    }
    return dx_fold_with(cx, DX_KIND_ADD, length, element_count);
}

/* An empty run has no say, and an empty list gives 0. */
static dx_id extreme_of_items(dx_scope *scope, dx_kind kind, const dx_items *items)
{
    dx_context *cx = scope->cx;
    dx_kind of_two = kind == DX_KIND_LIST_MAX ? DX_KIND_MAX : DX_KIND_MIN;
    dx_id extreme = dx_make_constant(cx, 0), has_any = dx_make_boolean(cx, false);

    if (items->count == 1 && dx_has_list_type(cx, items->at[0]))
        return dx_make_unary(cx, kind, items->at[0]);
    for (uint32_t i = 0; i < items->count; i++) {
        dx_id own = items->at[i], is_there = dx_make_boolean(cx, true);

        if (dx_has_list_type(cx, own)) {
            is_there = dx_fold_with(cx, DX_KIND_GE, dx_length_of_run(scope, own), 1);
            own = dx_make_unary(cx, kind, own);
        }
        own = dx_fold_select(cx, has_any, dx_make_binary(cx, of_two, extreme, own), own);
        extreme = dx_fold_select(cx, is_there, own, extreme);
        has_any = dx_fold_logic(cx, DX_KIND_OR, has_any, is_there);
    }
    return extreme;
}

/* A reader of one lowered list, other than DIM. */
static dx_id read_list(dx_scope *scope, dx_kind kind, dx_id list)
{
    dx_context *cx = scope->cx;
    dx_cases cases;
    dx_items items;

    dx_read_cases(cx, list, &cases);
    for (uint32_t i = 0; i < cases.count && dx_read_items(cx, cases.at[i].value, &items); i++) {
        if (kind == DX_KIND_RANK)
            cases.at[i].value = length_of_items(scope, &items);
        else if (kind == DX_KIND_LIST_SUM)
            cases.at[i].value = sum_of_items(cx, &items);
        else if (kind == DX_KIND_NUMEL || kind == DX_KIND_LIST_PRODUCT)
            cases.at[i].value = product_of_items(cx, &items);
        else
            cases.at[i].value = extreme_of_items(scope, kind, &items);
    }
    return list ? dx_make_from_cases(cx, &cases) : 0;
}

/* Slices and elements. */

static dx_id slice_list(dx_scope *scope, dx_id list, dx_slicing slicing)
{
    dx_cases cases, sliced;

    dx_read_cases(scope->cx, list, &cases);
    sliced.count = 0;
    for (uint32_t i = 0; i < cases.count && !dx_failed(scope->cx); i++)
        dx_add_cases(scope->cx, &sliced, cases.at[i].condition,
                     dx_slice_plain_list(scope, cases.at[i].value, slicing));
    return dx_make_from_cases(scope->cx, &sliced);
}

static dx_slicing slicing_of_index(int64_t index)
{
    return (dx_slicing){index, index == -1 ? INT64_MAX : index + 1, 1};
}

/* S[k]  =  sum(S[k:k + 1])    where S has that element. Elsewhere it is 0. */
static dx_id element_of_list(dx_scope *scope, dx_id list, int64_t index)
{
    return read_list(scope, DX_KIND_LIST_SUM, slice_list(scope, list, slicing_of_index(index)));
}

/* A slice of an input is best read from its signature, unless that takes a choice by rank. */
static dx_id slice_written_list(dx_scope *scope, dx_id written, dx_id list, dx_slicing slicing)
{
    dx_context *cx = scope->cx;
    const dx_record *record = dx_find_record(scope, dx_mapped_shape(scope, written));
    dx_id input = record && record->signature ? record->node : 0;
    dx_id sliced = slice_list(scope, list, slicing);
    bool is_choice = dx_node_kind(cx, sliced) == DX_KIND_SELECT;
    dx_items items;

    for (uint32_t i = 0;
         input && !is_choice && dx_read_items(cx, sliced, &items) && i < items.count; i++)
        is_choice = dx_node_kind(cx, items.at[i]) == DX_KIND_SELECT;
    return input && is_choice ? dx_slice_plain_list(scope, input, slicing) : sliced;
}

static dx_id lower_dim(dx_scope *scope, dx_id dim, dx_id list)
{
    dx_context *cx = scope->cx;
    dx_id written = dx_node_operand(cx, dim, 0);
    int64_t axis = dx_node_value(cx, dx_node_operand(cx, dim, 1)), rank = dx_node_count(cx, list);

    if (dx_is_input_or_tensor(cx, list) && dx_is_input_or_tensor(cx, written))
        return dx_make_dim(cx, list, axis);
    if (!dx_is_list_node(cx, list))
        return read_list(scope, DX_KIND_LIST_SUM,
                         slice_written_list(scope, written, list, slicing_of_index(axis)));
    if (axis >= -rank && axis < rank)
        return dx_node_operand(cx, list, (uint32_t)(axis < 0 ? axis + rank : axis));
    return dx_fail(cx, DX_ERROR_AXIS, "`%s` has no axis %" PRId64 ": it has rank %" PRId64,
                   dx_brief(cx, written).text, axis, rank);
}

/* Pairs of lists. */

typedef dx_id plain_operation(dx_scope *scope, dx_id a, dx_id b);

static dx_id combine_cases(dx_scope *scope, dx_id a, dx_id b, plain_operation *operation)
{
    dx_context *cx = scope->cx;
    dx_cases left, right, both;

    dx_read_cases(cx, a, &left);
    dx_read_cases(cx, b, &right);
    both.count = 0;
    for (uint32_t i = 0; i < left.count; i++)
        for (uint32_t j = 0; j < right.count && !dx_failed(cx); j++)
            dx_add_cases(
                cx, &both,
                dx_fold_logic(cx, DX_KIND_AND, left.at[i].condition, right.at[j].condition),
                operation(scope, left.at[i].value, right.at[j].value));
    return dx_make_from_cases(cx, &both);
}

static dx_id join_plain_lists(dx_scope *scope, dx_id a, dx_id b)
{
    return dx_make_joined(scope->cx, (dx_id[]){a, b}, 2);
}

/* That the lengths are equal, and so are the first `head` elements and the last `tail`. */
static dx_id have_same_ends(dx_scope *scope, dx_id a, dx_id b, int64_t head, int64_t tail)
{
    dx_context *cx = scope->cx;
    dx_id length = read_list(scope, DX_KIND_RANK, a);
    dx_id all = dx_fold(cx, DX_KIND_EQ, length, read_list(scope, DX_KIND_RANK, b));

    for (int64_t i = 0; i < head + tail && !dx_is_boolean(cx, all, false); i++) {
        int64_t index = i < head ? i : i - head - tail;
        dx_id element = element_of_list(scope, a, index);

        all = dx_fold_logic(cx, DX_KIND_AND, all,
                            dx_fold(cx, DX_KIND_EQ, element, element_of_list(scope, b, index)));
    }
    return all;
}

/* Lists that one step can compare, or of which one has a known length. */
static dx_id compare_simple_lists(dx_scope *scope, dx_id a, dx_id b)
{
    dx_context *cx = scope->cx;

    if (a == b)
        return dx_make_boolean(cx, true);
    if (dx_is_list_node(cx, a) || dx_is_list_node(cx, b))
        return have_same_ends(scope, a, b, dx_node_count(cx, dx_is_list_node(cx, a) ? a : b), 0);
    if (!dx_is_run(cx, a) || !dx_is_run(cx, b))
        return dx_fail(cx, DX_ERROR_RANK,
                       "cannot compare `%s` with `%s`: each may hold one run of unknown axes",
                       dx_brief(cx, a).text, dx_brief(cx, b).text);
    /* One order, so that the algebra sees `x == y` in `y == x`. */
    bool is_in_order =
        dx_node_value(cx, dx_sliced_list(cx, a)) <= dx_node_value(cx, dx_sliced_list(cx, b));
    return dx_make_binary(cx, DX_KIND_LIST_EQ, is_in_order ? a : b, is_in_order ? b : a);
}

/* As many elements come off each end as either list has there, which leaves only runs. */
static dx_id compare_plain_lists(dx_scope *scope, dx_id a, dx_id b)
{
    dx_context *cx = scope->cx;
    dx_items left, right;

    if (!dx_read_items(cx, a, &left) || !dx_read_items(cx, b, &right))
        return 0;
    int64_t head =
        dx_greater(dx_count_leading_elements(cx, &left), dx_count_leading_elements(cx, &right));
    int64_t tail =
        dx_greater(dx_count_trailing_elements(cx, &left), dx_count_trailing_elements(cx, &right));
    if (head + tail == 0 || dx_is_list_node(cx, a) || dx_is_list_node(cx, b))
        return compare_simple_lists(scope, a, b);

    dx_slicing middle = {head, tail > 0 ? -tail : INT64_MAX, 1};
    dx_id ends = have_same_ends(scope, a, b, head, tail), inside = slice_list(scope, a, middle);
    return dx_fold_logic(
        cx, DX_KIND_AND, ends,
        combine_cases(scope, inside, slice_list(scope, b, middle), compare_simple_lists));
}

dx_id dx_compare_lists(dx_scope *scope, dx_id a, dx_id b)
{
    return combine_cases(scope, a, b, compare_plain_lists);
}

dx_id dx_run_of_signature(dx_context *cx, const dx_record *input)
{
    dx_items items;

    if (!input->signature || !dx_read_items(cx, input->signature, &items))
        return input->node;
    return items.at[dx_count_leading_elements(cx, &items)];
}

int32_t dx_axis_of_item(const dx_context *cx, const dx_items *signature, uint32_t item)
{
    return (int32_t)item -
           (item > dx_count_leading_elements(cx, signature) ? (int32_t)signature->count : 0);
}

bool dx_has_own_run(dx_context *cx, const dx_record *input)
{
    return input->signature && dx_sliced_list(cx, dx_run_of_signature(cx, input)) == input->node;
}

/* Errors of the elements that an operation drops. */

/* `sum + 0 * element` for each element of a list that may fail, and is not among those kept. */
static dx_id add_element_errors(dx_context *cx, dx_id sum, dx_id list, const dx_items *kept)
{
    dx_cases cases;
    dx_items items;

    if (!dx_node_has(cx, list, DX_HAS_PARTIAL))
        return sum;
    dx_id zero = dx_make_constant(cx, 0);
    dx_read_cases(cx, list, &cases);
    for (uint32_t i = 0; i < cases.count && dx_read_items(cx, cases.at[i].value, &items); i++) {
        cases.at[i].value = cases.count > 1 ? zero : sum;
        for (uint32_t j = 0; j < items.count; j++) {
            bool is_kept = false;

            for (uint32_t k = 0; k < kept->count; k++)
                is_kept |= kept->at[k] == items.at[j];
            if (!is_kept && dx_node_has(cx, items.at[j], DX_HAS_PARTIAL))
                cases.at[i].value =
                    dx_make_binary(cx, DX_KIND_ADD, cases.at[i].value,
                                   dx_make_binary(cx, DX_KIND_MUL, zero, items.at[j]));
        }
    }
    dx_id errors = dx_make_from_cases(cx, &cases);
    return cases.count > 1 ? dx_fold(cx, DX_KIND_ADD, sum, errors) : errors;
}

/* The same value, but with none where an element of a written list has none. An input's sizes have
 * values, since its signature is checked. */
static dx_id keep_element_errors(dx_context *cx, dx_id value, dx_id written, dx_id list)
{
    dx_items kept;

    if (dx_is_input_or_tensor(cx, written) || !dx_node_has(cx, list, DX_HAS_PARTIAL) ||
        !dx_read_items(cx, value, &kept))
        return value;
    if (dx_node_type(cx, value) == DX_TYPE_INTEGER)
        return add_element_errors(cx, value, list, &kept);

    dx_id errors = add_element_errors(cx, dx_make_constant(cx, 0), list, &kept);
    dx_id has_value = dx_fold_with(cx, DX_KIND_EQ, errors, 0);
    if (dx_has_list_type(cx, value))
        return dx_choose_list(cx, has_value, value, value);
    return dx_is_boolean(cx, has_value, true) ? value : dx_make_select(cx, has_value, value, value);
}

/* A condition of constants picks its branch now, so that the list's length is known. */
static dx_id lower_choice(dx_scope *scope, const dx_id *operands)
{
    dx_id condition = operands[0];

    if (!dx_node_has(scope->cx, condition, DX_HAS_VARIABLE)) {
        dx_id outcome = dx_example_outcome(scope, condition);

        if (dx_outcome_status(scope, outcome) == DX_OK)
            condition = outcome;
    }
    return dx_choose_list(scope->cx, condition, operands[1], operands[2]);
}

static dx_id lower_rank(dx_scope *scope, dx_id written, dx_id list)
{
    const dx_record *record = dx_find_record(scope, dx_mapped_shape(scope, written));

    if (record && dx_has_own_run(scope->cx, record))
        return dx_make_unary(scope->cx, DX_KIND_RANK, record->node);
    return read_list(scope, DX_KIND_RANK, list);
}

dx_id dx_lower_on_lists(dx_scope *scope, dx_id written, const dx_id *operands)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, written);
    dx_id first = dx_node_operand(cx, written, 0), value;

    if (dx_is_input_or_tensor(cx, operands[0]) && (kind == DX_KIND_RANK || kind == DX_KIND_NUMEL))
        return dx_make_unary(cx, kind, operands[0]);
    switch (kind) {
    case DX_KIND_SELECT:
        return lower_choice(scope, operands);
    case DX_KIND_LIST_JOIN:
        return combine_cases(scope, operands[0], operands[1], join_plain_lists);
    case DX_KIND_LIST_SLICE:
        value = slice_written_list(scope, first, operands[0], dx_slicing_of(cx, written));
        break;
    case DX_KIND_LIST_EQ:
        value = dx_compare_lists(scope, operands[0], operands[1]);
        value = keep_element_errors(cx, value, dx_node_operand(cx, written, 1), operands[1]);
        break;
    case DX_KIND_DIM:
        value = lower_dim(scope, written, operands[0]);
        break;
    case DX_KIND_RANK:
        value = lower_rank(scope, first, operands[0]);
        break;
    default:
        return read_list(scope, kind, operands[0]);
    }
    return keep_element_errors(cx, value, first, operands[0]);
}
