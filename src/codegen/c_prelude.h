/*
 * What emitted C has beside the functions of base/arithmetic.h, and under the same rules. Here
 * failures pass from step to step, as they do in dx_run_step. The library compiles this only to
 * check it.
 */
#ifndef DX_CODEGEN_C_PRELUDE_H
#define DX_CODEGEN_C_PRELUDE_H

#include "base/slicing.h"

typedef struct {
    /* A value, or 0 and the status of the step that failed, which ends the run only if it is
     * needed. The status is negated for a product that overflowed: times 0, that is 0. */
    int64_t value;
    int error;
} dx_c_number;

static inline dx_c_number dx_c_of(int64_t value)
{
    return (dx_c_number){value, 0};
}

static inline dx_c_number dx_c_result(dx_c_number a, dx_c_number b, int status, int64_t value)
{
    const int error = a.error ? a.error : b.error;
    if (error)
        return (dx_c_number){0, error < 0 ? -error : error};
    return (dx_c_number){status ? 0 : value, status};
}

static inline int dx_c_refuse(const char **why, int status, const char *text)
{
    if (why)
        *why = text;
    return status;
}

static inline int dx_c_fail(const char **why, int error)
{
    return dx_c_refuse(why, error < 0 ? -error : error,
                       error == DX_ERROR_DIVISION_BY_ZERO ? "division by zero"
                       : error == DX_ERROR_DOMAIN
                           ? "a number is not whole, or an operand is too low"
                       : error == DX_ERROR_SHAPE ? "an output has a negative size"
                                                 : "a step overflows 64 bits");
}

static inline bool dx_c_negative(const int64_t *sizes, size_t rank)
{
    int64_t signs = 0;
    for (size_t i = 0; i < rank; i++)
        signs |= sizes[i];
    return signs < 0;
}

static inline dx_c_number dx_c_add(dx_c_number a, dx_c_number b)
{
    int64_t sum;
    const bool fits = dx_checked_add(a.value, b.value, &sum);
    return dx_c_result(a, b, fits ? DX_OK : DX_ERROR_OVERFLOW, sum);
}

static inline dx_c_number dx_c_sub(dx_c_number a, dx_c_number b)
{
    int64_t difference;
    const bool fits = dx_checked_sub(a.value, b.value, &difference);
    return dx_c_result(a, b, fits ? DX_OK : DX_ERROR_OVERFLOW, difference);
}

static inline dx_c_number dx_c_mul(dx_c_number a, dx_c_number b)
{
    const dx_c_number overflow = {0, -DX_ERROR_OVERFLOW};
    int64_t product;
    if (a.error > 0 || b.error > 0)
        return dx_c_result(a, b, DX_OK, 0);
    if (a.error || b.error)
        return (a.error || a.value) && (b.error || b.value) ? overflow : dx_c_of(0);
    return dx_checked_mul(a.value, b.value, &product) ? dx_c_of(product) : overflow;
}

static inline dx_c_number dx_c_pow(dx_c_number a, dx_c_number b)
{
    int64_t power;
    const int status = (int)dx_checked_pow(a.value, b.value, &power);
    return dx_c_result(a, b, status == DX_ERROR_OVERFLOW ? -status : status, power);
}

static inline dx_c_number dx_c_numel(const int64_t *sizes, size_t rank)
{
    int64_t count;
    const int status = (int)dx_checked_product(sizes, rank, &count);
    return (dx_c_number){status ? 0 : count, -status};
}

static inline dx_c_number dx_c_size(dx_c_number a)
{
    return dx_c_result(a, a, a.value < 0 ? DX_ERROR_SHAPE : DX_OK, a.value);
}

static inline dx_c_number dx_c_neg(dx_c_number a)
{
    return dx_c_sub(dx_c_of(0), a);
}

static inline dx_c_number dx_c_abs(dx_c_number a)
{
    return a.error || a.value < 0 ? dx_c_neg(a) : a;
}

static inline dx_c_number dx_c_min(dx_c_number a, dx_c_number b)
{
    return dx_c_result(a, b, DX_OK, dx_lesser(a.value, b.value));
}

static inline dx_c_number dx_c_max(dx_c_number a, dx_c_number b)
{
    return dx_c_result(a, b, DX_OK, dx_greater(a.value, b.value));
}

static inline dx_c_number dx_c_and(dx_c_number a, dx_c_number b)
{
    return (!a.error && !a.value) || (!b.error && !b.value) ? dx_c_of(0) : a.error ? a : b;
}

static inline dx_c_number dx_c_or(dx_c_number a, dx_c_number b)
{
    return a.value || b.value ? dx_c_of(1) : a.error ? a : b;
}

static inline dx_c_number dx_c_not(dx_c_number a)
{
    return a.error ? a : dx_c_of(!a.value);
}

static inline dx_c_number dx_c_select(dx_c_number condition, dx_c_number a, dx_c_number b)
{
    return condition.error ? condition : condition.value ? a : b;
}

static inline dx_run_sizes dx_c_slice(const int64_t *dims, size_t rank, int start, int stop,
                                      int step)
{
    return (dx_run_sizes){dims, dx_indices_of((dx_slicing){start, stop, step}, (int64_t)rank)};
}

static inline bool dx_c_append(int64_t *list, dx_run_sizes a)
{
    if (list[0] + a.indices.count > DX_MAX_RANK)
        return false;
    for (int64_t i = 0; i < a.indices.count; i++)
        list[++list[0]] = dx_size_in_run(&a, i);
    return true;
}

static inline dx_c_number dx_c_on_runs(uint32_t opcode, dx_run_sizes a, dx_run_sizes b)
{
    int64_t value;
    const int status = (int)dx_compute_on_runs(opcode, &a, &b, &value);
    return (dx_c_number){status ? 0 : value, opcode == DX_OP_LIST_PRODUCT ? -status : status};
}

#endif
