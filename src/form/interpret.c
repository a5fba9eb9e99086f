/* What one node means, given what its operands do. */
#include "form/normalize.h"

static const dx_meaning *operand_meaning(const dx_workspace *workspace, const dx_meaning *meaning,
                                         uint32_t index)
{
    return &workspace->meanings.items[meaning->operands[index]];
}

static void become_operand(const dx_workspace *workspace, dx_meaning *meaning, uint32_t index)
{
    const dx_meaning *operand = operand_meaning(workspace, meaning, index);

    meaning->polynomial = operand->polynomial;
    meaning->condition = operand->condition;
    meaning->doom = operand->doom;
    meaning->is_total = operand->is_total;
    meaning->operands[0] = meaning->operands[index];
    meaning->count = 1;
    meaning->is_alias = true;
}

static void become_opaque(dx_workspace *workspace, dx_meaning *meaning)
{
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_OPAQUE, meaning->node);
    const dx_polynomial *p = dx_polynomial_of(workspace, atom);

    if (!p)
        return;
    atom->is_partial |= meaning->doom != DX_DOOM_NONE;
    if (dx_node_type(workspace->cx, meaning->node) == DX_TYPE_CONDITION) {
        meaning->condition = dx_raw_comparison(workspace, DX_CONDITION_NONZERO, p);
        return;
    }
    if (meaning->polynomial && meaning->branch_depth == 0)
        atom->assumed = dx_polynomial_range(workspace, meaning->polynomial);
    meaning->polynomial = p;
}

dx_atom *dx_own_opaque_atom(const dx_meaning *meaning)
{
    const dx_polynomial *p =
        meaning->condition ? meaning->condition->polynomial : meaning->polynomial;
    dx_atom *atom = p && p->count == 1 ? p->terms[0].atom : NULL;

    return atom && atom->kind == DX_ATOM_OPAQUE && atom->node == meaning->node ? atom : NULL;
}

/* A node of which the scope has kept only the range. */
static void interpret_summary(dx_workspace *workspace, dx_meaning *meaning)
{
    const dx_context *cx = workspace->cx;
    const dx_id *ends = dx_node_elements(cx, dx_detour(workspace->scope, meaning->node));
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_OPAQUE, meaning->node);

    if (atom && meaning->branch_depth == 0)
        atom->assumed = (dx_interval){dx_node_value(cx, ends[0]), dx_node_value(cx, ends[1])};
    meaning->polynomial = dx_polynomial_of(workspace, atom);
    meaning->is_total = !dx_node_has(cx, meaning->node, DX_HAS_PARTIAL);
}

static const dx_polynomial *interpret_variable(dx_workspace *workspace, dx_id node)
{
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_VARIABLE, node);

    if (atom && dx_interval_is_point(atom->assumed))
        return dx_polynomial_constant(workspace, atom->assumed.low);
    return dx_apply_equalities(workspace, dx_polynomial_of(workspace, atom));
}

/*
 * Whether operand `index` is the constant `end` of int64_t, which the other cannot pass.
 *
 * That is so of what users write, but a spelling of ours may overflow where theirs did not. So
 * the constant must be written as one, outside a branch, unless the other is just a variable.
 */
static bool is_end_of_range(const dx_workspace *workspace, const dx_meaning *meaning,
                            uint32_t index, int64_t end)
{
    const dx_meaning *own = operand_meaning(workspace, meaning, index);
    const dx_meaning *other = operand_meaning(workspace, meaning, 1 - index);

    if (!dx_is_constant(own->polynomial, end))
        return false;
    return dx_is_variable(workspace->cx, other->node) ||
           (meaning->branch_depth == 0 && !dx_node_has(workspace->cx, own->node, DX_HAS_VARIABLE));
}

/* Whether the ends of int64_t show that operand `index` is at least the other. */
static bool is_plainly_greatest(const dx_workspace *workspace, const dx_meaning *meaning,
                                uint32_t index)
{
    return is_end_of_range(workspace, meaning, index, INT64_MAX) ||
           is_end_of_range(workspace, meaning, 1 - index, INT64_MIN);
}

static const dx_condition *interpret_comparison(dx_workspace *workspace, const dx_meaning *meaning,
                                                dx_kind kind)
{
    /* Each order is `greater >= lesser` or its negation. */
    uint32_t greater = kind == DX_KIND_LE || kind == DX_KIND_GT ? 1 : 0;
    const dx_polynomial *a = operand_meaning(workspace, meaning, greater)->polynomial;
    const dx_polynomial *b = operand_meaning(workspace, meaning, 1 - greater)->polynomial;
    bool is_equality = kind == DX_KIND_EQ || kind == DX_KIND_NE;
    const dx_condition *condition;

    if (a->count == 0 && b->count == 0) {
        condition = dx_truth_form(workspace, is_equality ? a->constant == b->constant
                                                         : a->constant >= b->constant);
    } else if (!is_equality && is_plainly_greatest(workspace, meaning, greater)) {
        condition = dx_truth_form(workspace, true);
    } else {
        condition =
            dx_compare(workspace, is_equality ? DX_CONDITION_ZERO : DX_CONDITION_NONNEGATIVE,
                       dx_combine(workspace, DX_KIND_SUB, a, b));
    }
    bool is_negated = kind == DX_KIND_NE || kind == DX_KIND_LT || kind == DX_KIND_GT;
    return is_negated ? dx_negate(workspace, condition) : condition;
}

/* Whether the operator has a value for every second operand in this range. */
static bool is_total_on(dx_kind kind, dx_interval second)
{
    if (kind == DX_KIND_ALIGN || kind == DX_KIND_POW)
        return second.low >= (kind == DX_KIND_ALIGN);
    return !dx_interval_has_zero(second);
}

static void interpret_arithmetic(dx_workspace *workspace, dx_meaning *meaning, dx_kind kind)
{
    const dx_polynomial *a = operand_meaning(workspace, meaning, 0)->polynomial;
    const dx_polynomial *b = operand_meaning(workspace, meaning, meaning->count - 1U)->polynomial;
    int64_t value;

    if (a->count == 0 && b->count == 0) {
        if (dx_apply(kind, a->constant, b->constant, &value) == DX_OK)
            meaning->polynomial = dx_polynomial_constant(workspace, value);
        else
            meaning->doom = kind == DX_KIND_MUL ? DX_DOOM_LARGE_PRODUCT : DX_DOOM_ERROR;
        return;
    }
    for (uint32_t i = 0; i < 2 && (kind == DX_KIND_MIN || kind == DX_KIND_MAX); i++) {
        if (is_plainly_greatest(workspace, meaning, i)) {
            become_operand(workspace, meaning, kind == DX_KIND_MAX ? i : 1 - i);
            return;
        }
    }
    if (dx_is_partial_operator(kind)) {
        bool is_total = is_total_on(kind, b->count ? dx_polynomial_range(workspace, b)
                                                   : dx_interval_of(b->constant));
        meaning->is_total &= is_total && kind != DX_KIND_EXACTDIV;
        if (!is_total && b->count == 0) {
            meaning->doom = DX_DOOM_ERROR;
            return;
        }
    }
    meaning->polynomial = dx_combine(workspace, kind, a, b);
}

static void interpret_junction(dx_workspace *workspace, dx_meaning *meaning, dx_kind kind)
{
    const dx_meaning *a = operand_meaning(workspace, meaning, 0);
    const dx_meaning *b = operand_meaning(workspace, meaning, 1);
    const dx_condition *joined =
        dx_join(workspace, kind == DX_KIND_AND ? DX_CONDITION_ALL : DX_CONDITION_ANY, a->condition,
                b->condition);

    /* What was read under the first operand cannot stand without it. */
    if (joined == a->condition ||
        (joined == b->condition && b->branch_depth == meaning->branch_depth))
        become_operand(workspace, meaning, joined != a->condition);
    else if (a->doom != DX_DOOM_NONE && b->doom != DX_DOOM_NONE)
        meaning->doom = DX_DOOM_ERROR;
    else
        meaning->condition = dx_match_facts(workspace, joined);
}

static void interpret_choice(dx_workspace *workspace, dx_meaning *meaning)
{
    const dx_condition *test = operand_meaning(workspace, meaning, 0)->condition;
    const dx_meaning *a = operand_meaning(workspace, meaning, 1);
    const dx_meaning *b = operand_meaning(workspace, meaning, 2);

    if (operand_meaning(workspace, meaning, 0)->doom != DX_DOOM_NONE) {
        meaning->doom = DX_DOOM_ERROR;
    } else if (dx_is_truth(test)) {
        become_operand(workspace, meaning, test->kind == DX_CONDITION_TRUE ? 1 : 2);
    } else if (a->polynomial) {
        meaning->polynomial = dx_choice(workspace, test, a->polynomial, b->polynomial);
    } else if (a->condition == b->condition) {
        meaning->condition = a->condition;
    } else {
        const dx_condition *taken = dx_join(workspace, DX_CONDITION_ALL, test, a->condition);
        const dx_condition *other =
            dx_join(workspace, DX_CONDITION_ALL, dx_negate(workspace, test), b->condition);
        meaning->condition = dx_join(workspace, DX_CONDITION_ANY, taken, other);
    }
}

/* An operator that needs all its operands fails with any of them. */
static void inherit_doom(dx_workspace *workspace, dx_meaning *meaning, dx_kind kind, dx_doom doom)
{
    if (kind != DX_KIND_MUL || doom == DX_DOOM_ERROR) {
        meaning->doom = DX_DOOM_ERROR;
        return;
    }
    for (uint32_t i = 0; i < 2; i++)
        if (dx_is_constant(operand_meaning(workspace, meaning, i)->polynomial, 0))
            meaning->polynomial = operand_meaning(workspace, meaning, i)->polynomial;
    meaning->doom = meaning->polynomial ? DX_DOOM_NONE : DX_DOOM_LARGE_PRODUCT;
}

static void interpret_operator(dx_workspace *workspace, dx_meaning *meaning, dx_kind kind)
{
    uint64_t size = 1;
    dx_doom doom = DX_DOOM_NONE;

    for (uint32_t i = 0; i < meaning->count; i++) {
        const dx_meaning *operand = operand_meaning(workspace, meaning, i);
        size += operand->size;
        meaning->is_total &= operand->is_total;
        if (operand->doom > doom)
            doom = (dx_doom)operand->doom;
    }
    meaning->size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;

    if (kind == DX_KIND_SELECT)
        interpret_choice(workspace, meaning);
    else if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        interpret_junction(workspace, meaning, kind);
    else if (doom != DX_DOOM_NONE)
        inherit_doom(workspace, meaning, kind, doom);
    else if (kind == DX_KIND_NOT)
        meaning->condition =
            dx_negate(workspace, operand_meaning(workspace, meaning, 0)->condition);
    else if (dx_is_comparison_kind(kind))
        meaning->condition = interpret_comparison(workspace, meaning, kind);
    else
        interpret_arithmetic(workspace, meaning, kind);
}

static bool has_usable_form(const dx_meaning *meaning)
{
    const dx_polynomial *p = meaning->polynomial;

    if (meaning->condition)
        return meaning->condition->depth <= DX_MAX_DEPTH;
    return p && (p->count == 0 || dx_leading_term(p).atom->depth <= DX_MAX_DEPTH);
}

void dx_interpret(dx_workspace *workspace, dx_meaning *meaning)
{
    dx_kind kind = dx_node_kind(workspace->cx, meaning->node);

    meaning->is_total = true;
    if (meaning->is_alias) {
        become_operand(workspace, meaning, 0);
        meaning->size = operand_meaning(workspace, meaning, 0)->size;
    } else if (kind == DX_KIND_CONSTANT) {
        meaning->polynomial =
            dx_polynomial_constant(workspace, dx_node_value(workspace->cx, meaning->node));
    } else if (kind == DX_KIND_BOOLEAN) {
        meaning->condition = dx_truth_form(workspace, dx_node_value(workspace->cx, meaning->node));
    } else if (dx_is_variable(workspace->cx, meaning->node)) {
        meaning->polynomial = interpret_variable(workspace, meaning->node);
    } else if (meaning->count > 0) {
        interpret_operator(workspace, meaning, kind);
    } else if (dx_detour(workspace->scope, meaning->node)) {
        interpret_summary(workspace, meaning);
    }
    meaning->is_total &= meaning->doom == DX_DOOM_NONE;
    if (!has_usable_form(meaning))
        become_opaque(workspace, meaning);
}
