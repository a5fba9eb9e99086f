/* From conditions and the definitions of their atoms to rows and claims. */
#include "form/operations.h"
#include "prover/search.h"

static void activate_atom(dx_search *search, dx_atom *atom, dx_support support);

const dx_condition *dx_plain_comparison(dx_search *search, dx_condition_kind kind,
                                        const dx_polynomial *p)
{
    dx_condition *made = p ? DX_NEW(&search->workspace->arena, dx_condition, 1) : NULL;

    if (made)
        *made = (dx_condition){.kind = kind, .polynomial = p};
    return made;
}

const dx_condition *dx_plain_junction(dx_search *search, dx_condition_kind kind,
                                      const dx_condition *const *operands, uint32_t count)
{
    const dx_condition **copy = DX_NEW(&search->workspace->arena, const dx_condition *, count);
    dx_condition *made = DX_NEW(&search->workspace->arena, dx_condition, 1);

    if (!copy || !made)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        copy[i] = operands[i];
        if (!copy[i])
            return NULL;
    }
    *made = (dx_condition){.kind = kind, .count = count, .operands = copy};
    return made;
}

const dx_condition *dx_plain_bound(dx_search *search, const dx_polynomial *p, int sign,
                                   int64_t limit)
{
    dx_workspace *workspace = search->workspace;

    if (limit == INT64_MIN)
        return NULL;
    p = dx_polynomial_offset(workspace, p, -limit);
    return dx_plain_comparison(search, DX_CONDITION_NONNEGATIVE,
                               sign < 0 ? dx_polynomial_scale(workspace, p, -1) : p);
}

static const dx_condition *both_of(dx_search *search, dx_condition_kind kind, const dx_condition *a,
                                   const dx_condition *b)
{
    return dx_plain_junction(search, kind, (const dx_condition *[]){a, b}, 2);
}

static void push_row(dx_search *search, dx_row row, const dx_polynomial *source)
{
    dx_arena *arena = &search->workspace->arena;

    if (DX_PUSH(arena, &search->sources, source) && !DX_PUSH(arena, &search->rows, row))
        search->sources.count--;
}

void dx_add_row(dx_search *search, const dx_polynomial *p, dx_interval range, dx_support support,
                bool is_lemma)
{
    dx_cell *cells = p ? DX_NEW(&search->workspace->arena, dx_cell, p->count) : NULL;

    if (!cells || p->constant == INT64_MIN || !dx_spend(&search->solver, 1 + p->count))
        return;
    for (uint32_t i = 0; i < p->count; i++) {
        dx_cell cell = {p->terms[i].coefficient, p->terms[i].atom->index};
        uint32_t place = i;
        for (; place > 0 && cells[place - 1].variable > cell.variable; place--)
            cells[place] = cells[place - 1];
        cells[place] = cell;
    }
    range = dx_interval_add(range, dx_interval_of(-p->constant));
    /* The solver would round it too, but lemmas are made from the row as it is here. */
    int64_t common = is_lemma ? 1 : dx_content(p);
    if (common > 1)
        range = dx_interval_scale(dx_interval_unscale(range, common), common);
    push_row(search, (dx_row){cells, p->count, range, support, support}, is_lemma ? NULL : p);
    for (uint32_t i = p->count; i-- > 0;)
        activate_atom(search, p->terms[i].atom, support);
}

static void activate_terms(dx_search *search, const dx_polynomial *p, dx_support support)
{
    for (uint32_t i = p->count; i-- > 0;)
        activate_atom(search, p->terms[i].atom, support);
}

void dx_put_off(dx_search *search, const dx_condition *condition, dx_support support)
{
    if (condition && dx_spend(&search->solver, 1))
        (void)DX_PUSH(&search->workspace->arena, &search->claims,
                      (dx_claim){condition, support, false});
}

void dx_take_as_true(dx_search *search, const dx_condition *condition, dx_support support)
{
    if (!condition || !dx_spend(&search->solver, 1))
        return;
    switch (condition->kind) {
    case DX_CONDITION_TRUE:
        break;
    case DX_CONDITION_FALSE:
        push_row(search, (dx_row){NULL, 0, dx_interval_of(1), support, support}, NULL);
        break;
    case DX_CONDITION_NONNEGATIVE:
        dx_add_row(search, condition->polynomial, DX_ANY_SIZE, support, false);
        break;
    case DX_CONDITION_ZERO:
        dx_add_row(search, condition->polynomial, dx_interval_of(0), support, false);
        break;
    case DX_CONDITION_NONZERO:
        dx_put_off(search, condition, support);
        activate_terms(search, condition->polynomial, support);
        break;
    case DX_CONDITION_ALL:
        for (uint32_t i = 0; i < condition->count; i++)
            dx_take_as_true(search, condition->operands[i], support);
        break;
    case DX_CONDITION_ANY:
        dx_put_off(search, condition, support);
        break;
    }
}

/* That the divisor has this sign, and the remainder is from 0 up to just short of it. */
static const dx_condition *division_with_sign(dx_search *search, const dx_polynomial *remainder,
                                              const dx_polynomial *divisor, int sign)
{
    const dx_polynomial *rest = dx_polynomial_add(search->workspace, divisor, -1, remainder);
    const dx_condition *parts[3];

    parts[0] = dx_plain_bound(search, divisor, sign, sign);
    parts[1] = dx_plain_bound(search, remainder, sign, 0);
    parts[2] = dx_plain_bound(search, rest, sign, sign);
    return dx_plain_junction(search, DX_CONDITION_ALL, parts, DX_COUNT(parts));
}

/* That an atom is `dividend // divisor`. */
static void define_division(dx_search *search, dx_atom *atom, const dx_polynomial *dividend,
                            const dx_polynomial *divisor, dx_support support)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *self = dx_polynomial_of(workspace, atom);

    if (divisor->count == 0 && divisor->constant > 0) {
        dx_add_row(search, dx_polynomial_add(workspace, dividend, -divisor->constant, self),
                   (dx_interval){0, divisor->constant - 1}, support, false);
        return;
    }
    const dx_polynomial *remainder = dx_polynomial_add(
        workspace, dividend, -1, dx_polynomial_multiply(workspace, self, divisor));
    dx_interval range = dx_polynomial_range(workspace, divisor);
    const dx_condition *definition =
        division_with_sign(search, remainder, divisor, range.high > 0 ? 1 : -1);
    if (range.low < 0 && range.high > 0)
        definition = both_of(search, DX_CONDITION_ANY, definition,
                             division_with_sign(search, remainder, divisor, -1));
    dx_take_as_true(search, definition, support);
}

/* x // (a * b)  =  x // a // b    for b > 0: the steps that the normal form merges. */
static void define_in_steps(dx_search *search, dx_atom *atom, const dx_polynomial *b)
{
    const dx_polynomial *inner = dx_inner_quotient(search->workspace, atom, b);

    if (inner && inner != atom->operands[0])
        define_division(search, atom, inner, b, search->states[atom->index].support);
}

static void define_quotient(dx_search *search, dx_atom *atom, dx_support support)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *divisor = atom->operands[1];
    uint32_t earlier = search->active.count - 1;

    define_division(search, atom, atom->operands[0], divisor, support);
    if (divisor->count > 0)
        define_in_steps(search, atom,
                        dx_polynomial_constant(workspace, (int64_t)dx_common_number(divisor)));
    for (uint32_t i = 0; i < earlier; i++) {
        dx_atom *other = search->active.items[i];
        if (other->kind != DX_ATOM_QUOTIENT ||
            (divisor->count == 0 && dx_constant_divisor(other)) ||
            !(dx_polynomial_variables(other->operands[0]) &
              dx_polynomial_variables(atom->operands[0])) ||
            !dx_spend(&search->solver, 4))
            continue;
        define_in_steps(search, atom, dx_divide_exactly(workspace, divisor, other->operands[1]));
        define_in_steps(search, other, dx_divide_exactly(workspace, other->operands[1], divisor));
    }
}

static const dx_condition *atom_equals(dx_search *search, dx_atom *atom, const dx_polynomial *value)
{
    const dx_polynomial *self = dx_polynomial_of(search->workspace, atom);

    return dx_plain_comparison(search, DX_CONDITION_ZERO,
                               dx_polynomial_add(search->workspace, value, -1, self));
}

/* A minimum or maximum is one of its operands, and each exceeds it by an amount in `excess`. */
static void define_extremum(dx_search *search, dx_atom *atom, dx_interval excess,
                            dx_support support)
{
    const dx_condition **cases =
        DX_NEW(&search->workspace->arena, const dx_condition *, atom->count);

    if (!cases)
        return;
    for (uint32_t i = 0; i < atom->count; i++)
        cases[i] = atom_equals(search, atom, atom->operands[i]);
    dx_put_off(search, dx_plain_junction(search, DX_CONDITION_ANY, cases, atom->count), support);
    for (uint32_t i = 0; i < atom->count; i++)
        if (cases[i])
            dx_add_row(search, cases[i]->polynomial, excess, support, false);
}

static void define_choice(dx_search *search, dx_atom *atom, dx_support support)
{
    const dx_condition *cases[] = {atom->condition, dx_negate(search->workspace, atom->condition)};

    for (uint32_t i = 0; i < 2; i++)
        cases[i] = both_of(search, DX_CONDITION_ALL, cases[i],
                           atom_equals(search, atom, atom->operands[i]));
    dx_put_off(search, dx_plain_junction(search, DX_CONDITION_ANY, cases, 2), support);
}

/* b**e is a multiple of b    unless e == 0. */
static void define_power(dx_search *search, dx_atom *atom, dx_support support)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *self = dx_polynomial_of(workspace, atom);
    int64_t base = dx_constant_base(atom);
    const dx_polynomial *rest =
        dx_polynomial_add(workspace, self, -base, dx_quotient_by_constant(workspace, self, base));
    const dx_condition *is_multiple = dx_plain_comparison(search, DX_CONDITION_ZERO, rest);

    dx_put_off(search,
               both_of(search, DX_CONDITION_ANY, is_multiple,
                       dx_plain_bound(search, atom->operands[1], -1, 0)),
               support);
}

static void define_operation(dx_search *search, dx_atom *atom, dx_support support)
{
    dx_workspace *workspace = search->workspace;
    uint32_t earlier = dx_kind_has(atom->operation, DX_INCREASES) ? search->active.count : 0;

    dx_take_as_true(search, dx_define_whole_operation(workspace, atom), support);
    for (uint32_t i = 0; i < earlier && dx_spend(&search->solver, 1); i++) {
        dx_atom *other = search->active.items[i];
        dx_support both = support | search->states[other->index].support;
        dx_take_as_true(search, dx_order_operations(workspace, atom, other), both);
        dx_take_as_true(search, dx_order_operations(workspace, other, atom), both);
    }
}

/* A linear operator stays an operation where its normal form grew too large. Says whether the atom
 * is such a one. */
static bool define_linear_operation(dx_search *search, dx_atom *atom, dx_support support)
{
    const dx_polynomial *a = atom->operands[0], *b = atom->operands[1];
    int sign = atom->operation == DX_KIND_ADD ? 1 : -1;

    if (atom->operation == DX_KIND_ADD || atom->operation == DX_KIND_SUB)
        dx_take_as_true(search,
                        atom_equals(search, atom, dx_polynomial_add(search->workspace, a, sign, b)),
                        support);
    else if (atom->operation == DX_KIND_MIN)
        define_extremum(search, atom, DX_ANY_SIZE, support);
    else if (atom->operation == DX_KIND_MAX)
        define_extremum(search, atom, (dx_interval){INT64_MIN, 0}, support);
    else
        return false;
    return true;
}

static void add_range_row(dx_search *search, dx_atom *atom, dx_support support)
{
    dx_interval range = dx_atom_range(search->workspace, atom);

    if (range.low == INT64_MIN && range.high == INT64_MAX)
        return;
    dx_cell *cell = DX_NEW(&search->workspace->arena, dx_cell, 1);
    if (!cell)
        return;
    *cell = (dx_cell){1, atom->index};
    push_row(search, (dx_row){cell, 1, range, support, support}, NULL);
}

static void activate_atom(dx_search *search, dx_atom *atom, dx_support support)
{
    if (!dx_meet_atoms(search) || search->states[atom->index].is_active ||
        !dx_spend(&search->solver, 2) || !DX_PUSH(&search->workspace->arena, &search->active, atom))
        return;
    support = atom->is_partial ? support : 0;
    dx_atom_state *state = &search->states[atom->index];
    state->is_active = true;
    state->is_from_lemma = false;
    state->support = support;
    state->bounds = (dx_row){.range = DX_ANY_INTEGER};
    add_range_row(search, atom, support);

    if (dx_is_free_atom(search, atom))
        return;
    if (atom->kind == DX_ATOM_CHOICE) {
        define_choice(search, atom, support);
        return;
    }
    if (atom->kind == DX_ATOM_QUOTIENT)
        define_quotient(search, atom, support);
    else if (atom->kind == DX_ATOM_MINIMUM)
        define_extremum(search, atom, DX_ANY_SIZE, support);
    else if (dx_constant_base(atom))
        define_power(search, atom, support);
    else if (atom->kind == DX_ATOM_OPERATION && !define_linear_operation(search, atom, support))
        define_operation(search, atom, support);
    for (uint32_t i = 0; i < atom->count; i++) {
        if (atom->kind == DX_ATOM_PRODUCT)
            activate_atom(search, atom->factors[i], support);
        else
            activate_terms(search, atom->operands[i], support);
    }
}
