/*
 * From a normal form back to the smallest spelling found. It has a value
 * wherever the form does. NULL means that there is none, or an error.
 */
#ifndef DX_SIMPLIFIER_SPELL_H
#define DX_SIMPLIFIER_SPELL_H

#include "simplifier/spelling.h"

typedef struct dx_best_spelling {
    const dx_polynomial *polynomial;
    dx_spelling *spelling;
    bool is_searched; /* for a smaller one */
    bool is_chosen;   /* as some node's spelling, so others of its size would not be shared */
} dx_best_spelling;

dx_spelling *dx_spell_polynomial(dx_workspace *workspace, const dx_polynomial *p);
dx_spelling *dx_spell_condition(dx_workspace *workspace, const dx_condition *condition);

/* A spelling this small is not worth a search. `p` is no constant. */
uint64_t dx_fewest_operations(const dx_polynomial *p);

/* The smaller of a written spelling of a form and what the search finds. */
dx_spelling *dx_improve_spelling(dx_workspace *workspace, const dx_polynomial *p,
                                 dx_spelling *written);

/* Makes later searches use this spelling, which is right and has a value wherever the form does. */
void dx_choose_spelling(dx_workspace *workspace, const dx_polynomial *p, dx_spelling *chosen);

/* dx_smaller for conditions. Of two that are as small, `x % 2 == 0` is better than `x % 2 <= 0`. */
dx_spelling *dx_better_condition(dx_spelling *written, dx_spelling *found);

/* spell_atom.c */

/* A polynomial term by term. */
dx_spelling *dx_spell_terms(dx_workspace *workspace, const dx_polynomial *p);

/* `numerator // divisor`, perhaps as a ceiling or with both signs changed. */
dx_spelling *dx_spell_quotient(dx_workspace *workspace, const dx_polynomial *numerator,
                               const dx_polynomial *divisor);

/* `factor * atom + rest` for a minimum or choice, with all of it inside the operands. */
dx_spelling *dx_spell_selection(dx_workspace *workspace, const dx_atom *atom, int64_t factor,
                                const dx_polynomial *rest);

/* The algebra takes a comparison with an end of int64_t to be of a value that fits, which a
 * spelling of ours may not. So the search writes none. */
static inline bool dx_is_end_constant(const dx_spelling *spelling)
{
    return spelling && dx_spells_constant(spelling) &&
           (spelling->value == INT64_MAX || spelling->value == INT64_MIN);
}

#endif
