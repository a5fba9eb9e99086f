/*
 * Looks for a point where a goal and the facts are all true, or shows that there is none.
 *
 * Each atom is a variable of the linear solver. The solver's solution, the *model*,
 * says what to add next: a fact or lemma that it breaks, or a split into cases.
 *
 * An atom is *active* once a comparison that holds it is taken as true. It then has
 * a value, so its range and its definition hold. Nothing is assumed of any other
 * atom, and that is what keeps divisions under `and`, `or` and choice sound.
 */
#ifndef DX_PROVER_SEARCH_H
#define DX_PROVER_SEARCH_H

#include "form/float_forms.h"
#include "prover/solver.h"

/* How atoms get their values. */
typedef enum dx_view {
    DX_AT_POINT, /* each from its parts, and the variables from `chosen` */
    DX_IN_MODEL  /* the active ones from the model, and the others from their parts */
} dx_view;

typedef struct dx_atom_state {
    bool is_active;
    bool is_from_lemma; /* nothing in the question or the facts has made it active */
    uint8_t splits;     /* on its value, in this case and those around it */
    dx_support support; /* for its having a value */
    int64_t chosen;     /* of a variable */
    dx_row bounds;      /* no cells; set by dx_find_bounds */
    struct dx_atom_value {
        int64_t value;
        uint32_t stamp;
        bool exists;
    } cached[2]; /* by view, while `stamp` is the search's */
} dx_atom_state;

/* A true condition that has no row yet, because no model has broken it. */
typedef struct dx_claim {
    const dx_condition *condition;
    dx_support support;
    bool is_split;
} dx_claim;

typedef struct dx_search {
    dx_workspace *workspace;
    dx_solver solver;
    bool wants_point;  /* so it goes on after a case that it cannot decide, and shrinks the point */
    bool frees_floats; /* see dx_is_free_atom */
    bool has_probed;

    dx_atom_state *states; /* by an atom's index, as are the solver's values */
    uint32_t state_capacity;
    uint32_t stamps[2];
    DX_VECTOR(dx_atom *) variables;

    const dx_condition *goal;
    DX_VECTOR(const dx_condition *) premises;

    /* Stacks, which a case grows and then cuts back. */
    DX_VECTOR(dx_row) rows;
    DX_VECTOR(const dx_polynomial *) sources; /* of each row, or NULL if lemmas should skip it */
    DX_VECTOR(dx_claim) claims;
    DX_VECTOR(dx_atom *) active;
    DX_VECTOR(const dx_polynomial *) split_sums; /* whose sign or residue is split on */
} dx_search;

/* Whether the search takes an atom for a variable. Of steps that mix floats it knows only an order,
 * which takes long to exhaust, and seldom helps a goal that has none. A point is then no real one.
 */
static inline bool dx_is_free_atom(const dx_search *search, const dx_atom *atom)
{
    return atom->count == 0 ||
           (search->frees_floats && atom->mixes_floats && dx_is_float_step(atom->operation));
}

/* search.c. The search lives in the workspace's arena, and starts with its facts as premises. */
void dx_search_open(dx_search *search, dx_workspace *workspace, uint64_t budget, bool frees_floats);

/* Adds a condition, or NULL, that every point must satisfy. */
void dx_add_premise(dx_search *search, const dx_condition *condition);

/* Adds the premise that a lowered node has a value, which its normal form may have lost. Returns
 * false if it plainly has none. */
bool dx_assume_value(dx_search *search, dx_id lowered);

/* After DX_POSSIBLE, DX_AT_POINT is the point. It is only a candidate until dx_run_tape agrees. */
dx_verdict dx_search_for(dx_search *search, const dx_condition *goal);

/* encode.c. A condition made here is exactly as given, whatever the ranges say. NULL if any part
 * is NULL, and assuming NULL does nothing. */
const dx_condition *dx_plain_comparison(dx_search *search, dx_condition_kind kind,
                                        const dx_polynomial *p);
const dx_condition *dx_plain_junction(dx_search *search, dx_condition_kind kind,
                                      const dx_condition *const *operands, uint32_t count);

/* `p >= limit` for a `sign` of 1, and `p <= limit` for -1. */
const dx_condition *dx_plain_bound(dx_search *search, const dx_polynomial *p, int sign,
                                   int64_t limit);

void dx_take_as_true(dx_search *search, const dx_condition *condition, dx_support support);
void dx_put_off(dx_search *search, const dx_condition *condition, dx_support support);

/* Adds the row that `p` is in `range`. Lemmas are not multiplied to make more. */
void dx_add_row(dx_search *search, const dx_polynomial *p, dx_interval range, dx_support support,
                bool is_lemma);

/* model.c */

/* Gives the workspace's newest atoms their states. Says whether there was memory. */
bool dx_meet_atoms(dx_search *search);

/* Says whether it has a value that fits. */
bool dx_value_in(dx_search *search, dx_view view, const dx_polynomial *p, int64_t *value);
bool dx_is_true_in(dx_search *search, dx_view view, const dx_condition *condition);

/* Whether an atom's value in the model is what its parts there give. */
bool dx_is_consistent(dx_search *search, const dx_atom *atom);

/* Takes the solver's new model, and makes the point of its variables. */
void dx_adopt_model(dx_search *search);

/* probe.c. Each says whether it has moved the point to a solution. */
bool dx_is_solution(dx_search *search);
bool dx_probe_points(dx_search *search);
bool dx_probe_lines(dx_search *search);

/* Tries a goal with every variable as large as it may be, and then at a few smaller powers of two,
 * where a product of them does not overflow. */
bool dx_probe_far_points(dx_search *search, const dx_condition *goal);

/* The value that a variable with this range has at a probe. Later probes are farther out. */
int64_t dx_probe_value(dx_interval range, uint32_t probe, uint32_t variable);

/* Moves a solution toward small values. */
void dx_shrink_point(dx_search *search);

/* propagate.c */

/* Sets the `bounds` of the active atoms from the rows. Says whether it added a row too. */
bool dx_find_bounds(dx_search *search);
dx_row dx_bounds_of_sum(const dx_search *search, const dx_polynomial *p);

/* lemmas.c and splits.c. Both need dx_find_bounds. */

bool dx_is_broken_product(dx_search *search, const dx_atom *atom);

static inline bool dx_is_product_in_question(const dx_search *search, const dx_atom *atom)
{
    return atom->kind == DX_ATOM_PRODUCT && !search->states[atom->index].is_from_lemma;
}

/* Whether a polynomial is among the `split_sums`. */
bool dx_was_split(const dx_search *search, const dx_polynomial *p);

/* An atom divided by one of its factors. */
const dx_polynomial *dx_cofactor(dx_workspace *workspace, const dx_atom *atom,
                                 const dx_atom *factor);

/* Adds lemmas on products that the model breaks, and says whether there were any. */
bool dx_add_product_lemmas(dx_search *search);

/* Cases, of which one is true, in which there will be more such lemmas. NULL if there are none. */
dx_claim dx_choose_product_split(dx_search *search, dx_atom **split_atom);

/* orders.c and residues.c. These answer as the two above do. */
bool dx_add_order_lemmas(dx_search *search);
dx_claim dx_choose_power_split(dx_search *search);
dx_claim dx_choose_residue_split(dx_search *search);

/* inputs.c */

/* Adds the premises that relate an input's rank, element count and axes. */
void dx_relate_inputs(dx_search *search);

/* The input or tensor that a variable reads, if it depends on that one's rank; else 0. */
dx_id dx_input_whose_rank_matters(const dx_context *cx, dx_id variable);

#endif
