/*
 * Where the terms of a polynomial are related, the sum of their ranges is loose. A short search
 * then replaces the deepest atom by a bound on it, or subtracts a fact, and lets the terms cancel.
 * Each function here returns a lower bound, or DX_NO_BOUND.
 */
#ifndef DX_FORM_RANGE_SEARCH_H
#define DX_FORM_RANGE_SEARCH_H

#include "form/operations.h"

#define DX_NO_BOUND INT64_MIN
#define DX_TIGHTEST INT64_MAX

/* How a factor is bounded by a sibling, which is another factor with the same variables. */
typedef enum dx_sibling_mode {
    DX_NOT_YET_TRIED,
    DX_BY_RATIO, /* a <= r * b, which is exact for plain products */
    DX_BY_LINE,  /* a <= r * b + k, for factors such as `a - 2`, which expansion hides */
    DX_WITHOUT_SIBLINGS
} dx_sibling_mode;

typedef struct dx_range_search {
    dx_workspace *workspace;
    int fuel, facts_left;
    dx_sibling_mode mode;
    bool has_offset; /* some `k` was positive, so the two modes differ */
} dx_range_search;

/* A polynomial as `factor * atom + rest`. */
typedef struct dx_linear_view {
    dx_atom *atom;
    const dx_polynomial *factor, *rest;
} dx_linear_view;

/* Unless the DX_TIGHTEST is wanted, all that matters is reaching `wanted`. */
int64_t dx_search_below(dx_range_search *search, const dx_polynomial *p, int64_t wanted);

/* The same for `scaled / scale`, with a positive scale. */
int64_t dx_search_scaled(dx_range_search *search, const dx_polynomial *scaled, int64_t scale,
                         int64_t wanted);

/* monotony.c. `sign` is that of the view's factor, or 0 if it has both. */
int64_t dx_search_siblings(dx_range_search *search, dx_linear_view view, int sign, int64_t wanted);
int64_t dx_search_similar_fact(dx_range_search *search, const dx_polynomial *p,
                               const dx_polynomial *fact, int64_t wanted);

#endif
