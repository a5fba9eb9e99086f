/*
 * The normal form: polynomials over interned atoms, and conditions on them.
 * Forms are immutable, and live in a workspace that lasts for one question.
 *
 * A function here returns NULL if an operand is NULL, a coefficient overflows,
 * the result is too large, or memory runs out. So a nested call is checked once.
 *
 * A form equals its expression wherever that has a value. Atoms nest at most
 * DX_MAX_DEPTH deep, so a memoised recursion on forms is safe.
 */
#ifndef DX_FORM_FORM_H
#define DX_FORM_FORM_H

#include "form/tuning.h"
#include "scope/scope.h"

typedef struct dx_atom dx_atom;
typedef struct dx_condition dx_condition;
typedef struct dx_workspace dx_workspace;

typedef struct dx_term {
    int64_t coefficient; /* not 0, and not INT64_MIN */
    dx_atom *atom;
} dx_term;

/* A sum. A product of atoms is an atom too, so this is linear in its atoms. */
typedef struct dx_polynomial {
    int64_t constant;
    uint32_t count;
    dx_term terms[]; /* by dx_compare_atoms, so the last is the deepest: the leading term */
} dx_polynomial;

typedef enum dx_atom_kind {
    DX_ATOM_VARIABLE, /* `node` */
    DX_ATOM_OPAQUE,   /* `node`, which is too deep or always fails; a condition counts as 0 or 1 */
    DX_ATOM_PRODUCT,  /* `factors`, sorted, with repeats; none is a product */
    DX_ATOM_QUOTIENT, /* operands[0] // operands[1]; a constant divisor is at least 2 */
    DX_ATOM_MINIMUM,  /* of two or more `operands`; max(a, b) is -min(-a, -b) */
    DX_ATOM_CHOICE,   /* operands[0] if `condition` else operands[1] */
    DX_ATOM_OPERATION /* `operation` on two `operands`, where no other form fits */
} dx_atom_kind;

/* A new field needs a first value in new_atom. */
struct dx_atom {
    dx_atom_kind kind;
    dx_kind operation;
    dx_id node;
    uint32_t count; /* of `operands` or `factors` */
    const dx_polynomial *const *operands;
    dx_atom *const *factors;
    const dx_condition *condition;

    uint32_t index; /* in `workspace->atoms`, for side tables; an atom comes after its parts */
    uint32_t depth;
    bool is_partial;    /* it, or an atom in it, may have no value */
    bool mixes_floats;  /* it, or an atom in it, is a step on two floats, of which the second varies
                         */
    uint64_t variables; /* a bit for each variable in it, which others may share */
    uint64_t order, hash;

    dx_interval assumed;          /* by the scope and the assumptions; read dx_atom_range instead */
    dx_interval range;            /* cached while `epoch` is the workspace's */
    uint32_t epoch, double_epoch; /* a double's stays while the second is the workspace's */
    bool is_in_fact;              /* it is, or was, a term of an assumption that has several */
    uint32_t note; /* one more than the index of a noted relation that it leads, or 0 */
    bool is_spelled, is_negation_spelled;
    struct dx_spelling *spelling, *negated_spelling;
};

typedef enum dx_condition_kind {
    DX_CONDITION_FALSE,
    DX_CONDITION_TRUE,
    DX_CONDITION_NONNEGATIVE, /* polynomial >= 0 */
    DX_CONDITION_ZERO,        /* polynomial == 0 */
    DX_CONDITION_NONZERO,     /* polynomial != 0 */
    DX_CONDITION_ALL,         /* of two or more `operands` */
    DX_CONDITION_ANY
} dx_condition_kind;

/* Negations are pushed to the comparisons, and a choice of conditions is ALL and ANY. Conditions
 * share operands, so unfolding one into a tree must count against a budget. */
struct dx_condition {
    dx_condition_kind kind;
    uint32_t count;
    const dx_polynomial *polynomial;
    const dx_condition *const *operands;
    uint32_t depth;
    bool is_partial, mixes_floats;
    uint64_t variables, hash;
    uint32_t index;               /* in `workspace->conditions`: equal conditions are one */
    const dx_condition *negation; /* cached */
    bool is_spelled;
    struct dx_spelling *spelling;
};

/* The range of a product as it was written. It holds only where all its atoms have values. */
typedef struct dx_relation {
    const dx_polynomial *polynomial;
    dx_interval range;
} dx_relation;

/* An atom's `assumed` range before an assumption narrowed it. */
typedef struct dx_restriction {
    dx_atom *atom;
    dx_interval before;
} dx_restriction;

/* What a workspace takes from the records of variables. */
typedef enum dx_assumed {
    DX_ASSUME_NOTHING, /* not even signs */
    DX_ASSUME_COARSE_RANGES,
    DX_ASSUME_RANGES
} dx_assumed;

struct dx_workspace {
    dx_scope *scope;
    dx_context *cx;
    dx_arena arena;
    dx_assumed assumed;
    bool is_opening; /* so facts are not compared with each other, as they were when learned */

    /* Past the allowance, which grows with each node read, only the cheapest rules run. */
    uint64_t steps, allowance;
    uint32_t allowed_nodes;
    uint32_t nesting; /* of the searches under way, which share the stack */

    DX_VECTOR(dx_atom *) atoms;
    DX_VECTOR(dx_condition *) conditions;
    dx_map atom_of_hash, condition_of_hash;
    uint32_t variable_count;
    bool has_opaque, has_powers;

    /* The scope's facts that bear on the question, beside the ranges of variables. Each is in
     * normal form under those before it. A variable with a replacement appears in no form. */
    DX_VECTOR(const dx_condition *) facts;
    DX_VECTOR(const dx_polynomial *) equalities; /* the facts that say a polynomial is 0 */
    DX_VECTOR(dx_relation) relations;
    DX_VECTOR(dx_restriction) restrictions;
    uint32_t epoch; /* changes with the assumptions */

    /* The range of a double takes long to find, so it is kept through the assumptions on atoms
     * that are too deep to be a part of any, or have other variables. */
    uint32_t double_epoch, deepest_double;
    uint64_t variables_of_doubles;

    /* The form of each node read so far: see form/normalize.h. */
    DX_VECTOR(struct dx_node_form) forms;
    DX_VECTOR(struct dx_read_frame) frames;
    dx_map form_of_node;
    uint32_t branch_depth;
    bool has_branches; /* some were read again, under their conditions */
    bool is_simplifying;
    bool has_negative_modulus; /* was read, so a spelling may have one too */

    /* What is read in place of a node: another, or the list `[low, high]` of its range. See
     * simplifier/summary.h. */
    dx_map summaries, is_in_segment;

    /* The best spelling known of each polynomial: see simplifier/spell.h. */
    DX_VECTOR(struct dx_best_spelling) best_spellings;
    dx_map best_spelling_of_hash;
    int32_t spelling_fuel;
};

/* Opens a workspace with none of the scope's facts; simplifier/question.h adds those. Always close
 * it. */
void dx_workspace_begin(dx_workspace *workspace, dx_scope *scope, dx_assumed assumed);

static inline void dx_workspace_close(dx_workspace *workspace)
{
    /* A summary may be cached or not, so its work must not count. */
    if (workspace->assumed == DX_ASSUME_RANGES)
        workspace->scope->steps += workspace->steps;
    dx_arena_free(&workspace->arena);
}

/* The normal form of a lowered node, under the workspace's facts. NULL only on an error. */
const dx_polynomial *dx_normal_polynomial(dx_workspace *workspace, dx_id integer);
const dx_condition *dx_normal_condition(dx_workspace *workspace, dx_id condition);

/* polynomial.c */
const dx_polynomial *dx_polynomial_constant(dx_workspace *workspace, int64_t value);
const dx_polynomial *dx_polynomial_of(dx_workspace *workspace, dx_atom *atom);
const dx_polynomial *dx_polynomial_offset(dx_workspace *workspace, const dx_polynomial *p,
                                          int64_t offset);
const dx_polynomial *dx_polynomial_scale(dx_workspace *workspace, const dx_polynomial *p,
                                         int64_t factor);
/* p + factor * q */
const dx_polynomial *dx_polynomial_add(dx_workspace *workspace, const dx_polynomial *p,
                                       int64_t factor, const dx_polynomial *q);
const dx_polynomial *dx_polynomial_multiply(dx_workspace *workspace, const dx_polynomial *p,
                                            const dx_polynomial *q);
int dx_compare_atoms(const dx_workspace *workspace, const dx_atom *a, const dx_atom *b);

/* 1 if both have the same terms, -1 if they have opposite ones, and otherwise 0. */
int dx_compare_terms(const dx_polynomial *p, const dx_polynomial *q);

static inline bool dx_polynomial_equal(const dx_polynomial *p, const dx_polynomial *q)
{
    return p && q && p->count == q->count && p->constant == q->constant &&
           dx_compare_terms(p, q) == 1;
}

/* range.c: these hold where the atom or polynomial has a value. */
dx_interval dx_atom_range(dx_workspace *workspace, dx_atom *atom);
dx_interval dx_polynomial_range(dx_workspace *workspace, const dx_polynomial *p);

/* condition.c */

/* `p >= 0`, `p == 0` or `p != 0` in normal form: decided if the ranges decide it. */
const dx_condition *dx_compare(dx_workspace *workspace, dx_condition_kind kind,
                               const dx_polynomial *p);
const dx_condition *dx_negate(dx_workspace *workspace, const dx_condition *condition);

/* ALL or ANY of two conditions. */
const dx_condition *dx_join(dx_workspace *workspace, dx_condition_kind kind, const dx_condition *a,
                            const dx_condition *b);

#endif
