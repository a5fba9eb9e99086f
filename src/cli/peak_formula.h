/* The most bytes that are live at once, as the greatest of a few short sums. */
#ifndef DX_CLI_PEAK_FORMULA_H
#define DX_CLI_PEAK_FORMULA_H

#include "open_sizes.h"

enum { MOST_PEAK_TERMS = 3 };

typedef struct peak_formula {
    size_t count;
    dx_peak terms[MOST_PEAK_TERMS]; /* each with its bytes simplified */
    bool is_exact;                  /* it is proved that no other step ever has more */
} peak_formula;

/* It has no terms if no buffer has a place. A failure is left pending. */
peak_formula find_peak_formula(open_sizes *sizes);

#endif
