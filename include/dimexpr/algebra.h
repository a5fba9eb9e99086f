/*
 * Simplifying, bounding and proving. Every answer holds at each point that
 * satisfies the scope and where the expression has a value. Failures are as in scope.h.
 */
#ifndef DIMEXPR_ALGEBRA_H
#define DIMEXPR_ALGEBRA_H

#include <dimexpr/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The smallest spelling found of `e`, never with more distinct operations.
 * It can stand for `e` anywhere: a fraction stays one unless it is proved whole.
 * The scope keeps the checks of rank and sign that `e` needs, and its symbols,
 * so a program of the result refuses what a program of `e` would.
 */
DX_API dx_expr dx_simplify(dx_scope *scope, dx_expr e);

/**
 * Rewrites `e` in the core kinds of dx_kind, for a host that walks it into its
 * own IR. A list stays a list, of such elements; a shape operand is an input or
 * a tensor. Overflow apart, the result is safe to evaluate left to right, with
 * short circuits for `and`, `or` and choice. The scope keeps checks as in dx_simplify.
 *
 * Shifts and constant masks become arithmetic. DX_ERROR_TYPE for an operator that
 * has no short form in the core kinds, such as `isqrt(n)`.
 */
DX_API dx_expr dx_lower(dx_scope *scope, dx_expr e);

/**
 * Like dx_lower, but leaves every kind that a program has a step for. Later releases
 * add to that set, so a host must refuse a kind that it does not know.
 */
DX_API dx_expr dx_lower_extended(dx_scope *scope, dx_expr e);

/**
 * The value of `e` where each `variables[i]` is `values[i]`, as a constant or a list of constants.
 * As in a dx_proof, a variable is a symbol or an axis, with a constant, or an input or tensor, with
 * a list of constants and holes. Nothing is compiled, the scope does not change, and its examples
 * do not count.
 *
 * Only what `e` uses needs a value, which may also follow from the signature or the facts.
 * DX_ERROR_NAME for one that has none, and for a symbol that neither `e` nor the scope has.
 * A guard or a signature that the values break fails as it would in a program, and values that are
 * found to leave the other variables none are DX_ERROR_CONTRADICTION. The call costs what `e` does,
 * and the guards on these variables.
 */
DX_API dx_expr dx_evaluate_at(dx_scope *scope, dx_expr e, const dx_expr *variables,
                              const dx_expr *values, size_t count);

/**
 * Writes what a program would check for each of the scope's guards: `true` if the
 * others imply it, or else its condition, simplified without assuming itself.
 * DX_ERROR_ARGUMENT if `capacity` is less than dx_guard_count.
 */
DX_API dx_status dx_simplify_guards(dx_scope *scope, dx_expr *conditions, size_t capacity);

/** Inclusive bounds. Where there is none, the flag is false and the value is the end of int64_t. */
typedef struct dx_range {
    int64_t low, high;
    bool has_low, has_high;
} dx_range;

/** Bounds a number. */
DX_API dx_status dx_bounds(dx_scope *scope, dx_expr e, dx_range *range);

/** The most bytes that a tensor of this shape can need, or DX_DYNAMIC if no bound is found. */
DX_API dx_status dx_most_bytes(dx_scope *scope, dx_expr shape, int64_t element_size,
                               int64_t *bytes);

typedef enum dx_truth { DX_UNKNOWN = 0, DX_TRUE = 1, DX_FALSE = 2, DX_DEPENDS = 3 } dx_truth;

/**
 * For DX_DEPENDS, two points checked by evaluation, ready for dx_substitute.
 * A name is a symbol or an axis, with a constant as its value, or a whole input,
 * with a list. The scope owns the arrays until the next call on it.
 */
typedef struct dx_proof {
    dx_truth truth;
    size_t count;
    const dx_expr *names, *true_at, *false_at;
} dx_proof;

/** Decides a condition, within the scope's budget. */
DX_API dx_status dx_prove(dx_scope *scope, dx_expr condition, dx_proof *proof);

/** Asks only "provably true?", which is cheaper. Not proved does not mean false. */
DX_API dx_status dx_prove_true(dx_scope *scope, dx_expr condition, bool *proved);

/** dx_prove_true for the equality of two numbers or two shapes. */
DX_API dx_status dx_prove_equal(dx_scope *scope, dx_expr a, dx_expr b, bool *proved);

/** dx_prove_true for `a % divisor == 0`. */
DX_API dx_status dx_prove_divisible(dx_scope *scope, dx_expr a, dx_expr divisor, bool *proved);

#define DX_DEFAULT_BUDGET 1000000

/** Sets the steps that one question may take before its answer is DX_UNKNOWN. */
DX_API void dx_set_budget(dx_scope *scope, uint64_t steps);

#ifdef __cplusplus
}
#endif

#endif
