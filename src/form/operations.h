/* The operations that build normal forms, beside those of form.h. They fail as those do. */
#ifndef DX_FORM_OPERATIONS_H
#define DX_FORM_OPERATIONS_H

#include "form/form.h"

static inline bool dx_can_afford(const dx_workspace *workspace)
{
    return workspace->steps < workspace->allowance && workspace->nesting < DX_MOST_NESTING;
}

/* Starts a stage of work, with enough for any short question. */
static inline void dx_renew_allowance(dx_workspace *workspace)
{
    workspace->allowance = workspace->steps + DX_FIRST_ALLOWANCE;
    workspace->allowed_nodes = 0;
}

/* Adds one node's share. The first have more, so that a model's expressions get every rule while
 * a huge graph costs little memory. */
static inline void dx_allow_for_node(dx_workspace *workspace)
{
    workspace->allowance +=
        workspace->allowed_nodes++ < DX_EARLY_NODES ? DX_EARLY_NODE_ALLOWANCE : DX_NODE_ALLOWANCE;
}

/* Whether an operator has no value for some last operands. */
static inline bool dx_is_partial_operator(dx_kind kind)
{
    return dx_operators[kind].domain != DX_NEEDS_ANY;
}

/* A key for the maps from a hash. */
static inline uint32_t dx_hash_key(uint64_t hash)
{
    return (uint32_t)(hash >> 32) | 1;
}

/* Looks for an item in a map from hashes to indices. Where the key of a hash is taken by another
 * item, the next key serves. So this gives the place of `*key`, or NULL, and steps that on. */
static inline uint32_t *dx_next_place(dx_workspace *workspace, dx_map *map, uint32_t *key)
{
    uint32_t *place = dx_map_place(&workspace->arena, map, *key);

    *key += 2;
    return place;
}

static inline bool dx_holds_index(const uint32_t *place)
{
    return place && dx_index_at(place) != DX_NO_INDEX;
}

/* atom.c. A monomial is an atom, a product or not; NULL stands for the monomial 1. */

/* A VARIABLE or OPAQUE atom. */
dx_atom *dx_node_atom(dx_workspace *workspace, dx_atom_kind kind, dx_id node);

/* What tells one atom with parts from another. The fields are those of dx_atom. */
typedef struct dx_atom_pattern {
    dx_atom_kind kind;
    dx_kind operation;
    uint32_t count;
    const dx_polynomial *const *operands;
    dx_atom *const *factors;
    const dx_condition *condition;
} dx_atom_pattern;

/* An atom with operands, as a polynomial: a constant if its range is one value. */
const dx_polynomial *dx_compound(dx_workspace *workspace, const dx_atom_pattern *pattern);

/* The factors of `*monomial`, which is its own only factor if it is no product. */
static inline dx_atom *const *dx_factors(dx_atom *const *monomial, uint32_t *count)
{
    bool is_product = (*monomial)->kind == DX_ATOM_PRODUCT;
    *count = is_product ? (*monomial)->count : 1;
    return is_product ? (*monomial)->factors : monomial;
}

static inline bool dx_has_factor(const dx_atom *monomial, const dx_atom *factor)
{
    for (uint32_t i = 0; monomial->kind == DX_ATOM_PRODUCT && i < monomial->count; i++)
        if (monomial->factors[i] == factor)
            return true;
    return monomial == factor;
}

dx_atom *dx_monomial_multiply(dx_workspace *workspace, dx_atom *a, dx_atom *b);

/* dx_monomial_divide for a product `a` other than `b`. */
bool dx_divide_product(dx_workspace *workspace, dx_atom *a, dx_atom *b, dx_atom **quotient);

static inline bool dx_monomial_divide(dx_workspace *workspace, dx_atom *a, dx_atom *b,
                                      dx_atom **quotient)
{
    *quotient = NULL;
    if (a == b || a->kind != DX_ATOM_PRODUCT || (b->variables & ~a->variables))
        return a == b;
    return dx_divide_product(workspace, a, b, quotient);
}

/* The divisor of a quotient by a constant, and 0 for any other atom. */
static inline int64_t dx_constant_divisor(const dx_atom *atom)
{
    return atom->kind == DX_ATOM_QUOTIENT && atom->operands[1]->count == 0
               ? atom->operands[1]->constant
               : 0;
}

/* polynomial.c */

/* A polynomial with no terms yet, and room for `capacity` to be appended in order. */
static inline dx_polynomial *dx_polynomial_new(dx_workspace *workspace, int64_t constant,
                                               uint32_t capacity)
{
    dx_polynomial *p = dx_allocate(&workspace->arena, sizeof *p + capacity * sizeof p->terms[0]);

    workspace->steps += 1 + capacity;
    if (p) {
        p->constant = constant;
        p->count = 0;
    }
    return p;
}

static inline void dx_append_term(dx_polynomial *p, int64_t coefficient, dx_atom *atom)
{
    DX_ASSERT(coefficient != INT64_MIN);
    if (coefficient != 0)
        p->terms[p->count++] = (dx_term){coefficient, atom};
}

static inline bool dx_is_constant(const dx_polynomial *p, int64_t value)
{
    return p && p->count == 0 && p->constant == value;
}

/* Whether `p` is just one atom, and that no product. */
static inline bool dx_is_lone_atom(const dx_polynomial *p)
{
    return p->count == 1 && p->constant == 0 && p->terms[0].coefficient == 1 &&
           p->terms[0].atom->kind != DX_ATOM_PRODUCT;
}

static inline dx_term dx_leading_term(const dx_polynomial *p)
{
    DX_ASSERT(p->count > 0);
    return p->terms[p->count - 1];
}

static inline const dx_polynomial *dx_polynomial_negate(dx_workspace *workspace,
                                                        const dx_polynomial *p)
{
    return dx_polynomial_scale(workspace, p, -1);
}

/* p + a * b */
static inline const dx_polynomial *dx_add_product(dx_workspace *workspace, const dx_polynomial *p,
                                                  const dx_polynomial *a, const dx_polynomial *b)
{
    if (a && a->count == 0)
        return dx_polynomial_add(workspace, p, a->constant, b);
    return dx_polynomial_add(workspace, p, 1, dx_polynomial_multiply(workspace, a, b));
}

uint64_t dx_polynomial_hash(const dx_polynomial *p);
uint64_t dx_polynomial_variables(const dx_polynomial *p);

/* The gcd of the coefficients, without the constant; 0 if there are none. */
int64_t dx_content(const dx_polynomial *p);

/* The gcd of the coefficients and the constant. */
uint64_t dx_common_number(const dx_polynomial *p);

/* `p` over that, for a `p` with terms. */
const dx_polynomial *dx_without_common_number(dx_workspace *workspace, const dx_polynomial *p);

/* The coefficient of an atom, or 0. */
int64_t dx_coefficient(const dx_polynomial *p, const dx_atom *atom);

const dx_polynomial *dx_with_constant(dx_workspace *workspace, const dx_polynomial *p,
                                      int64_t constant);
const dx_polynomial *dx_without_term(dx_workspace *workspace, const dx_polynomial *p,
                                     uint32_t index);

/* These three return a `q` and set `*rest` so that `p == q * divisor + rest`. */

/* Takes the terms that the divisor divides. The constant stays in `*rest`. */
const dx_polynomial *dx_take_multiples(dx_workspace *workspace, const dx_polynomial *p,
                                       int64_t divisor, const dx_polynomial **rest);
const dx_polynomial *dx_collect(dx_workspace *workspace, const dx_polynomial *p, dx_atom *divisor,
                                const dx_polynomial **rest);
const dx_polynomial *dx_long_divide(dx_workspace *workspace, const dx_polynomial *p,
                                    const dx_polynomial *divisor, const dx_polynomial **rest);

/* `p` with `value` for every power of a monomial in its terms: `p` itself if there is none. */
const dx_polynomial *dx_substitute_atom(dx_workspace *workspace, const dx_polynomial *p,
                                        dx_atom *atom, const dx_polynomial *value);

/* `p / divisor`, or NULL if there is a remainder. */
const dx_polynomial *dx_divide_exactly(dx_workspace *workspace, const dx_polynomial *p,
                                       const dx_polynomial *divisor);

/* `p` over its content, with the constant rounded down. */
const dx_polynomial *dx_primitive(dx_workspace *workspace, const dx_polynomial *p);

/* quotient.c */

const dx_polynomial *dx_quotient_by_constant(dx_workspace *workspace, const dx_polynomial *p,
                                             int64_t divisor);

/* Whether every atom of `p` is one of `other`. */
bool dx_has_atoms_of(const dx_polynomial *p, const dx_polynomial *other);

/* `p // base` if the terms that `base` does not divide cannot change it; otherwise NULL. */
const dx_polynomial *dx_drop_low_digits(dx_workspace *workspace, const dx_polynomial *p,
                                        int64_t base);

/* `divisor * rest ± numerator`, whose quotient is `p`, for a term `±(numerator // divisor)`. */
const dx_polynomial *dx_lift_quotient(dx_workspace *workspace, const dx_polynomial *p,
                                      uint32_t index);

/* `p`, with `x // 2` traded for `(x + 1) // 2` where that cancels terms. */
const dx_polynomial *dx_pair_halves(dx_workspace *workspace, const dx_polynomial *p);

/* division.c. The divisor is not the constant 0. */
const dx_polynomial *dx_quotient(dx_workspace *workspace, const dx_polynomial *x,
                                 const dx_polynomial *y);
const dx_polynomial *dx_remainder(dx_workspace *workspace, const dx_polynomial *x,
                                  const dx_polynomial *y);

/* `p // b` as one quotient, if `p` is a quotient plus a constant; otherwise NULL. */
const dx_polynomial *dx_merge_quotients(dx_workspace *workspace, const dx_polynomial *p,
                                        const dx_polynomial *b);

/* The reverse: a `p` for which the atom is `p // outer`. NULL unless `outer` is its divisor, or a
 * positive factor of that other than 1. */
const dx_polynomial *dx_inner_quotient(dx_workspace *workspace, const dx_atom *quotient,
                                       const dx_polynomial *outer);

/* divisibility.c */

typedef struct dx_division {
    const dx_polynomial *x, *y;
} dx_division;

/* A factor of both, neither of which is 0: their greatest, if it is easy to find. */
const dx_polynomial *dx_common_factor(dx_workspace *workspace, const dx_polynomial *p,
                                      const dx_polynomial *q);

/* Writes as products what the facts or the exponents show to be multiples. */
void dx_expose_multiples(dx_workspace *workspace, dx_division *division);

/* Whether the terms of `p`, as `n*n + n` does for 2, add up to a multiple though each is none. */
bool dx_has_fixed_remainder(dx_workspace *workspace, const dx_polynomial *p, int64_t modulus);

/* power.c */

/* Whether an atom is a power whose exponent is not constant. */
static inline bool dx_is_power(const dx_atom *atom)
{
    return atom->operation == DX_KIND_POW && atom->operands[1]->count > 0;
}

/* The base of such a power if it is a constant from 2 up, and otherwise 0. */
static inline int64_t dx_constant_base(const dx_atom *atom)
{
    bool has_one =
        dx_is_power(atom) && atom->operands[0]->count == 0 && atom->operands[0]->constant > 1;
    return has_one ? atom->operands[0]->constant : 0;
}

/* Sets the logarithm of a positive value, rounded down, and says whether it is exact. */
bool dx_logarithm(int64_t base, int64_t value, int64_t *logarithm);

const dx_polynomial *dx_power(dx_workspace *workspace, const dx_polynomial *base,
                              const dx_polynomial *exponent);

/* The parts of dx_expose_multiples and dx_hide_multiples that are about powers. */
void dx_expose_powers(dx_workspace *workspace, dx_division *division);
const dx_polynomial *dx_merge_powers(dx_workspace *workspace, const dx_polynomial *p);

/* selection.c */
const dx_polynomial *dx_minimum(dx_workspace *workspace, const dx_polynomial *a,
                                const dx_polynomial *b);
const dx_polynomial *dx_maximum(dx_workspace *workspace, const dx_polynomial *a,
                                const dx_polynomial *b);
const dx_polynomial *dx_choice(dx_workspace *workspace, const dx_condition *condition,
                               const dx_polynomial *a, const dx_polynomial *b);

/* `p`, with `max(a, b)` traded for `a + b - min(a, b)` where it has both. */
const dx_polynomial *dx_pair_extrema(dx_workspace *workspace, const dx_polynomial *p);

/* The index of the only term whose atom is of this kind, or `p->count`. */
uint32_t dx_find_only_term(const dx_polynomial *p, dx_atom_kind kind);

/* `p` with the minimum or choice in a term replaced by one of its operands. */
const dx_polynomial *dx_take_operand(dx_workspace *workspace, const dx_polynomial *p,
                                     uint32_t index, uint32_t operand);

/* operator_forms.c: any arithmetic operator of the core kinds. NEG and ABS ignore `b`. */
const dx_polynomial *dx_combine(dx_workspace *workspace, dx_kind kind, const dx_polynomial *a,
                                const dx_polynomial *b);

/* integer_forms.c: operators beyond the core, as a DX_ATOM_OPERATION. One that has one operand
 * holds it twice. Each answer holds where the operation has a value, and NULL is no answer. */

dx_interval dx_whole_operation_range(dx_kind kind, dx_interval a, dx_interval b);
const dx_polynomial *dx_rewrite_whole_operation(dx_workspace *workspace, dx_kind kind,
                                                const dx_polynomial *a, const dx_polynomial *b);

/* What ties an operation to its operands, and to another operation. */
const dx_condition *dx_define_whole_operation(dx_workspace *workspace, dx_atom *atom);
const dx_condition *dx_order_operations(dx_workspace *workspace, dx_atom *a, dx_atom *b);

/* range.c and range_search.c */

/* Of a binary operator, or of a choice between the two. */
dx_interval dx_operation_range(dx_kind kind, dx_interval a, dx_interval b);

/* The sum of the terms' ranges, blind to how they are related. */
dx_interval dx_rough_range(dx_workspace *workspace, const dx_polynomial *p);

/* Whether the ranges show `sign * p >= bound`, for a sign of 1 or -1. False for NULL. */
bool dx_is_at_least(dx_workspace *workspace, int sign, const dx_polynomial *p, int64_t bound);

/* Remembers the range of a product as it was written, which expansion would hide. */
void dx_note_range(dx_workspace *workspace, const dx_polynomial *p, dx_interval range);

/* condition.c */

const dx_condition *dx_truth_form(dx_workspace *workspace, bool value);

/* A comparison just as given. */
const dx_condition *dx_raw_comparison(dx_workspace *workspace, dx_condition_kind kind,
                                      const dx_polynomial *p);

/* TRUE or FALSE if one of the workspace's facts says so, and otherwise the condition. */
const dx_condition *dx_match_facts(dx_workspace *workspace, const dx_condition *condition);

static inline bool dx_is_truth(const dx_condition *condition)
{
    return condition->kind == DX_CONDITION_TRUE || condition->kind == DX_CONDITION_FALSE;
}

/* assume.c */

typedef struct dx_assumptions {
    uint32_t facts, equalities, restrictions;
} dx_assumptions;

/* Assumes that a condition has a value and is true, until dx_retract is given the result. */
dx_assumptions dx_suppose(dx_workspace *workspace, const dx_condition *condition);
void dx_retract(dx_workspace *workspace, dx_assumptions earlier);

/* Ends `is_opening`, so that ranges are found again with the facts' help. */
void dx_finish_opening(dx_workspace *workspace);

/* The polynomial that a condition holds at 0, or NULL. */
const dx_polynomial *dx_equality_in(dx_workspace *workspace, const dx_condition *condition);

/* `p` with the leading term of each assumed equality replaced by the rest of it. */
const dx_polynomial *dx_apply_equalities(dx_workspace *workspace, const dx_polynomial *p);

/* The reverse of dx_expose_multiples. */
static inline const dx_polynomial *dx_hide_multiples(dx_workspace *workspace,
                                                     const dx_polynomial *p)
{
    if (workspace->has_powers)
        p = dx_merge_powers(workspace, p);
    return workspace->equalities.count > 0 ? dx_apply_equalities(workspace, p) : p;
}

#endif
