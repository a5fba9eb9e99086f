#include "support/concrete.h"

#include <stdlib.h>

#include "base/error.h"
#include "support/suite.h"

enum { MOST_ARGUMENTS = 8, MOST_VALUES = DX_MAX_RANK + 1 };

typedef struct call {
    dx_text name;
    int64_t values[MOST_ARGUMENTS][MOST_VALUES];
    dx_dims lists[MOST_ARGUMENTS];
    int64_t numbers[MOST_ARGUMENTS]; /* a bare number, or the offset after a list */
    dx_writer answer;
    dx_error error;
} call;

static const char *read_value(const char *at, int64_t *value)
{
    char *end;

    if (*at == '?') {
        *value = DX_DYNAMIC;
        return at + 1;
    }
    *value = strtoll(at, &end, 10);
    ck_assert_msg(end != at, "no number at '%s'", at);
    return end;
}

static const char *read_argument(call *c, int index, const char *at)
{
    dx_dims *list = &c->lists[index];

    if (strncmp(at, "null", 4) == 0) {
        at += 4;
    } else if (*at == '[') {
        list->dims = c->values[index];
        for (at++; *at != ']'; at += strspn(at, ", ")) {
            ck_assert_uint_lt(list->rank, MOST_VALUES);
            at = read_value(at, &c->values[index][list->rank++]);
        }
        at++;
    }
    return *at == ',' || *at == ')' ? at : read_value(at, &c->numbers[index]);
}

static bool is(const call *c, const char *name)
{
    return dx_is_same_text(c->name, dx_string(name));
}

/* These take the status of the call that wrote what they point to. */

static dx_status show_number(call *c, dx_status status, const int64_t *number)
{
    if (status == DX_OK)
        dx_write_integer(&c->answer, *number);
    return status;
}

static dx_status show_axes(call *c, dx_status status, const size_t *axes, size_t count)
{
    for (size_t i = 0; status == DX_OK && i < count; i++)
        dx_write_format(&c->answer, i > 0 ? " %zu" : "%zu", axes[i]);
    return status;
}

static dx_status show_dims(call *c, dx_status status, const dx_dims_buffer *dims)
{
    if (status == DX_OK)
        dx_write_dims(&c->answer, dx_dims_borrow(dims));
    return status;
}

static dx_status show_layout(call *c, dx_status status, const dx_layout_buffer *layout)
{
    if (status != DX_OK)
        return status;
    dx_write_dims(&c->answer, dx_layout_borrow(layout).sizes);
    dx_write(&c->answer, ", ");
    dx_write_dims(&c->answer, dx_layout_borrow(layout).strides);
    if (layout->offset != 0)
        dx_write_format(&c->answer, "%+" PRId64, layout->offset);
    return DX_OK;
}

static dx_status show_truth(call *c, bool truth)
{
    dx_write(&c->answer, truth ? "true" : "false");
    return DX_OK;
}

static dx_status check_rule(call *c, dx_layout layout, dx_layout_rule rule)
{
    dx_status status = dx_layout_check(layout, rule, &c->error);
    return status == DX_OK ? show_truth(c, true) : status;
}

static dx_status walk(call *c, dx_layout layout)
{
    dx_layout_cursor cursor;
    dx_status status = dx_layout_begin(layout, &cursor, &c->error);

    for (int64_t position; dx_layout_next(&cursor, &position);)
        dx_write_format(&c->answer, c->answer.length ? " %" PRId64 : "%" PRId64, position);
    return status;
}

static dx_status bound(call *c, dx_layout layout)
{
    dx_dims_buffer ends = {.rank = 2};
    return show_dims(c, dx_layout_bounds(layout, &ends.dims[0], &ends.dims[1], &c->error), &ends);
}

static dx_status call_on_layout(call *c)
{
    static const char *const rules[] = {"no_rule",      "is_contiguous", "is_fortran_contiguous",
                                        "is_row_major", "is_pitched",    "is_mergeable"};
    dx_layout layout = {c->lists[0], c->lists[1], c->numbers[1]};
    dx_dims list = c->lists[2];
    const int64_t *n = &c->numbers[2];
    dx_error *error = &c->error;
    dx_layout_buffer view;
    dx_dims_buffer dims;
    int64_t number;

    for (int rule = 0; rule < COUNT(rules); rule++)
        if (is(c, rules[rule]))
            return check_rule(c, layout, (dx_layout_rule)rule);
    if (is(c, "copy"))
        return show_layout(c, dx_layout_copy(layout, &view, error), &view);
    if (is(c, "transpose"))
        return show_layout(c, dx_layout_transpose(layout, &view, error), &view);
    if (is(c, "swap_axes"))
        return show_layout(c, dx_layout_swap_axes(layout, n[0], n[1], &view, error), &view);
    if (is(c, "permute"))
        return show_layout(c, dx_layout_permute(layout, list, &view, error), &view);
    if (is(c, "broadcast_to"))
        return show_layout(c, dx_layout_broadcast(layout, list, &view, error), &view);
    if (is(c, "view"))
        return show_layout(c, dx_layout_view(layout, list, &view, error), &view);
    if (is(c, "merge"))
        return show_layout(c, dx_layout_merge(layout, &view, error), &view);
    if (is(c, "coalesce"))
        return show_layout(c, dx_layout_coalesce(layout, &view, error), &view);
    if (is(c, "at"))
        return show_layout(c, dx_layout_at(layout, n[0], n[1], &view, error), &view);
    if (is(c, "select"))
        return show_layout(c, dx_layout_select(layout, n[0], n[1], n[2], n[3], &view, error),
                           &view);
    if (is(c, "position"))
        return show_number(c, dx_layout_position(layout, list, &number, error), &number);
    if (is(c, "locate"))
        return show_dims(c, dx_layout_locate(layout, n[0], &dims, error), &dims);
    if (is(c, "bounds"))
        return bound(c, layout);
    ck_assert_msg(is(c, "walk"), "no such call: %s", c->name.data);
    return walk(c, layout);
}

static dx_status broadcast_all(call *c, int count)
{
    dx_dims_buffer all;
    dx_status status = dx_dims_broadcast(c->lists[0], c->lists[1], &all, &c->error);

    for (int i = 2; i < count && status == DX_OK; i++)
        status = dx_dims_broadcast(dx_dims_borrow(&all), c->lists[i], &all, &c->error);
    return show_dims(c, status, &all);
}

static dx_status call_on_shape(call *c, int count)
{
    dx_dims shape = c->lists[0], list = c->lists[1];
    int64_t n = c->numbers[1], number = 0;
    dx_error *error = &c->error;
    dx_dims_buffer dims = {.rank = (size_t)n};
    size_t axes[MOST_VALUES];

    if (is(c, "check"))
        return show_number(c, dx_dims_check(shape, error), &number);
    if (is(c, "is_dynamic"))
        return show_truth(c, dx_dims_is_dynamic(shape));
    if (is(c, "is_empty"))
        return show_truth(c, dx_dims_is_empty(shape));
    if (is(c, "count"))
        return show_number(c, dx_dims_count(shape, &number, error), &number);
    if (is(c, "bytes"))
        return show_number(c, dx_dims_bytes(shape, n, &number, error), &number);
    if (is(c, "read"))
        return show_dims(c, dx_dims_read(shape, dims.dims, dims.rank, error), &dims);
    if (is(c, "append"))
        return show_dims(c, dx_dims_append(shape, list, &dims, error), &dims);
    if (is(c, "axis"))
        return show_axes(c, dx_dims_resolve_axis(shape, n, axes, error), axes, 1);
    if (is(c, "insertion"))
        return show_axes(c, dx_dims_resolve_insertion(shape, n, axes, error), axes, 1);
    if (is(c, "axes"))
        return show_axes(c, dx_dims_resolve_axes(shape, list, axes, error), axes, list.rank);
    if (is(c, "broadcast"))
        return broadcast_all(c, count);
    if (is(c, "reshape"))
        return show_dims(c, dx_dims_reshape(shape, list, &dims, error), &dims);
    if (is(c, "strides"))
        return show_dims(c, dx_dims_row_major_strides(shape, &dims, error), &dims);
    if (is(c, "column_strides"))
        return show_dims(c, dx_dims_column_major_strides(shape, &dims, error), &dims);
    if (is(c, "index"))
        return show_number(c, dx_dims_index(shape, list, &number, error), &number);
    if (is(c, "coordinates"))
        return show_dims(c, dx_dims_coordinates(shape, n, &dims, error), &dims);
    return call_on_layout(c);
}

const char *concrete_call(const char *text)
{
    static char answer[4096];
    call c = {.name = {text, strcspn(text, "(")}, .answer = dx_writer_on(answer, sizeof answer)};
    int count = 0;

    for (text += c.name.length + 1; *text != ')'; text += strspn(text, ", ")) {
        ck_assert_int_lt(count, MOST_ARGUMENTS);
        text = read_argument(&c, count++, text);
    }
    dx_status status = call_on_shape(&c, count);
    return status == DX_OK ? answer : concrete_failure(status, &c.error);
}

const char *concrete_failure(dx_status status, const dx_error *error)
{
#define NAMED(name) [DX_ERROR_##name] = #name
    static const char *const names[] = {NAMED(SYNTAX),
                                        NAMED(NAME),
                                        NAMED(ARGUMENT),
                                        NAMED(OVERFLOW),
                                        NAMED(DOMAIN),
                                        NAMED(RANK),
                                        NAMED(AXIS),
                                        NAMED(SHAPE),
                                        NAMED(STRIDES),
                                        NAMED(LIMIT),
                                        NAMED(RANGE),
                                        NAMED(DYNAMIC),
                                        NAMED(UNSUPPORTED_RANK),
                                        NAMED(TYPE),
                                        NAMED(DIVISION_BY_ZERO),
                                        NAMED(REQUIREMENT)};
#undef NAMED
    static char text[DX_MAX_MESSAGE + 32];
    dx_writer writer = dx_writer_on(text, sizeof text);

    ck_assert_int_eq(error->code, status);
    ck_assert((int)status < COUNT(names) && names[status]);
    dx_write_format(&writer, "%s: %s", names[status], error->message);
    return text;
}
