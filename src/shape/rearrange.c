/* einops' operations: split the axes into names, then multiply the names out again. */
#include "base/utf8.h"
#include "shape/pattern.h"

enum { REARRANGE_NO_GROUP = -1 };

/* What sets one of einops' operations apart. */
typedef struct rearrange_rule {
    const char *name, *subject;
    bool may_drop, may_add; /* names that are on the left only, and on the right only */
} rearrange_rule;

typedef struct rearrange_name {
    dx_text text;   /* "..." for the ellipsis, and digits for an axis that has only a size */
    uint32_t group; /* the axis, or the bare ellipsis, that it is part of */
    dx_id size;     /* once it is known; a name on both sides has it on the left */
} rearrange_name;

/* One side of the arrow. A group is a name, a `1`, or what a pair of brackets holds. */
typedef struct rearrange_side {
    rearrange_name names[DX_MAX_RANK + 1];
    uint32_t name_count, group_count;
    int64_t bare_ellipsis; /* its group, or REARRANGE_NO_GROUP */
} rearrange_side;

static const dx_text rearrange_ellipsis = {"...", 3};

static rearrange_name *find_rearrange_name(rearrange_side *side, dx_text text)
{
    /* Each number is an axis of its own. */
    for (uint32_t i = 0; i < side->name_count && !dx_is_digit(text.data[0]); i++)
        if (dx_is_same_text(side->names[i].text, text))
            return &side->names[i];
    return NULL;
}

static bool refuse_rearrange_name(dx_operation *op, dx_text name, const char *fault)
{
    return DX_REFUSE(op, DX_ERROR_NAME, "%.*s %s", DX_SHOW(name), fault);
}

/* The positive number that a word is, or 0. */
static int64_t number_in_word(dx_text word)
{
    int64_t number = 0;

    for (size_t i = 0; i < word.length; i++)
        if (!dx_is_digit(word.data[i]) || !dx_checked_mul(number, 10, &number) ||
            !dx_checked_add(number, word.data[i] - '0', &number))
            return 0;
    return number;
}

/* Reads a name, an ellipsis or a number into the open group. */
static bool read_rearrange_name(dx_pattern *pattern, rearrange_side *side, const char *expected)
{
    dx_operation *op = pattern->op;
    dx_text text = dx_take_token(pattern, "...") ? rearrange_ellipsis : dx_take_word(pattern);

    if (text.length == 0)
        return dx_expected_in_pattern(pattern, expected);
    int64_t number = number_in_word(text);
    if (number == 1)
        return true;
    if (number == 0 &&
        (dx_is_digit(text.data[0]) || text.data[0] == '_' || text.data[text.length - 1] == '_'))
        return DX_REFUSE(op, DX_ERROR_SYNTAX,
                         "%.*s is neither a positive number nor a name, which starts with a "
                         "letter and does not end with '_'",
                         DX_SHOW(text));
    if (find_rearrange_name(side, text))
        return refuse_rearrange_name(op, text, "is repeated on one side");
    if (side->name_count == DX_COUNT(side->names))
        return DX_REFUSE(op, DX_ERROR_LIMIT, "a side has more names than DX_MAX_RANK (%d)",
                         DX_MAX_RANK);
    side->names[side->name_count++] =
        (rearrange_name){text, side->group_count, number ? dx_make_constant(op->cx, number) : 0};
    return true;
}

static bool read_rearrange_group(dx_pattern *pattern, rearrange_side *side, bool is_left)
{
    if (!dx_take_token(pattern, "(")) {
        bool had_ellipsis = find_rearrange_name(side, rearrange_ellipsis) != NULL;

        if (!read_rearrange_name(pattern, side, is_left ? "a name, '(' or '->'" : "a name or '('"))
            return false;
        if (!had_ellipsis && find_rearrange_name(side, rearrange_ellipsis))
            side->bare_ellipsis = side->group_count;
        return true;
    }
    while (!dx_take_token(pattern, ")"))
        if (!read_rearrange_name(pattern, side, "a name or ')'"))
            return false;
    return true;
}

/* Reads up to the arrow or the end. */
static bool read_rearrange_side(dx_pattern *pattern, rearrange_side *side, bool is_left)
{
    side->name_count = side->group_count = 0;
    side->bare_ellipsis = REARRANGE_NO_GROUP;
    for (; is_left ? !dx_take_token(pattern, "->") : !dx_pattern_has_ended(pattern);
         side->group_count++) {
        if (side->group_count > DX_MAX_RANK)
            return DX_REFUSE(pattern->op, DX_ERROR_LIMIT,
                             "a side has more axes than DX_MAX_RANK (%d)", DX_MAX_RANK);
        if (!read_rearrange_group(pattern, side, is_left))
            return false;
    }
    if (is_left && side->bare_ellipsis == REARRANGE_NO_GROUP &&
        find_rearrange_name(side, rearrange_ellipsis))
        return DX_REFUSE(pattern->op, DX_ERROR_SYNTAX, "'...' cannot be in brackets on the left");
    return true;
}

static bool check_names_are_in(dx_operation *op, const rearrange_side *side, rearrange_side *other)
{
    for (const rearrange_name *name = side->names; name < side->names + side->name_count; name++) {
        if (name->size)
            return DX_REFUSE(op, DX_ERROR_SYNTAX, "%.*s is neither 1 nor a name on both sides",
                             DX_SHOW(name->text));
        if (!find_rearrange_name(other, name->text))
            return refuse_rearrange_name(op, name->text, "is on one side only");
    }
    return true;
}

/* Where a name has its size. */
static rearrange_name *find_on_either_side(rearrange_side *left, rearrange_side *right,
                                           dx_text text)
{
    rearrange_name *name = find_rearrange_name(left, text);

    return name ? name : find_rearrange_name(right, text);
}

static bool give_named_size(dx_operation *op, rearrange_side *left, rearrange_side *right,
                            dx_named_size given)
{
    dx_id size = dx_integer_argument(op, given.size);
    dx_pattern spelling = {op, given.name};

    /* Only a word is safe to show in a message. */
    if (!given.name.data || given.name.length == 0 ||
        dx_take_word(&spelling).length != given.name.length)
        return DX_REFUSE(op, DX_ERROR_NAME, "a size is given for something that is not a name");

    rearrange_name *name = find_on_either_side(left, right, given.name);
    if (!name)
        return refuse_rearrange_name(op, given.name, "is given a size, but is not in the pattern");
    if (name->size)
        return refuse_rearrange_name(op, given.name, "is given two sizes");
    name->size = size;
    return dx_demand(op, dx_reaches(op, size, 0), DX_ERROR_SHAPE, DX_NO_AXIS, size, 0,
                     "%.*s has the negative size {}", DX_SHOW(given.name));
}

/* Shares the size of an axis among the names of its group, of which one may be unknown. */
static bool split_axis_into_names(dx_operation *op, rearrange_side *left, uint32_t group,
                                  int32_t axis, dx_id size)
{
    dx_context *cx = op->cx;
    rearrange_name *unknown = NULL;
    dx_id factors[DX_COUNT(left->names)];
    uint32_t count = 0;

    for (rearrange_name *name = left->names; name < left->names + left->name_count; name++) {
        if (name->group != group)
            continue;
        if (name->size)
            factors[count++] = name->size;
        else if (unknown)
            return DX_REFUSE(op, DX_ERROR_NAME, "%.*s or %.*s needs a size", DX_SHOW(unknown->text),
                             DX_SHOW(name->text));
        else
            unknown = name;
    }

    dx_id known = dx_finish_value(op, dx_fold_product(cx, factors, count));
    if (!unknown)
        return dx_demand(op, dx_fold_equal_sizes(cx, size, known), DX_ERROR_SHAPE, axis, size,
                         known, "axis %" PRId32 " has size {}, not {}", axis);
    for (uint32_t i = 0; i < count; i++)
        dx_demand(op, dx_reaches(op, factors[i], 1), DX_ERROR_SHAPE, axis, 0, 0,
                  "%.*s cannot be solved for beside a size of 0", DX_SHOW(unknown->text));
    dx_demand(op, dx_fold_divides(cx, known, size), DX_ERROR_SHAPE, axis, size, known,
              "axis %" PRId32 " has size {}, which does not divide by {}", axis);
    unknown->size = count ? dx_finish_value(op, dx_fold(cx, DX_KIND_FLOORDIV, size, known)) : size;
    return !dx_failed(cx);
}

/* Gives each name on the left its size, and `ellipsis` the sizes that are left over. */
static bool split_rearrange_source(dx_operation *op, rearrange_side *left, dx_id shape,
                                   dx_sizes *ellipsis)
{
    bool has_ellipsis = left->bare_ellipsis != REARRANGE_NO_GROUP;
    uint32_t named_axes = left->group_count - has_ellipsis, axis = 0;
    int64_t head = has_ellipsis ? left->bare_ellipsis : named_axes;
    dx_sizes sizes;

    ellipsis->rank = 0;
    if (!dx_get_pattern_sizes(op, shape, (dx_ends){head, named_axes - head}, has_ellipsis, &sizes))
        return false;
    for (uint32_t group = 0; group < left->group_count; group++) {
        if (group == left->bare_ellipsis) {
            while (ellipsis->rank < sizes.rank - named_axes)
                ellipsis->at[ellipsis->rank++] = sizes.at[axis++];
        } else {
            if (!split_axis_into_names(op, left, group, dx_axis_at(op->cx, &sizes, axis),
                                       sizes.at[axis]))
                return false;
            axis++;
        }
    }
    return true;
}

static dx_id merge_names_into_axis(dx_operation *op, rearrange_side *left,
                                   const rearrange_side *right, uint32_t group,
                                   const dx_sizes *ellipsis)
{
    dx_id factors[DX_COUNT(right->names) + DX_MAX_RANK];
    uint32_t count = 0;

    for (uint32_t i = 0; i < right->name_count; i++) {
        const rearrange_name *name = &right->names[i];

        if (name->group != group)
            continue;
        if (dx_is_same_text(name->text, rearrange_ellipsis)) {
            for (uint32_t j = 0; j < ellipsis->rank; j++)
                factors[count++] = dx_count_of_item(op, ellipsis->at[j]);
        } else {
            const rearrange_name *source = find_rearrange_name(left, name->text);

            factors[count] = source ? source->size : name->size;
            if (!factors[count++])
                return refuse_rearrange_name(op, name->text, "is new, and needs a size");
        }
    }
    return count == 1 ? factors[0] : dx_finish_value(op, dx_fold_product(op->cx, factors, count));
}

static bool read_rearrange_pattern(dx_pattern *pattern, const rearrange_rule *rule,
                                   rearrange_side *left, rearrange_side *right)
{
    dx_operation *op = pattern->op;

    if (!read_rearrange_side(pattern, left, true) || !read_rearrange_side(pattern, right, false) ||
        !(rule->may_drop || check_names_are_in(op, left, right)) ||
        !(rule->may_add || check_names_are_in(op, right, left)))
        return false;
    if (find_rearrange_name(right, rearrange_ellipsis) && left->bare_ellipsis == REARRANGE_NO_GROUP)
        return refuse_rearrange_name(op, rearrange_ellipsis, "is on one side only");
    return true;
}

static dx_id rearranged_shape(dx_operation *op, const rearrange_rule *rule, dx_expr shape,
                              dx_text text, const dx_named_size *given, size_t count)
{
    dx_id source = dx_shape_argument(op, shape);
    dx_pattern pattern = dx_open_pattern(op, text);
    rearrange_side left, right;
    dx_sizes ellipsis, result = {0};

    dx_set_subject(op, rule->subject, source, 0);
    if (!source || !read_rearrange_pattern(&pattern, rule, &left, &right))
        return 0;
    for (size_t i = 0; i < count; i++)
        if (!give_named_size(op, &left, &right, given[i]))
            return 0;
    if (!split_rearrange_source(op, &left, source, &ellipsis))
        return 0;
    for (uint32_t group = 0; group < right.group_count; group++) {
        if (group != right.bare_ellipsis)
            dx_append_size(op, &result, merge_names_into_axis(op, &left, &right, group, &ellipsis));
        for (uint32_t i = 0; group == right.bare_ellipsis && i < ellipsis.rank; i++)
            dx_append_size(op, &result, ellipsis.at[i]);
    }
    return dx_make_shape(op, &result);
}

static dx_expr apply_pattern(dx_scope *scope, const rearrange_rule *rule, dx_expr shape,
                             dx_text pattern, const dx_named_size *sizes, size_t count,
                             dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, rule->name, origin) &&
                     dx_check_array_argument(&op, sizes, count, 0);

    return dx_end_operation(
        &op, has_begun ? rearranged_shape(&op, rule, shape, pattern, sizes, count) : 0);
}

dx_expr dx_rearrange(dx_scope *scope, dx_expr shape, dx_text pattern, const dx_named_size *sizes,
                     size_t count, dx_text origin)
{
    rearrange_rule rule = {.name = __func__, .subject = "cannot rearrange {}"};

    return apply_pattern(scope, &rule, shape, pattern, sizes, count, origin);
}

dx_expr dx_repeat(dx_scope *scope, dx_expr shape, dx_text pattern, const dx_named_size *sizes,
                  size_t count, dx_text origin)
{
    rearrange_rule rule = {.name = __func__, .subject = "cannot repeat {}", .may_add = true};

    return apply_pattern(scope, &rule, shape, pattern, sizes, count, origin);
}

dx_expr dx_reduce_by_pattern(dx_scope *scope, dx_expr shape, dx_text pattern,
                             const dx_named_size *sizes, size_t count, dx_text origin)
{
    rearrange_rule rule = {.name = "dx_reduce", .subject = "cannot reduce {}", .may_drop = true};

    return apply_pattern(scope, &rule, shape, pattern, sizes, count, origin);
}
