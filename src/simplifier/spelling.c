#include "simplifier/spelling.h"

#define LARGEST_SIZE (UINT64_MAX / 4)

static inline dx_spelling *new_spelling(dx_workspace *workspace, dx_kind kind, dx_id node,
                                        uint64_t size, int64_t value)
{
    dx_spelling *spelling = DX_NEW(&workspace->arena, dx_spelling, 1);

    workspace->steps += 3;
    if (spelling)
        *spelling = (dx_spelling){.kind = kind, .node = node, .size = size, .value = value};
    return spelling;
}

dx_spelling *dx_spell_node(dx_workspace *workspace, dx_id node, uint64_t size)
{
    return new_spelling(workspace, DX_KIND_INVALID, node, size, 0);
}

dx_spelling *dx_spell_literal(dx_workspace *workspace, dx_kind kind, int64_t value)
{
    return new_spelling(workspace, kind, 0, 0, value);
}

static inline dx_spelling *new_operator(dx_workspace *workspace, dx_kind kind, dx_spelling *a,
                                        dx_spelling *b, dx_spelling *c)
{
    uint64_t size = 1 + a->size + (b ? b->size : 0) + (c ? c->size : 0);
    dx_spelling *spelling =
        new_spelling(workspace, kind, 0, size < LARGEST_SIZE ? size : LARGEST_SIZE, 0);

    if (spelling) {
        spelling->operands[0] = a;
        spelling->operands[1] = b;
        spelling->operands[2] = c;
    }
    return spelling;
}

dx_spelling *dx_spell(dx_workspace *workspace, dx_kind kind, dx_spelling *const *operands,
                      uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!operands[i])
            return NULL;
    return new_operator(workspace, kind, operands[0], count > 1 ? operands[1] : NULL,
                        count > 2 ? operands[2] : NULL);
}

dx_spelling *dx_spell_binary(dx_workspace *workspace, dx_kind kind, dx_spelling *a, dx_spelling *b)
{
    return a && b ? new_operator(workspace, kind, a, b, NULL) : NULL;
}

static bool is_negatable_constant(const dx_spelling *spelling)
{
    return dx_spells_constant(spelling) && spelling->value != INT64_MIN;
}

/* The constant in a product, or NULL; and then the other operand. */
static const dx_spelling *coefficient_in(const dx_spelling *spelling, dx_spelling **other)
{
    for (int i = 0; i < 2 && spelling->kind == DX_KIND_MUL; i++) {
        *other = spelling->operands[1 - i];
        if (is_negatable_constant(spelling->operands[i]))
            return spelling->operands[i];
    }
    return NULL;
}

/* Whether it starts with a minus sign, and so is better subtracted. */
static bool looks_negative(const dx_spelling *spelling)
{
    dx_spelling *other;
    const dx_spelling *constant =
        is_negatable_constant(spelling) ? spelling : coefficient_in(spelling, &other);

    return spelling->kind == DX_KIND_NEG || (constant && constant->value < 0);
}

/* `-a` in no more operations than `a` has, or NULL. */
static dx_spelling *negate_freely(dx_workspace *workspace, dx_spelling *a, int depth)
{
    if (!a)
        return NULL;
    dx_spelling *other, *left = a->operands[0], *right = a->operands[1];
    const dx_spelling *coefficient = coefficient_in(a, &other);

    if (is_negatable_constant(a))
        return dx_spell_constant(workspace, -a->value);
    if (a->kind == DX_KIND_NEG)
        return left;
    if (a->kind == DX_KIND_SUB)
        return dx_spell_binary(workspace, DX_KIND_SUB, right, left);
    if (coefficient && coefficient->value != 0 && coefficient->value != 1)
        return dx_spell_multiple(workspace, -coefficient->value, other);
    if ((a->kind != DX_KIND_ADD && a->kind != DX_KIND_MUL) || depth == DX_DEEPEST_REARRANGING)
        return NULL;
    for (int i = 0; i < 2; i++) {
        dx_spelling *part = negate_freely(workspace, a->operands[i], depth + 1);
        if (part)
            return dx_spell_binary(workspace, a->kind == DX_KIND_ADD ? DX_KIND_SUB : DX_KIND_MUL,
                                   part, a->operands[1 - i]);
    }
    return NULL;
}

dx_spelling *dx_spell_negation(dx_workspace *workspace, dx_spelling *a)
{
    dx_spelling *negated = negate_freely(workspace, a, 0);
    return negated ? negated : dx_spell(workspace, DX_KIND_NEG, &a, 1);
}

dx_spelling *dx_spell_sum(dx_workspace *workspace, dx_spelling *a, dx_spelling *b)
{
    if (!a || !b)
        return NULL;
    if (a->kind == DX_KIND_NEG && b->kind == DX_KIND_NEG) {
        dx_spelling *sum = dx_spell_binary(workspace, DX_KIND_ADD, a->operands[0], b->operands[0]);
        return dx_spell_negation(workspace, sum);
    }
    bool is_swapped = a->kind == DX_KIND_NEG || (looks_negative(a) && !looks_negative(b)) ||
                      (dx_spells_sum(b) && !dx_spells_sum(a));
    dx_spelling *first = is_swapped && b->kind != DX_KIND_NEG ? b : a, *second = first == a ? b : a;
    if (looks_negative(second))
        return dx_spell_binary(workspace, DX_KIND_SUB, first, dx_spell_negation(workspace, second));
    return dx_spell_binary(workspace, DX_KIND_ADD, first, second);
}

dx_spelling *dx_spell_multiple(dx_workspace *workspace, int64_t factor, dx_spelling *a)
{
    dx_spelling *other;
    int64_t product;

    if (!a || factor == 1)
        return a;
    if (factor == -1)
        return dx_spell_negation(workspace, a);
    if (a->kind == DX_KIND_NEG && factor != INT64_MIN) {
        factor = -factor;
        a = a->operands[0];
    }
    const dx_spelling *coefficient = coefficient_in(a, &other);
    if (coefficient && dx_checked_mul(coefficient->value, factor, &product)) {
        factor = product;
        a = other;
    }
    /* c * ceildiv(x, c)  =  align(x, c)    for c > 0. */
    const dx_spelling *divisor = a->operands[1];
    if (a->kind == DX_KIND_CEILDIV && dx_spells_constant(divisor) && divisor->value > 1 &&
        factor % divisor->value == 0)
        return dx_spell_multiple(workspace, factor / divisor->value,
                                 dx_spell(workspace, DX_KIND_ALIGN, a->operands, 2));
    /* After a product the constant needs no brackets, and the product stays shared. */
    dx_spelling *constant = dx_spell_constant(workspace, factor);
    return a->kind == DX_KIND_MUL ? dx_spell_binary(workspace, DX_KIND_MUL, a, constant)
                                  : dx_spell_binary(workspace, DX_KIND_MUL, constant, a);
}

dx_spelling *dx_strip_coefficient(dx_spelling *a, int64_t *factor)
{
    dx_spelling *other = a->operands[0];
    const dx_spelling *coefficient = coefficient_in(a, &other);
    int64_t product;

    if ((!coefficient && a->kind != DX_KIND_NEG) ||
        !dx_checked_mul(*factor, coefficient ? coefficient->value : -1, &product))
        return a;
    *factor = product;
    return other;
}

dx_spelling *dx_spell_product(dx_workspace *workspace, dx_spelling *a, dx_spelling *b)
{
    int64_t factor = 1;

    if (!a || !b)
        return NULL;
    if (dx_spells_constant(a))
        return dx_spell_multiple(workspace, a->value, b);
    if (dx_spells_constant(b))
        return dx_spell_multiple(workspace, b->value, a);
    a = dx_strip_coefficient(a, &factor);
    b = dx_strip_coefficient(b, &factor);
    bool is_swapped = b->kind == DX_KIND_MUL && a->kind != DX_KIND_MUL;
    return dx_spell_multiple(workspace, factor,
                             dx_spell_factors(workspace, is_swapped ? b : a, is_swapped ? a : b));
}

static bool is_same_spelling(const dx_spelling *a, const dx_spelling *b)
{
    return a == b || (a->node && a->node == b->node) ||
           (dx_spells_constant(a) && dx_spells_constant(b) && a->value == b->value);
}

/* `a * b` as a power, if `b` is one more of `a` or of its last factor; otherwise NULL. */
static dx_spelling *raise_once_more(dx_workspace *workspace, dx_spelling *a, dx_spelling *b)
{
    int64_t exponent = 2;

    if (a->kind == DX_KIND_POW && dx_spells_constant(a->operands[1]) &&
        a->operands[1]->value >= 0 && is_same_spelling(a->operands[0], b) &&
        dx_checked_add(a->operands[1]->value, 1, &exponent))
        a = b;
    if (!is_same_spelling(a, b))
        return NULL;
    return dx_spell_binary(workspace, DX_KIND_POW, b, dx_spell_constant(workspace, exponent));
}

dx_spelling *dx_spell_factors(dx_workspace *workspace, dx_spelling *a, dx_spelling *b)
{
    dx_spelling *plain = dx_spell_binary(workspace, DX_KIND_MUL, a, b);

    if (!plain || b->size == 0)
        return plain;
    dx_spelling *power = raise_once_more(workspace, a, b);
    for (int i = 0; i < 2 && !power && a->kind == DX_KIND_MUL; i++)
        power = dx_spell_binary(workspace, DX_KIND_MUL, a->operands[i],
                                raise_once_more(workspace, a->operands[1 - i], b));
    return dx_smaller(plain, power);
}

dx_spelling *dx_spell_extremum(dx_workspace *workspace, dx_kind kind, dx_spelling *a,
                               dx_spelling *b)
{
    dx_kind dual = kind == DX_KIND_MIN ? DX_KIND_MAX : DX_KIND_MIN;

    if (!a || !b)
        return NULL;
    /* min(x // c, y // c)  =  min(x, y) // c    for c > 0, and max(x, y) // c for c < 0. */
    if (a->kind == b->kind && (a->kind == DX_KIND_FLOORDIV || a->kind == DX_KIND_CEILDIV) &&
        dx_spells_constant(a->operands[1]) && is_same_spelling(a->operands[1], b->operands[1])) {
        dx_spelling *inner = dx_spell_binary(workspace, a->operands[1]->value > 0 ? kind : dual,
                                             a->operands[0], b->operands[0]);
        return dx_spell_binary(workspace, a->kind, inner, a->operands[1]);
    }
    /* min(max(x, z), max(y, z))  =  max(min(x, y), z) */
    for (int i = 0; i < 4 && a->kind == dual && b->kind == dual; i++) {
        if (!is_same_spelling(a->operands[i / 2], b->operands[i % 2]))
            continue;
        dx_spelling *inner =
            dx_spell_binary(workspace, kind, a->operands[1 - i / 2], b->operands[1 - i % 2]);
        return dx_spell_binary(workspace, dual, inner, a->operands[i / 2]);
    }
    return dx_spell_binary(workspace, kind, a, b);
}

/* Builds the node if its operands are built. Otherwise returns one that is not. */
static dx_spelling *try_building(dx_context *cx, dx_spelling *spelling)
{
    dx_id operands[3];
    uint32_t count = 0;

    for (; count < 3 && spelling->operands[count]; count++) {
        operands[count] = spelling->operands[count]->node;
        if (!operands[count])
            return spelling->operands[count];
    }
    spelling->node = count ? dx_make(cx, spelling->kind, operands, count)
                           : dx_make_leaf(cx, spelling->kind, spelling->value);
    return NULL;
}

dx_id dx_build_spelling(dx_workspace *workspace, dx_spelling *root)
{
    DX_VECTOR(dx_spelling *) waiting = {0};

    for (dx_spelling *next = root; root && !root->node && !dx_failed(workspace->cx);) {
        dx_spelling *operand = try_building(workspace->cx, next);
        if (operand && DX_PUSH(&workspace->arena, &waiting, next))
            next = operand;
        else if (waiting.count > 0)
            next = waiting.items[--waiting.count];
    }
    return root ? root->node : 0;
}
