/* Collecting the like terms of a written sum, and leaving its other terms as they are spelled. The
 * search on normal forms misses that where expanding the others is longer, or could overflow. */
#ifndef DX_SIMPLIFIER_LIKE_TERMS_H
#define DX_SIMPLIFIER_LIKE_TERMS_H

#include "simplifier/spelling.h"

typedef struct dx_summand {
    dx_spelling *spelling;
    const dx_polynomial *form;
    int sign;
    const dx_polynomial *total; /* with its like terms and their signs, or NULL if it has none */
} dx_summand;

/* A zeroed one is empty. */
typedef struct dx_collected_sum {
    DX_VECTOR(dx_summand) terms; /* of which none is a multiple of another */
    bool has_like_terms;
} dx_collected_sum;

void dx_add_summand(dx_workspace *workspace, dx_collected_sum *sum, dx_spelling *spelling,
                    const dx_polynomial *form, int sign);

/* NULL if there were no like terms. `*fits` says that no step can overflow unless the sum or one of
 * its summands does. */
dx_spelling *dx_spell_collected(dx_workspace *workspace, const dx_collected_sum *sum, bool *fits);

#endif
