/* The solver's set of rows. It keeps them reduced, merges parallel ones, and counts by variable. */
#ifndef DX_PROVER_SYSTEM_H
#define DX_PROVER_SYSTEM_H

#include "base/containers.h"
#include "prover/solver.h"

#define DX_STILL_LIVE UINT32_MAX

/* A row whose coefficients have no common factor, and whose last is positive. It never changes. */
typedef struct dx_constraint {
    dx_row row;
    uint32_t ended; /* the stage that took or replaced it, or DX_STILL_LIVE */
    struct dx_constraint *earlier, *same_last_variable;
} dx_constraint;

typedef struct dx_occurrence {
    dx_constraint *constraint;
    int64_t coefficient;
    struct dx_occurrence *next;
} dx_occurrence;

/* The live constraints on one variable. Index 0 is for its lower bounds, and 1 for its upper. */
typedef struct dx_column {
    dx_occurrence *occurrences; /* with some that have ended */
    dx_constraint *ending_here;
    const dx_row *bounds; /* the one on it alone */
    int32_t sides[2];
    int32_t steep_sides[2]; /* where its coefficient is not 1 or -1 */
    int32_t bands;          /* constraints that bound it on both sides */
    int32_t wide_bands;     /* of those, the steep ones that always leave room for an integer */
    bool is_listed;
} dx_column;

typedef struct dx_system {
    dx_solver *solver;
    dx_arena arena;
    dx_verdict verdict; /* DX_POSSIBLE while work may go on */
    uint32_t stage;
    dx_column *columns;
    DX_VECTOR(uint32_t) variables;         /* those that may have constraints */
    DX_VECTOR(dx_constraint *) equalities; /* and some that have ended */
    dx_constraint *latest;
} dx_system;

/* A constraint that was taken out, with the coefficient of the variable that it was taken for. */
typedef struct dx_taken {
    const dx_row *row;
    int64_t coefficient;
} dx_taken;

typedef struct dx_taken_rows {
    dx_taken *items;
    uint32_t count;
} dx_taken_rows;

/* Opens a system of these rows. The caller frees its arena. */
void dx_system_open(dx_system *system, dx_solver *solver, const dx_row *rows, uint32_t count);

void dx_system_add(dx_system *system, dx_row row);

/* Takes out every constraint on a variable. */
dx_taken_rows dx_system_take(dx_system *system, uint32_t variable);

/* NULL, and the verdict DX_UNDECIDED, if there is no memory. */
dx_cell *dx_system_cells(dx_system *system, uint32_t count);

/* `p * a + q * b`, or a row with no bounds if a coefficient overflows. */
dx_row dx_sum_of_rows(dx_system *system, int64_t p, const dx_row *a, int64_t q, const dx_row *b);

#endif
