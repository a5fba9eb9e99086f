/* The search for a polynomial's smallest spelling. */
#include "simplifier/spell.h"

/* The index of the polynomial's entry, which is made if need be. DX_NO_INDEX on failure. */
static uint32_t find_best_spelling(dx_workspace *workspace, const dx_polynomial *p)
{
    uint32_t count = workspace->best_spellings.count, *place;

    if (count > 0 && workspace->best_spellings.items[count - 1].polynomial == p)
        return count - 1;
    uint32_t key = dx_hash_key(dx_polynomial_hash(p));
    while (
        dx_holds_index(place = dx_next_place(workspace, &workspace->best_spelling_of_hash, &key)))
        if (dx_polynomial_equal(workspace->best_spellings.items[dx_index_at(place)].polynomial, p))
            return dx_index_at(place);
    if (!place || !DX_PUSH(&workspace->arena, &workspace->best_spellings,
                           (dx_best_spelling){.polynomial = p}))
        return DX_NO_INDEX;
    dx_put_index(place, count);
    return count;
}

static dx_spelling *spell_within(dx_workspace *workspace, const dx_polynomial *p);

/* `part + rest` */
static dx_spelling *spell_beside(dx_workspace *workspace, dx_spelling *part,
                                 const dx_polynomial *rest)
{
    if (!part || dx_is_constant(rest, 0))
        return part;
    return dx_spell_sum(workspace, part, spell_within(workspace, rest));
}

/* `a * b + rest` */
static dx_spelling *spell_product_beside(dx_workspace *workspace, const dx_polynomial *a,
                                         dx_spelling *b, const dx_polynomial *rest)
{
    return spell_beside(workspace, dx_spell_product(workspace, spell_within(workspace, a), b),
                        rest);
}

/* Takes out a number that all terms share, or the first that two do: 2*a + 2*b + c is 2*(a + b) +
 * c. */
static dx_spelling *spell_common_number(dx_workspace *workspace, const dx_polynomial *p)
{
    int64_t number = dx_content(p);

    for (uint32_t i = 0; number == 1 && i < p->count; i++) {
        uint64_t size = dx_magnitude(p->terms[i].coefficient);
        uint32_t count = 0;
        for (uint32_t j = i; size > 1 && j < p->count; j++)
            count += dx_magnitude(p->terms[j].coefficient) == size;
        if (count > 1)
            number = (int64_t)size;
    }
    if (number == 1 || (p->count == 1 && p->terms[0].atom->count == 0))
        return NULL;
    const dx_polynomial *rest, *part = dx_take_multiples(workspace, p, number, &rest);
    if (!part)
        return NULL;
    if (rest->count == 0 && p->constant % number == 0) {
        part = dx_with_constant(workspace, part, p->constant / number);
        rest = dx_with_constant(workspace, rest, 0);
    }
    return spell_beside(workspace,
                        dx_spell_multiple(workspace, number, spell_within(workspace, part)), rest);
}

/* The factor that the most terms have, if two do. */
static dx_atom *commonest_factor(const dx_polynomial *p)
{
    dx_atom *best = NULL;
    uint32_t most = 1;

    for (uint32_t i = 0; i < p->count; i++) {
        const dx_atom *product = p->terms[i].atom;
        for (uint32_t k = 0; product->kind == DX_ATOM_PRODUCT && k < product->count; k++) {
            uint32_t users = 0;
            for (uint32_t j = 0; j < p->count; j++) {
                uint32_t count, at = 0;
                dx_atom *const *factors = dx_factors(&p->terms[j].atom, &count);
                while (at < count && factors[at] != product->factors[k])
                    at++;
                users += at < count;
            }
            if (users > most) {
                most = users;
                best = product->factors[k];
            }
        }
    }
    return best;
}

/* a*c + a*d + e is a*(c + d) + e; and if `c + d` divides `e` too, it comes out instead. */
static dx_spelling *spell_common_factor(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_atom *factor = commonest_factor(p);
    const dx_polynomial *rest, *left;
    const dx_polynomial *cofactor = factor ? dx_collect(workspace, p, factor, &rest) : NULL;

    if (!cofactor || cofactor->count == 0)
        return NULL;
    dx_spelling *best = NULL;
    if (rest->count > 0) {
        const dx_polynomial *divisor = dx_without_common_number(workspace, cofactor);
        const dx_polynomial *quotient =
            divisor ? dx_long_divide(workspace, p, divisor, &left) : NULL;
        if (quotient && left->count < rest->count)
            best =
                spell_product_beside(workspace, quotient, spell_within(workspace, divisor), left);
    }
    dx_spelling *outside = spell_within(workspace, dx_polynomial_of(workspace, factor));
    return dx_smaller(best, spell_product_beside(workspace, cofactor, outside, rest));
}

/* k*y*(x // y) + rest  =  k*x + rest - k*(x % y), if that cancels terms. `times` is `k*y`. */
static dx_spelling *spell_one_remainder(dx_workspace *workspace, const dx_polynomial *times,
                                        const dx_polynomial *rest, const dx_polynomial *x,
                                        const dx_polynomial *y)
{
    const dx_polynomial *k = dx_divide_exactly(workspace, times, y);
    const dx_polynomial *left = dx_add_product(workspace, rest, k, x);

    if (!left || left->count > rest->count)
        return NULL;
    dx_spelling *numerator = spell_within(workspace, x);
    dx_spelling *remainder =
        dx_spell_binary(workspace, DX_KIND_MOD, numerator, spell_within(workspace, y));
    return spell_product_beside(workspace, dx_polynomial_negate(workspace, k), remainder, left);
}

/* The same for `x // c` read as `x // (c / modulus) // modulus`, and for its mirror images. */
static dx_spelling *spell_digit(dx_workspace *workspace, const dx_polynomial *times,
                                const dx_polynomial *rest, const dx_atom *quotient, int64_t modulus)
{
    const dx_polynomial *y = dx_polynomial_constant(workspace, modulus);
    const dx_polynomial *x = dx_quotient_by_constant(workspace, quotient->operands[0],
                                                     dx_constant_divisor(quotient) / modulus);
    dx_spelling *best = spell_one_remainder(workspace, times, rest, x, y);

    if (!best || (x->constant == 0 && x->count == 1 && times->constant < 0))
        return best;
    /* -(x // m)  =  (m - 1 - x) // m  =  (x - m + 1) // -m */
    x = dx_polynomial_offset(workspace, x, 1 - modulus);
    times = dx_polynomial_negate(workspace, times);
    best = dx_smaller(
        best, spell_one_remainder(workspace, times, rest, dx_polynomial_negate(workspace, x), y));
    if (!workspace->has_negative_modulus)
        return best;
    return dx_smaller(
        best, spell_one_remainder(workspace, times, rest, x, dx_polynomial_negate(workspace, y)));
}

/* The same for `x // (a * b)` read as `x // a // b`, where only `b` multiplies it. */
static dx_spelling *spell_symbolic_digit(dx_workspace *workspace, const dx_polynomial *times,
                                         const dx_polynomial *rest, const dx_atom *quotient)
{
    const dx_polynomial *b = dx_common_factor(workspace, times, quotient->operands[1]);
    const dx_polynomial *inner = dx_inner_quotient(workspace, quotient, b);
    dx_spelling *best = inner && inner != quotient->operands[0]
                            ? spell_one_remainder(workspace, times, rest, inner, b)
                            : NULL;

    /* In `s * (x // s % m)`, the radix `m` is less than all that the two share. */
    for (uint32_t i = 0; i < rest->count && dx_can_afford(workspace); i++) {
        uint32_t count;
        const dx_atom *lower = dx_factors(&rest->terms[i].atom, &count)[count - 1];
        if (lower->kind != DX_ATOM_QUOTIENT ||
            !dx_polynomial_equal(lower->operands[0], quotient->operands[0]))
            continue;
        const dx_polynomial *radix =
            dx_divide_exactly(workspace, quotient->operands[1], lower->operands[1]);
        inner =
            dx_polynomial_equal(radix, b) ? NULL : dx_inner_quotient(workspace, quotient, radix);
        if (inner)
            best = dx_smaller(best, spell_one_remainder(workspace, times, rest, inner, radix));
    }
    return best;
}

static dx_spelling *spell_remainder(dx_workspace *workspace, const dx_polynomial *p,
                                    dx_atom *quotient)
{
    const dx_polynomial *rest, *times = dx_collect(workspace, p, quotient, &rest);
    int64_t divisor = dx_constant_divisor(quotient);

    if (times && divisor == 0) {
        dx_spelling *whole = spell_one_remainder(workspace, times, rest, quotient->operands[0],
                                                 quotient->operands[1]);
        return dx_smaller(whole, spell_symbolic_digit(workspace, times, rest, quotient));
    }
    if (!times || !(dx_polynomial_variables(rest) & quotient->variables))
        return NULL;
    int64_t modulus = (int64_t)dx_common_divisor((uint64_t)divisor, dx_common_number(times));
    dx_spelling *best = modulus > 1 ? spell_digit(workspace, times, rest, quotient, modulus) : NULL;
    for (uint32_t i = 0; i < rest->count; i++) {
        int64_t lower = dx_constant_divisor(rest->terms[i].atom);
        if (lower > 0 && lower < divisor && divisor % lower == 0 && divisor / lower != modulus)
            best = dx_smaller(best, spell_digit(workspace, times, rest, quotient, divisor / lower));
    }
    return best;
}

/* Moves the rest of the polynomial inside one term: x // 2 + 3 is (x + 6) // 2. */
static dx_spelling *spell_inside(dx_workspace *workspace, const dx_polynomial *p, uint32_t index)
{
    dx_term term = p->terms[index];

    if (term.atom->kind == DX_ATOM_MINIMUM || term.atom->kind == DX_ATOM_CHOICE)
        return dx_spell_selection(workspace, term.atom, term.coefficient,
                                  dx_without_term(workspace, p, index));
    if (!dx_constant_divisor(term.atom) || dx_magnitude(term.coefficient) != 1)
        return NULL;
    return dx_spell_quotient(workspace, dx_lift_quotient(workspace, p, index),
                             term.atom->operands[1]);
}

static dx_spelling *spell_around_atoms(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_spelling *best = NULL;
    const dx_atom *previous = NULL;

    for (uint32_t i = p->count, tried = 0; i-- > 0 && tried < DX_MOST_ATOMS_TO_TRY;) {
        uint32_t count;
        dx_atom *deepest = dx_factors(&p->terms[i].atom, &count)[count - 1];
        if (deepest->depth == 0)
            break;
        tried += deepest != previous;
        if (deepest->kind == DX_ATOM_QUOTIENT && deepest != previous && (p->count > 1 || count > 1))
            best = dx_smaller(best, spell_remainder(workspace, p, deepest));
        if (count == 1)
            best = dx_smaller(best, spell_inside(workspace, p, i));
        previous = deepest;
    }
    return best;
}

/* An operation joins two leaves, and each variable is a leaf, as is one constant if there is any.
 */
uint64_t dx_fewest_operations(const dx_polynomial *p)
{
    uint64_t leaves = p->constant != 0;

    for (uint32_t i = 0; i < p->count; i++)
        leaves |=
            dx_magnitude(p->terms[i].coefficient) != 1 || dx_constant_divisor(p->terms[i].atom);
    for (uint64_t variables = dx_polynomial_variables(p); variables; variables &= variables - 1)
        leaves++;
    return leaves - 1;
}

static dx_spelling *search_spellings(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_spelling *best = dx_spell_terms(workspace, p);
    bool is_bare_term = p->count == 1 && p->constant == 0 && p->terms[0].coefficient == 1;

    if (is_bare_term || (best && best->size <= dx_fewest_operations(p)) ||
        p->count > DX_MOST_TERMS_TO_SEARCH || workspace->spelling_fuel <= 0 ||
        !dx_can_afford(workspace))
        return best;
    workspace->spelling_fuel--;
    best = dx_smaller(best, spell_common_number(workspace, p));
    if (p->count > 1)
        best = dx_smaller(best, spell_common_factor(workspace, p));
    best = dx_smaller(best, spell_around_atoms(workspace, p));
    if (p->constant != 0 && p->count > 1)
        best = dx_smaller(best,
                          spell_beside(workspace,
                                       spell_within(workspace, dx_with_constant(workspace, p, 0)),
                                       dx_polynomial_constant(workspace, p->constant)));
    return best;
}

/* Completes an entry. A search that comes back to it finds what is known so far. */
static dx_best_spelling *search_best_spelling(dx_workspace *workspace, uint32_t index)
{
    dx_best_spelling *known = &workspace->best_spellings.items[index];

    if (known->is_searched)
        return known;
    known->is_searched = true;
    workspace->nesting++;
    dx_spelling *found = search_spellings(workspace, known->polynomial);
    workspace->nesting--;
    known = &workspace->best_spellings.items[index];
    known->spelling = dx_smaller(known->spelling, dx_with_form(found, known->polynomial));
    return known;
}

static dx_spelling *spell_within(dx_workspace *workspace, const dx_polynomial *p)
{
    if (!p || p->count == 0)
        return p ? dx_spell_constant(workspace, p->constant) : NULL;
    if (p->count == 1 && p->terms[0].atom->kind == DX_ATOM_VARIABLE && p->constant == 0)
        return dx_spell_terms(workspace, p);
    uint32_t index = find_best_spelling(workspace, p);
    return index != DX_NO_INDEX ? search_best_spelling(workspace, index)->spelling : NULL;
}

dx_spelling *dx_spell_polynomial(dx_workspace *workspace, const dx_polynomial *p)
{
    int32_t fuel = workspace->spelling_fuel;

    workspace->spelling_fuel = DX_SPELLING_FUEL;
    dx_spelling *spelling = spell_within(workspace, p);
    workspace->spelling_fuel = fuel;
    return spelling;
}

dx_spelling *dx_improve_spelling(dx_workspace *workspace, const dx_polynomial *p,
                                 dx_spelling *written)
{
    uint32_t index = find_best_spelling(workspace, p);

    if (index == DX_NO_INDEX || !written)
        return NULL;
    dx_best_spelling *known = &workspace->best_spellings.items[index];
    if (written->size > 1 && written->size > dx_fewest_operations(p)) {
        workspace->spelling_fuel = DX_SPELLING_FUEL;
        known = search_best_spelling(workspace, index);
    }
    return known->is_chosen ? dx_smaller(known->spelling, written)
                            : dx_smaller(written, known->spelling);
}

void dx_choose_spelling(dx_workspace *workspace, const dx_polynomial *p, dx_spelling *chosen)
{
    uint32_t index = find_best_spelling(workspace, p);

    if (index == DX_NO_INDEX)
        return;
    dx_best_spelling *known = &workspace->best_spellings.items[index];
    known->spelling = chosen;
    known->is_chosen = known->is_searched = true;
}
