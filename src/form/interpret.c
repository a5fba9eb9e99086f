/* The normal form of one node, from those of its operands. */
#include "form/normalize.h"

#include "form/exact_floats.h"

static const dx_node_form *operand_form(const dx_workspace *workspace, const dx_node_form *form,
                                        uint32_t index)
{
    return &workspace->forms.items[form->operands[index]];
}

static void become_operand(const dx_workspace *workspace, dx_node_form *form, uint32_t index)
{
    const dx_node_form *operand = operand_form(workspace, form, index);

    form->polynomial = operand->polynomial;
    form->condition = operand->condition;
    form->failure = operand->failure;
    form->is_total = operand->is_total;
    form->operands[0] = form->operands[index];
    form->count = 1;
    form->is_alias = true;
}

static void become_opaque(dx_workspace *workspace, dx_node_form *form)
{
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_OPAQUE, form->node);
    const dx_polynomial *p = dx_polynomial_of(workspace, atom);

    if (!p)
        return;
    atom->is_partial |= form->failure != DX_FAILURE_NONE;
    if (dx_node_type(workspace->cx, form->node) == DX_TYPE_CONDITION) {
        form->condition = dx_raw_comparison(workspace, DX_CONDITION_NONZERO, p);
        return;
    }
    if (form->polynomial && form->branch_depth == 0)
        atom->assumed = dx_polynomial_range(workspace, form->polynomial);
    form->polynomial = p;
}

dx_atom *dx_own_opaque_atom(const dx_node_form *form)
{
    const dx_polynomial *p = form->condition ? form->condition->polynomial : form->polynomial;
    dx_atom *atom = p && p->count == 1 ? p->terms[0].atom : NULL;

    return atom && atom->kind == DX_ATOM_OPAQUE && atom->node == form->node ? atom : NULL;
}

/* A node whose summary is only its range. */
static void interpret_summary(dx_workspace *workspace, dx_node_form *form)
{
    const dx_context *cx = workspace->cx;
    const dx_id *ends = dx_node_elements(cx, dx_substitute_of(workspace, form->node));
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_OPAQUE, form->node);

    if (atom && form->branch_depth == 0)
        atom->assumed = (dx_interval){dx_node_value(cx, ends[0]), dx_node_value(cx, ends[1])};
    form->polynomial = dx_polynomial_of(workspace, atom);
    form->is_total = !dx_node_has(cx, form->node, DX_HAS_PARTIAL);
}

static const dx_polynomial *interpret_variable(dx_workspace *workspace, dx_id node)
{
    dx_atom *atom = dx_node_atom(workspace, DX_ATOM_VARIABLE, node);

    if (atom && dx_interval_is_point(atom->assumed))
        return dx_polynomial_constant(workspace, atom->assumed.low);
    const dx_polynomial *p = dx_polynomial_of(workspace, atom);
    return workspace->equalities.count > 0 ? dx_apply_equalities(workspace, p) : p;
}

/*
 * Whether operand `index` is the constant `end` of int64_t, which the other cannot pass.
 *
 * That is so of what users write, but a spelling of ours may overflow where theirs did not. So
 * the constant must be written as one, outside a branch, unless the other is just a variable.
 */
static bool is_end_of_range(const dx_workspace *workspace, const dx_node_form *form, uint32_t index,
                            int64_t end)
{
    const dx_node_form *own = operand_form(workspace, form, index);
    const dx_node_form *other = operand_form(workspace, form, 1 - index);

    if (!dx_is_constant(own->polynomial, end))
        return false;
    return dx_is_variable(workspace->cx, other->node) ||
           (form->branch_depth == 0 && !dx_node_has(workspace->cx, own->node, DX_HAS_VARIABLE));
}

/* Whether the ends of int64_t show that operand `index` is at least the other. */
static bool is_plainly_greatest(const dx_workspace *workspace, const dx_node_form *form,
                                uint32_t index)
{
    return is_end_of_range(workspace, form, index, INT64_MAX) ||
           is_end_of_range(workspace, form, 1 - index, INT64_MIN);
}

static const dx_condition *interpret_comparison(dx_workspace *workspace, const dx_node_form *form,
                                                dx_kind kind)
{
    /* Each order is `greater >= lesser` or its negation. */
    uint32_t greater = kind == DX_KIND_LE || kind == DX_KIND_GT ? 1 : 0;
    const dx_polynomial *a = operand_form(workspace, form, greater)->polynomial;
    const dx_polynomial *b = operand_form(workspace, form, 1 - greater)->polynomial;
    bool is_equality = kind == DX_KIND_EQ || kind == DX_KIND_NE;
    const dx_condition *condition;

    if (dx_node_has(workspace->cx, form->node, DX_HAS_FLOAT))
        dx_compare_as_integers(workspace, &a, &b);
    if (a->count == 0 && b->count == 0) {
        condition = dx_truth_form(workspace, is_equality ? a->constant == b->constant
                                                         : a->constant >= b->constant);
    } else if (!is_equality && is_plainly_greatest(workspace, form, greater)) {
        condition = dx_truth_form(workspace, true);
    } else {
        condition =
            dx_compare(workspace, is_equality ? DX_CONDITION_ZERO : DX_CONDITION_NONNEGATIVE,
                       dx_combine(workspace, DX_KIND_SUB, a, b));
    }
    bool is_negated = kind == DX_KIND_NE || kind == DX_KIND_LT || kind == DX_KIND_GT;
    return is_negated ? dx_negate(workspace, condition) : condition;
}

static void interpret_arithmetic(dx_workspace *workspace, dx_node_form *form, dx_kind kind)
{
    const dx_polynomial *a = operand_form(workspace, form, 0)->polynomial;
    const dx_polynomial *b = operand_form(workspace, form, form->count - 1U)->polynomial;
    int64_t value;

    if (a->count == 0 && b->count == 0) {
        if (dx_apply(kind, a->constant, b->constant, &value) == DX_OK)
            form->polynomial = dx_polynomial_constant(workspace, value);
        else
            form->failure = kind == DX_KIND_MUL ? DX_FAILURE_PRODUCT_OVERFLOW : DX_FAILURE_ERROR;
        return;
    }
    for (uint32_t i = 0; i < 2 && (kind == DX_KIND_MIN || kind == DX_KIND_MAX); i++) {
        if (is_plainly_greatest(workspace, form, i)) {
            become_operand(workspace, form, kind == DX_KIND_MAX ? i : 1 - i);
            return;
        }
    }
    if (dx_is_partial_operator(kind)) {
        dx_interval last =
            b->count ? dx_polynomial_range(workspace, b) : dx_interval_of(b->constant);
        form->is_total &= dx_is_total_on(&dx_operators[kind], last.low, last.high);
        if (b->count == 0 && !dx_domain_holds(&dx_operators[kind], last.low, last.high)) {
            form->failure = DX_FAILURE_ERROR;
            return;
        }
    }
    form->polynomial = dx_combine(workspace, kind, a, b);
}

static void interpret_junction(dx_workspace *workspace, dx_node_form *form, dx_kind kind)
{
    const dx_node_form *a = operand_form(workspace, form, 0);
    const dx_node_form *b = operand_form(workspace, form, 1);
    const dx_condition *joined =
        dx_join(workspace, kind == DX_KIND_AND ? DX_CONDITION_ALL : DX_CONDITION_ANY, a->condition,
                b->condition);

    /* What was read under the first operand cannot stand without it. */
    if (joined == a->condition || (joined == b->condition && b->branch_depth == form->branch_depth))
        become_operand(workspace, form, joined != a->condition);
    else if (a->failure != DX_FAILURE_NONE && b->failure != DX_FAILURE_NONE)
        form->failure = DX_FAILURE_ERROR;
    else
        form->condition = dx_match_facts(workspace, joined);
}

static void interpret_choice(dx_workspace *workspace, dx_node_form *form)
{
    const dx_condition *test = operand_form(workspace, form, 0)->condition;
    const dx_node_form *a = operand_form(workspace, form, 1);
    const dx_node_form *b = operand_form(workspace, form, 2);

    if (operand_form(workspace, form, 0)->failure != DX_FAILURE_NONE) {
        form->failure = DX_FAILURE_ERROR;
    } else if (dx_is_truth(test)) {
        become_operand(workspace, form, test->kind == DX_CONDITION_TRUE ? 1 : 2);
    } else if (a->polynomial) {
        form->polynomial = dx_choice(workspace, test, a->polynomial, b->polynomial);
    } else if (a->condition == b->condition) {
        form->condition = a->condition;
    } else {
        const dx_condition *taken = dx_join(workspace, DX_CONDITION_ALL, test, a->condition);
        const dx_condition *other =
            dx_join(workspace, DX_CONDITION_ALL, dx_negate(workspace, test), b->condition);
        form->condition = dx_join(workspace, DX_CONDITION_ANY, taken, other);
    }
}

/* An operator that needs all its operands fails with any of them. */
static void inherit_failure(dx_workspace *workspace, dx_node_form *form, dx_kind kind,
                            dx_failure failure)
{
    if (kind != DX_KIND_MUL || failure == DX_FAILURE_ERROR) {
        form->failure = DX_FAILURE_ERROR;
        return;
    }
    for (uint32_t i = 0; i < 2; i++)
        if (dx_is_constant(operand_form(workspace, form, i)->polynomial, 0))
            form->polynomial = operand_form(workspace, form, i)->polynomial;
    form->failure = form->polynomial ? DX_FAILURE_NONE : DX_FAILURE_PRODUCT_OVERFLOW;
}

static void interpret_operator(dx_workspace *workspace, dx_node_form *form, dx_kind kind)
{
    uint64_t size = 1;
    dx_failure failure = DX_FAILURE_NONE;

    for (uint32_t i = 0; i < form->count; i++) {
        const dx_node_form *operand = operand_form(workspace, form, i);
        size += operand->size;
        form->is_total &= operand->is_total;
        if (operand->failure > failure)
            failure = (dx_failure)operand->failure;
    }
    form->size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;

    if (kind == DX_KIND_SELECT)
        interpret_choice(workspace, form);
    else if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        interpret_junction(workspace, form, kind);
    else if (failure != DX_FAILURE_NONE)
        inherit_failure(workspace, form, kind, failure);
    else if (kind == DX_KIND_NOT)
        form->condition = dx_negate(workspace, operand_form(workspace, form, 0)->condition);
    else if (dx_is_comparison_kind(kind))
        form->condition = interpret_comparison(workspace, form, kind);
    else
        interpret_arithmetic(workspace, form, kind);
}

static bool has_usable_form(const dx_node_form *form)
{
    const dx_polynomial *p = form->polynomial;

    if (form->condition)
        return form->condition->depth <= DX_MAX_DEPTH;
    return p && (p->count == 0 || dx_leading_term(p).atom->depth <= DX_MAX_DEPTH);
}

void dx_interpret_leaf(dx_workspace *workspace, dx_node_form *form)
{
    if (form->kind == DX_KIND_CONSTANT || form->kind == DX_KIND_FLOAT) {
        form->polynomial =
            dx_polynomial_constant(workspace, dx_node_value(workspace->cx, form->node));
        return;
    }
    if (form->kind == DX_KIND_BOOLEAN) {
        form->condition = dx_truth_form(workspace, dx_node_value(workspace->cx, form->node));
    } else if (dx_is_integer_variable(workspace->cx, form->node)) {
        form->polynomial = interpret_variable(workspace, form->node);
    } else if (dx_substitute_of(workspace, form->node)) {
        interpret_summary(workspace, form);
    }
    if (!has_usable_form(form))
        become_opaque(workspace, form);
}

void dx_interpret(dx_workspace *workspace, dx_node_form *form)
{
    if (form->is_alias) {
        become_operand(workspace, form, 0);
        form->size = operand_form(workspace, form, 0)->size;
    } else {
        interpret_operator(workspace, form, (dx_kind)form->kind);
    }
    form->is_total &= form->failure == DX_FAILURE_NONE;
    if (!has_usable_form(form))
        become_opaque(workspace, form);
}
