/*
 * A spelling is a candidate expression that knows its size. Most are thrown
 * away, so they live in the workspace, and only the chosen ones become nodes.
 * Each function returns NULL if an operand is NULL.
 */
#ifndef DX_SIMPLIFIER_SPELLING_H
#define DX_SIMPLIFIER_SPELLING_H

#include "form/operations.h"

typedef struct dx_spelling {
    dx_kind kind;  /* DX_KIND_INVALID for a node taken as it stands */
    dx_id node;    /* once it is built */
    uint64_t size; /* the operations in its tree; it saturates */
    int64_t value; /* of a literal */
    struct dx_spelling *operands[3];
    const dx_polynomial *form; /* of a number, if that is known yet */
    uint32_t safe_for;         /* where it is known not to overflow: see overflow.h */
} dx_spelling;

dx_spelling *dx_spell_node(dx_workspace *workspace, dx_id node, uint64_t size);
dx_spelling *dx_spell_literal(dx_workspace *workspace, dx_kind kind, int64_t value);

static inline dx_spelling *dx_spell_constant(dx_workspace *workspace, int64_t value)
{
    return dx_spell_literal(workspace, DX_KIND_CONSTANT, value);
}

/* An operator just as given. */
dx_spelling *dx_spell(dx_workspace *workspace, dx_kind kind, dx_spelling *const *operands,
                      uint32_t count);
dx_spelling *dx_spell_binary(dx_workspace *workspace, dx_kind kind, dx_spelling *a, dx_spelling *b);

/* These move signs to where they cost nothing. */
dx_spelling *dx_spell_negation(dx_workspace *workspace, dx_spelling *a);
dx_spelling *dx_spell_sum(dx_workspace *workspace, dx_spelling *a, dx_spelling *b);
dx_spelling *dx_spell_product(dx_workspace *workspace, dx_spelling *a, dx_spelling *b);
dx_spelling *dx_spell_multiple(dx_workspace *workspace, int64_t factor, dx_spelling *a);

/* `a` without its sign and coefficient, by which `*factor` is multiplied. */
dx_spelling *dx_strip_coefficient(dx_spelling *a, int64_t *factor);

/* `a * b`, with a large factor that repeats as a power. */
dx_spelling *dx_spell_factors(dx_workspace *workspace, dx_spelling *a, dx_spelling *b);

/* MIN or MAX, with what both operands share moved outside. */
dx_spelling *dx_spell_extremum(dx_workspace *workspace, dx_kind kind, dx_spelling *a,
                               dx_spelling *b);

/* The smaller, or the first if neither is. Here one may be NULL. */
static inline dx_spelling *dx_smaller(dx_spelling *a, dx_spelling *b)
{
    return !a || (b && b->size < a->size) ? b : a;
}

static inline bool dx_spells_constant(const dx_spelling *spelling)
{
    return spelling->kind == DX_KIND_CONSTANT;
}

static inline bool dx_spells_sum(const dx_spelling *spelling)
{
    return spelling->kind == DX_KIND_ADD || spelling->kind == DX_KIND_SUB;
}

static inline bool dx_spells_product(const dx_spelling *spelling)
{
    return dx_kind_has(spelling->kind, DX_MULTIPLIES);
}

/* Notes the form that a spelling, which may be NULL, is known to have. */
static inline dx_spelling *dx_with_form(dx_spelling *spelling, const dx_polynomial *form)
{
    if (spelling && !spelling->form)
        spelling->form = form;
    return spelling;
}

/* The node of a spelling; 0 for NULL or on an error. */
dx_id dx_build_spelling(dx_workspace *workspace, dx_spelling *root);

#endif
