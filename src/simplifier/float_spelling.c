#include "simplifier/float_spelling.h"

#include "base/floats.h"
#include "expr/walk.h"
#include "scope/float_lowering.h"
#include "scope/lower.h"
#include "simplifier/spell.h"

dx_spelling *dx_spell_float_step(dx_workspace *workspace, const dx_atom *atom)
{
    const dx_operator *row = &dx_operators[atom->operation];
    dx_spelling *operands[2];

    for (uint32_t i = 0; i < row->arity; i++)
        operands[i] = dx_reads_double(row, i) ? dx_spell_double(workspace, atom->operands[i])
                                              : dx_spell_polynomial(workspace, atom->operands[i]);
    return dx_spell(workspace, atom->operation, operands, row->arity);
}

/* -min(a, b)  =  max(-a, -b) */
static dx_spelling *spell_double_extremum(dx_workspace *workspace, dx_term term)
{
    dx_kind kind = term.coefficient > 0 ? DX_KIND_MIN : DX_KIND_MAX;
    dx_spelling *result = NULL;

    for (uint32_t i = term.atom->count; i-- > 0;) {
        dx_spelling *operand = dx_spell_double(
            workspace, dx_polynomial_scale(workspace, term.atom->operands[i], term.coefficient));
        result = result ? dx_spell_binary(workspace, kind, result, operand) : operand;
        if (!result)
            return NULL;
    }
    return result;
}

dx_spelling *dx_spell_double(dx_workspace *workspace, const dx_polynomial *p)
{
    if (p && p->count == 0)
        return dx_spell_literal(workspace, DX_KIND_FLOAT, p->constant);
    if (!p || p->count > 1 || p->constant != 0 || dx_magnitude(p->terms[0].coefficient) != 1 ||
        !dx_can_afford(workspace))
        return NULL;
    dx_term term = p->terms[0];
    if (term.atom->kind == DX_ATOM_MINIMUM)
        return spell_double_extremum(workspace, term);
    if (!dx_kind_has(term.atom->operation, DX_GIVES_DOUBLE))
        return NULL;
    dx_spelling *step = dx_spell_float_step(workspace, term.atom);
    return term.coefficient > 0 ? step : dx_spell(workspace, DX_KIND_NEG, &step, 1);
}

static bool is_single_node(const dx_context *cx, dx_id id)
{
    return dx_node_precision(cx, id) == DX_PRECISION_SINGLE;
}

/* `float(x)` is just `x` where something else converts it. */
static dx_id without_conversion(const dx_context *cx, dx_id id)
{
    return dx_node_kind(cx, id) == DX_KIND_TO_DOUBLE ? dx_node_operand(cx, id, 0) : id;
}

static dx_id widened(dx_context *cx, dx_id id)
{
    return is_single_node(cx, id) ? dx_make_unary(cx, DX_KIND_TO_DOUBLE, id) : id;
}

static dx_id as_single(dx_context *cx, dx_id id)
{
    return is_single_node(cx, id) ? id : dx_make_unary(cx, DX_KIND_TO_SINGLE, id);
}

/* How to write a number beside a single that leaves it as it is, or 0 if a single would round it.
 */
static dx_id beside_single(dx_context *cx, dx_id id)
{
    int64_t value = dx_node_value(cx, id), narrowed;

    if (dx_node_kind(cx, id) != DX_KIND_FLOAT)
        return is_single_node(cx, id) ? id : 0;
    if (dx_apply(DX_KIND_NARROW, value, value, &narrowed) != DX_OK || narrowed != value)
        return 0;
    return dx_make_double(cx, dx_shortest_for_single(value));
}

/* Rewrites two numbers for an operator in single precision, if both are singles already. */
static bool meet_as_singles(dx_context *cx, dx_id *numbers)
{
    if (!is_single_node(cx, numbers[0]) && !is_single_node(cx, numbers[1]))
        return false;
    dx_id a = beside_single(cx, numbers[0]), b = beside_single(cx, numbers[1]);
    if (a && b) {
        numbers[0] = a;
        numbers[1] = b;
    }
    return a && b;
}

static void meet_as_doubles(dx_context *cx, dx_id *numbers)
{
    numbers[0] = widened(cx, numbers[0]);
    numbers[1] = widened(cx, numbers[1]);
    for (int i = 2; i-- > 0;)
        if (dx_is_float(cx, numbers[1 - i]) && !dx_is_float(cx, without_conversion(cx, numbers[i])))
            numbers[i] = without_conversion(cx, numbers[i]);
}

static dx_id restore_narrowing(dx_context *cx, const dx_map *restored, dx_id inner)
{
    dx_kind plain = dx_plain_kind_of(dx_node_kind(cx, inner));

    if (plain != DX_KIND_INVALID && plain != DX_KIND_FLOORDIV) {
        dx_id numbers[] = {dx_replacement(restored, dx_node_operand(cx, inner, 0)),
                           dx_replacement(restored, dx_node_operand(cx, inner, 1))};
        if (plain == DX_KIND_POW ? is_single_node(cx, numbers[0]) : meet_as_singles(cx, numbers))
            return dx_make(cx, plain, numbers, 2);
    }
    return dx_make_unary(cx, DX_KIND_TO_SINGLE,
                         without_conversion(cx, dx_replacement(restored, inner)));
}

static dx_id restore_node(dx_context *cx, const dx_map *restored, dx_id id)
{
    dx_kind kind = dx_node_kind(cx, id), plain = dx_plain_kind_of(kind);
    uint32_t count = dx_node_count(cx, id);
    dx_id operands[DX_MAX_RANK] = {0}, *numbers = operands + (kind == DX_KIND_SELECT);

    if (count == 0)
        return id;
    if (kind == DX_KIND_NARROW)
        return restore_narrowing(cx, restored, dx_node_operand(cx, id, 0));
    for (uint32_t i = 0; i < count; i++)
        operands[i] = dx_replacement(restored, dx_node_operand(cx, id, i));
    if (kind == DX_KIND_TRUE_DIV)
        return dx_make_true_division(cx, operands[0], operands[1]);
    if (kind == DX_KIND_SQRT)
        operands[0] = without_conversion(cx, operands[0]);
    else if (kind == DX_KIND_FLOAT_POW)
        operands[0] = widened(cx, operands[0]);
    else if (kind == DX_KIND_SINGLE_FLOORDIV && meet_as_singles(cx, numbers))
        plain = DX_KIND_FLOORDIV;
    else if (count > 1 && dx_is_float(cx, numbers[0]) && (plain || !meet_as_singles(cx, numbers)))
        meet_as_doubles(cx, numbers);
    else if (dx_picks_operand(kind) && dx_is_float(cx, numbers[0]))
        for (int i = 0; i < 2; i++) /* no operand that is picked gets narrowed */
            numbers[i] = as_single(cx, numbers[i]);
    return dx_make(cx, plain ? plain : kind, operands, count);
}

dx_id dx_restore_floats(dx_context *cx, dx_arena *arena, dx_map *restored, dx_id lowered)
{
    dx_walk walk = dx_walk_on(cx, arena, restored);

    walk.only = DX_HAS_FLOAT;
    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk))
        dx_map_set(arena, restored, id, restore_node(cx, restored, id));
    return dx_failed(cx) ? 0 : dx_replacement(restored, lowered);
}

dx_id dx_for_reading(dx_scope *scope, dx_id admitted)
{
    if (!dx_node_has(scope->cx, admitted, DX_HAS_FLOAT))
        return admitted;
    return dx_restore_floats(scope->cx, &scope->arena, &scope->restored,
                             dx_lower_node(scope, admitted));
}

dx_id dx_with_type_of(dx_context *cx, dx_id restored, dx_id written)
{
    unsigned types = dx_python_types(cx, written);

    DX_ASSERT(!dx_has_varying_type(cx, written));
    if (types == DX_MAY_BE_FLOAT64)
        return dx_make_unary(cx, DX_KIND_NUMPY_DOUBLE, without_conversion(cx, restored));
    if (types != DX_MAY_BE_FLOAT32)
        return widened(cx, restored);
    dx_id shorter = beside_single(cx, restored);
    return as_single(cx, shorter ? shorter : restored);
}
