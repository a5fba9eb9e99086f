/*
 * The simplifier. It reads every node into a normal form. Then, from the leaves
 * up, it keeps the smaller of the form spelled afresh and the node's own operator over
 * its simplified operands, because expansion destroys spellings such as
 * `(a + b) * (c - 1) + 1`.
 */
#include "simplifier/simplify.h"

#include "expr/walk.h"
#include "form/normalize.h"
#include "scope/lower.h"
#include "simplifier/spell.h"

typedef struct simplifier {
    dx_workspace workspace;
    bool *is_needed; /* these two are by the index of a form */
    dx_spelling **spellings;
} simplifier;

/* Whether `p` is `k * x + c`, or that around a quotient of such. The search spells those well. */
static bool is_plain_chain(const dx_polynomial *p)
{
    for (int depth = 0; depth < 2 && p && p->count == 1; depth++) {
        const dx_atom *atom = p->terms[0].atom;
        if (atom->kind == DX_ATOM_VARIABLE)
            return true;
        p = dx_constant_divisor(atom) ? atom->operands[0] : NULL;
    }
    return false;
}

/* A spelling that is chosen without a look at the operands, or NULL. */
static dx_spelling *spell_outright(dx_workspace *workspace, const dx_node_form *form)
{
    const dx_polynomial *p = form->polynomial;

    if (form->condition)
        return dx_is_truth(form->condition) ? dx_spell_condition(workspace, form->condition) : NULL;
    if (p->count == 0)
        return dx_spell_constant(workspace, p->constant);
    if (dx_is_lone_atom(p) && p->terms[0].atom->kind == DX_ATOM_VARIABLE)
        return dx_spell_terms(workspace, p);
    if (form->size >= DX_SMALLEST_WORTH_SPELLING_FIRST && is_plain_chain(p)) {
        dx_spelling *spelled = dx_spell_polynomial(workspace, p);
        return spelled && 2 * spelled->size < form->size ? spelled : NULL;
    }
    return NULL;
}

static bool is_same_form(const dx_node_form *a, const dx_node_form *b)
{
    return a->condition ? a->condition == b->condition
                        : dx_polynomial_equal(a->polynomial, b->polynomial);
}

/* The node's own operator over its simplified operands. */
static dx_spelling *spell_as_written(simplifier *state, const dx_node_form *form)
{
    dx_workspace *workspace = &state->workspace;
    dx_kind kind = dx_node_kind(workspace->cx, form->node);
    dx_spelling *operands[3] = {0};

    if (dx_is_variable(workspace->cx, form->node) || form->count == 0)
        return dx_spell_node(workspace, form->node, 0);
    for (uint32_t i = 0; i < form->count; i++) {
        const dx_node_form *operand = &workspace->forms.items[form->operands[i]];
        operands[i] = state->spellings[form->operands[i]];
        /* An operator that changes nothing goes. A branch stands in only under its condition. */
        if (form->is_alias || (is_same_form(form, operand) && kind != DX_KIND_SELECT &&
                               operand->branch_depth == form->branch_depth))
            return operands[i];
    }
    if (kind == DX_KIND_MUL)
        return dx_spell_factors(workspace, operands[0], operands[1]);
    if (kind == DX_KIND_MIN || kind == DX_KIND_MAX)
        return dx_spell_extremum(workspace, kind, operands[0], operands[1]);
    return dx_spell(workspace, kind, operands, form->count);
}

static dx_spelling *spell_form(simplifier *state, const dx_node_form *form)
{
    dx_workspace *workspace = &state->workspace;
    dx_spelling *written = spell_as_written(state, form);
    dx_atom *opaque = dx_own_opaque_atom(form);

    dx_allow_for_node(workspace);
    if (opaque && form->branch_depth == 0)
        opaque->spelling = written;
    if (opaque || !dx_can_afford(workspace))
        return written;
    /* One comparison is the least that an undecided condition can be. */
    if (form->condition)
        return written && written->size == 1
                   ? written
                   : dx_smaller(written, dx_spell_condition(workspace, form->condition));
    return dx_choose_spelling(workspace, form->polynomial, written,
                              form->is_total && form->branch_depth == 0);
}

/* Spells the forms at these positions, and only those others that they need. */
static bool spell_forms(simplifier *state, const uint32_t *positions, size_t root_count)
{
    dx_workspace *workspace = &state->workspace;
    uint32_t count = workspace->forms.count;

    state->is_needed = DX_NEW(&workspace->arena, bool, count);
    state->spellings = DX_NEW(&workspace->arena, dx_spelling *, count);
    if (dx_failed(workspace->cx))
        return false;
    memset(state->is_needed, 0, count * sizeof(bool));
    for (size_t i = 0; i < root_count; i++)
        state->is_needed[positions[i] - 1] = true;
    dx_renew_allowance(workspace);

    for (uint32_t i = count; i-- > 0;) {
        const dx_node_form *form = &workspace->forms.items[i];
        state->spellings[i] = state->is_needed[i] ? spell_outright(workspace, form) : NULL;
        for (uint32_t j = 0; state->is_needed[i] && !state->spellings[i] && j < form->count; j++)
            state->is_needed[form->operands[j]] = true;
    }
    for (uint32_t i = 0; i < count && !dx_failed(workspace->cx); i++)
        if (state->is_needed[i] && !state->spellings[i])
            state->spellings[i] = spell_form(state, &workspace->forms.items[i]);
    return !dx_failed(workspace->cx);
}

/* Reads a root. Terms that no rule cancels may still leave it only one value. */
static uint32_t read_root(dx_workspace *workspace, dx_id node)
{
    uint32_t position = dx_read_node(workspace, node);
    dx_node_form *form = position ? &workspace->forms.items[position - 1] : NULL;

    if (form && form->polynomial && form->polynomial->count > 1) {
        dx_interval range = dx_polynomial_range(workspace, form->polynomial);
        if (dx_interval_is_point(range))
            form->polynomial = dx_polynomial_constant(workspace, range.low);
    }
    return position;
}

static dx_id built_node(simplifier *state, dx_id lowered)
{
    uint32_t position = dx_map_get(&state->workspace.form_of_node, lowered);
    const dx_spelling *spelling = position ? state->spellings[position - 1] : NULL;

    return spelling ? spelling->node : 0;
}

/* Strides that cannot be negative are a plain list, which reads better. */
static dx_id rebuild_list(simplifier *state, dx_id list)
{
    dx_workspace *workspace = &state->workspace;
    dx_context *cx = workspace->cx;
    dx_id elements[DX_MAX_RANK];
    dx_kind kind = DX_KIND_LIST;

    for (uint32_t i = 0; i < dx_node_count(cx, list); i++) {
        dx_id element = dx_node_operand(cx, list, i);
        elements[i] = built_node(state, element);
        if (dx_node_kind(cx, list) == DX_KIND_STRIDES &&
            !dx_is_at_least(workspace, 1, dx_normal_polynomial(workspace, element), 0))
            kind = DX_KIND_STRIDES;
    }
    return dx_make(cx, kind, elements, dx_node_count(cx, list));
}

static void record_origins(simplifier *state, const dx_id *written, size_t count,
                           dx_origins *origins)
{
    dx_workspace *workspace = &state->workspace;
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(workspace->cx, &workspace->arena, &seen);

    for (size_t i = 0; i < count; i++) {
        for (dx_id id = dx_walk_from(&walk, written[i]); id; id = dx_walk_next(&walk)) {
            dx_map_set(&workspace->arena, &seen, id, 1);
            dx_type type = dx_node_type(workspace->cx, id);
            if (type != DX_TYPE_INTEGER && type != DX_TYPE_CONDITION && id != written[i])
                continue;
            dx_id simplified = built_node(state, dx_lower_node(workspace->scope, id));
            if (simplified && !dx_map_get(&origins->written, simplified))
                dx_map_set(origins->arena, &origins->written, simplified, id);
        }
    }
}

/* Simplifies the numbers and conditions in lowered nodes. */
static void simplify_scalars(simplifier *state, const dx_id *nodes, size_t count)
{
    dx_workspace *workspace = &state->workspace;
    dx_context *cx = workspace->cx;
    DX_VECTOR(uint32_t) positions = {0};

    for (size_t i = 0; i < count && !dx_failed(cx); i++) {
        bool is_scalar = dx_node_type(cx, nodes[i]) != DX_TYPE_LIST;
        for (uint32_t j = 0; j < (is_scalar ? 1 : dx_node_count(cx, nodes[i])); j++) {
            dx_id scalar = is_scalar ? nodes[i] : dx_node_operand(cx, nodes[i], j);
            uint32_t position = dx_map_get(&workspace->form_of_node, scalar);
            (void)DX_PUSH(&workspace->arena, &positions,
                          position ? position : read_root(workspace, scalar));
        }
    }
    if (dx_failed(cx) || !spell_forms(state, positions.items, positions.count))
        return;
    for (uint32_t i = 0; i < positions.count; i++)
        dx_build_spelling(workspace, state->spellings[positions.items[i] - 1]);
}

bool dx_simplify_nodes(dx_scope *scope, dx_id *nodes, size_t count, dx_origins *origins)
{
    dx_context *cx = scope->cx;
    dx_id *written = origins ? DX_NEW(origins->arena, dx_id, count) : NULL;
    simplifier state;

    for (size_t i = 0; i < count && !dx_failed(cx); i++) {
        if (written)
            written[i] = nodes[i];
        nodes[i] = dx_lower_node(scope, nodes[i]);
    }
    if (dx_failed(cx))
        return false;
    dx_workspace_open(&state.workspace, scope, nodes, count);
    state.workspace.is_simplifying = true;
    simplify_scalars(&state, nodes, count);
    if (written && !dx_failed(cx))
        record_origins(&state, written, count, origins);
    for (size_t i = 0; i < count && !dx_failed(cx); i++) {
        if (dx_is_list_kind(dx_node_kind(cx, nodes[i])))
            nodes[i] = rebuild_list(&state, nodes[i]);
        else if (dx_node_type(cx, nodes[i]) != DX_TYPE_LIST)
            nodes[i] = built_node(&state, nodes[i]);
    }
    dx_workspace_close(&state.workspace);
    return !dx_failed(cx);
}

/* The node as written, but with what the scope binds put in. */
static dx_id substitute_bindings(dx_scope *scope, dx_id root)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_map replaced = {0};
    dx_walk walk = dx_walk_on(cx, &arena, &replaced);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        dx_kind kind = dx_node_kind(cx, id);
        bool is_bound = dx_is_variable(cx, id) || kind == DX_KIND_INPUT || kind == DX_KIND_TENSOR;
        dx_map_set(&arena, &replaced, id,
                   is_bound ? dx_lower_node(scope, id) : dx_rebuild(cx, id, &replaced));
    }
    root = dx_map_get(&replaced, root);
    dx_arena_free(&arena);
    return root;
}

/* One pass, and the distinct operations that it leaves. Spellings are compared as trees, and after
 * lowering. Either can hide that the result has more of those than were written. */
static dx_id simplify_once(dx_scope *scope, dx_id written, size_t *size)
{
    dx_context *cx = scope->cx;
    dx_id simplified = dx_simplify_node(scope, written);

    *size = 0;
    if (simplified == written || dx_node_count(cx, simplified) == 0)
        return simplified;
    *size = dx_count_operations(cx, simplified, SIZE_MAX);
    if (*size == dx_count_operations(cx, written, *size))
        return simplified;
    written = substitute_bindings(scope, written);
    return *size == dx_count_operations(cx, written, *size) ? simplified : written;
}

/* A new spelling has new subexpressions, which another pass may improve. That is not tried after
 * lowering fractions, whose numerators would then pass for values that fit. */
dx_id dx_simplify_until_stable(dx_scope *scope, dx_id node)
{
    for (int pass = 0; pass < DX_MOST_PASSES; pass++) {
        dx_id before = node;
        size_t size;
        node = simplify_once(scope, before, &size);
        if (node == before || size < DX_SMALLEST_TO_REPEAT || size > DX_LARGEST_TO_REPEAT ||
            dx_node_has(scope->cx, before, DX_HAS_SUGAR))
            break;
    }
    return node;
}
