/* The shape of NumPy's einsum. The pattern is read once, a term for each operand. */
#include "shape/broadcast.h"
#include "shape/pattern.h"

typedef struct einsum_term {
    char labels[DX_MAX_RANK];
    uint32_t count;
    uint32_t before_ellipsis; /* `count`, if there is none */
    bool has_ellipsis;
} einsum_term;

typedef struct einsum_label {
    dx_id size;    /* 0 until an operand has the label */
    dx_id operand; /* the one that gave that size */
    bool is_repeated;
} einsum_label;

typedef struct einsum_state {
    dx_operation *op;
    dx_pattern pattern;
    einsum_label labels['z' + 1];
    dx_id ellipsis; /* what the operands' ellipses broadcast to, or 0 if they have no axes */
} einsum_state;

static bool read_einsum_term(einsum_state *state, einsum_term *term)
{
    *term = (einsum_term){0};
    for (;;) {
        if (!term->has_ellipsis && dx_take_token(&state->pattern, "..."))
            term->has_ellipsis = true;

        char label = dx_take_letter(&state->pattern);
        if (!label)
            return !dx_failed(state->op->cx);
        if (term->count == DX_MAX_RANK)
            return DX_REFUSE(state->op, DX_ERROR_LIMIT,
                             "a term has more labels than DX_MAX_RANK (%d)", DX_MAX_RANK);
        term->labels[term->count++] = label;
        term->before_ellipsis += !term->has_ellipsis;
    }
}

/* From here on, messages name this operand, and the earlier one that it must fit, if any. */
static void blame_einsum_operands(einsum_state *state, dx_id earlier, dx_id operand)
{
    if (earlier)
        dx_set_subject(state->op, "cannot einsum {} with {}", earlier, operand);
    else
        dx_set_subject(state->op, "cannot einsum {}", operand, 0);
}

/* A label takes a diagonal within one operand, and broadcasts between operands. */
static void match_einsum_labels(einsum_state *state, const einsum_term *term, dx_id operand,
                                const dx_sizes *sizes)
{
    dx_operation *op = state->op;
    dx_id own_sizes[DX_COUNT(state->labels)] = {0};

    for (uint32_t i = 0; i < term->count; i++) {
        uint32_t axis = i < term->before_ellipsis ? i : sizes->rank - term->count + i;
        int32_t named = dx_axis_at(op->cx, sizes, axis);
        char letter = term->labels[i];
        einsum_label *label = &state->labels[(int)letter];
        dx_id size = sizes->at[axis], own = own_sizes[(int)letter];

        label->is_repeated = label->size != 0;
        own_sizes[(int)letter] = size;
        blame_einsum_operands(state, own ? 0 : label->operand, operand);
        if (own) {
            dx_demand(op, dx_fold_equal_sizes(op->cx, own, size), DX_ERROR_SHAPE, named, own, size,
                      "label %c has sizes {} and {}", letter);
            continue;
        }
        if (label->size)
            size = dx_broadcast_size(op, label->size, size, named, letter);
        if (size != label->size) {
            label->size = size;
            label->operand = operand;
        }
    }
}

static bool match_einsum_operand(einsum_state *state, const einsum_term *term, dx_id operand)
{
    dx_ends ends = {term->before_ellipsis, term->count - term->before_ellipsis};
    dx_sizes sizes;

    if (!dx_get_pattern_sizes(state->op, operand, ends, term->has_ellipsis, &sizes))
        return false;
    match_einsum_labels(state, term, operand, &sizes);
    if (sizes.rank > term->count) {
        dx_id own = dx_make_joined(state->op->cx, sizes.at + ends.head, sizes.rank - term->count);

        blame_einsum_operands(state, state->ellipsis, operand);
        state->ellipsis =
            state->ellipsis ? dx_broadcast_pair(state->op, state->ellipsis, own) : own;
    }
    return !dx_failed(state->op->cx);
}

/* With no arrow, the output is the ellipsis and then the labels used once, in ASCII order. */
static void imply_einsum_output(const einsum_state *state, einsum_term *term)
{
    *term = (einsum_term){.has_ellipsis = true};
    for (int letter = 'A'; letter <= 'z'; letter++)
        if (state->labels[letter].size && !state->labels[letter].is_repeated)
            term->labels[term->count++] = (char)letter;
}

static dx_id einsum_output_shape(einsum_state *state, const einsum_term *term)
{
    dx_operation *op = state->op;
    dx_sizes result = {0};

    if (!term->has_ellipsis && state->ellipsis)
        return DX_REFUSE(op, DX_ERROR_RANK, "the output needs a '...' for the unlabelled axes");
    for (uint32_t i = 0; i <= term->count; i++) {
        if (i == term->before_ellipsis && state->ellipsis)
            dx_append_size(op, &result, state->ellipsis);
        if (i == term->count)
            break;

        char letter = term->labels[i];
        if (!state->labels[(int)letter].size)
            return DX_REFUSE(op, DX_ERROR_NAME, "no operand has the output's label %c", letter);
        if (memchr(term->labels, letter, i))
            return DX_REFUSE(op, DX_ERROR_NAME, "the output repeats label %c", letter);
        dx_append_size(op, &result, state->labels[(int)letter].size);
    }
    return dx_make_shape(op, &result);
}

static dx_id einsum_shape(dx_operation *op, dx_text text, const dx_expr *shapes, size_t count)
{
    einsum_state state = {.op = op, .pattern = dx_open_pattern(op, text)};
    einsum_term term;
    bool has_more = true, has_arrow = false;

    for (size_t i = 0; i < count; i++) {
        dx_id operand = dx_shape_argument(op, shapes[i]);

        blame_einsum_operands(&state, 0, operand);
        if (!has_more)
            return DX_REFUSE(op, DX_ERROR_ARGUMENT, "there are more shapes than terms");
        if (!read_einsum_term(&state, &term))
            return 0;
        has_more = dx_take_token(&state.pattern, ",");
        has_arrow = !has_more && dx_take_token(&state.pattern, "->");
        if (!has_more && !has_arrow && !dx_pattern_has_ended(&state.pattern))
            return dx_expected_in_pattern(&state.pattern, "a letter, ',' or '->'");
        if (!match_einsum_operand(&state, &term, operand))
            return 0;
    }
    dx_set_subject(op, "cannot einsum", 0, 0);
    if (has_more)
        return DX_REFUSE(op, DX_ERROR_ARGUMENT, "there are more terms than shapes");
    if (!has_arrow)
        imply_einsum_output(&state, &term);
    else if (!read_einsum_term(&state, &term) || !dx_pattern_has_ended(&state.pattern))
        return dx_expected_in_pattern(&state.pattern, "a letter");
    return einsum_output_shape(&state, &term);
}

dx_expr dx_einsum(dx_scope *scope, dx_text pattern, const dx_expr *shapes, size_t count,
                  dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin) &&
                     dx_check_array_argument(&op, shapes, count, 1);

    return dx_end_operation(&op, has_begun ? einsum_shape(&op, pattern, shapes, count) : 0);
}
