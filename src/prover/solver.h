/* Decides whether linear constraints have a solution in the integers, and finds one. */
#ifndef DX_PROVER_SOLVER_H
#define DX_PROVER_SOLVER_H

#include "base/interval.h"
#include "base/memory.h"
#include "expr/node.h"

typedef enum dx_verdict { DX_IMPOSSIBLE, DX_POSSIBLE, DX_UNDECIDED } dx_verdict;

/* The support of a bound or a conflict: a bit for each of the caller's assumptions that it rests
 * on. */
typedef uint64_t dx_support;

typedef struct dx_cell {
    int64_t coefficient; /* not 0, and not INT64_MIN */
    uint32_t variable;
} dx_cell;

/* The sum of the cells is in `range`. */
typedef struct dx_row {
    const dx_cell *cells; /* by rising variable */
    uint32_t count;
    dx_interval range;
    dx_support low_support, high_support;
} dx_row;

typedef struct dx_solver {
    dx_memory *memory;
    int64_t steps; /* that are left; below 0 once they have run out */
    uint32_t variable_count;
    int64_t *values;     /* for DX_POSSIBLE, a solution near zero, of the variables in the rows */
    dx_support conflict; /* for DX_IMPOSSIBLE, those of the rows that it took */
    dx_context *cx;      /* whose host may interrupt; may be NULL */
} dx_solver;

/* DX_UNDECIDED if the steps or memory run out, or if a number that it needs overflows. */
dx_verdict dx_solve(dx_solver *solver, const dx_row *rows, uint32_t count);

/* The sum of a row's cells; says whether it fits. */
bool dx_sum_row(const dx_row *row, const int64_t *values, int64_t *sum);

enum { DX_STEPS_BETWEEN_INTERRUPTS = 1 << 14 };

/* Says whether the steps have lasted. An interrupt ends them. */
static inline bool dx_spend(dx_solver *solver, uint32_t steps)
{
    bool is_due = (uint64_t)solver->steps % DX_STEPS_BETWEEN_INTERRUPTS < steps;

    solver->steps -= steps;
    if (DX_UNLIKELY(is_due) && solver->steps >= 0 && solver->cx && dx_must_stop(solver->cx))
        solver->steps = -1;
    return solver->steps >= 0;
}

#endif
