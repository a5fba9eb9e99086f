/*
 * Which sizes work: what a scope's program accepts, said one size at a time.
 * A *size* here is a symbol, or an axis that has no name. Overflow is left out of
 * account. Failures are as in scope.h.
 */
#ifndef DIMEXPR_SIZES_H
#define DIMEXPR_SIZES_H

#include <dimexpr/algebra.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A condition that the program puts on one size, or on several together. */
typedef struct dx_size_rule {
    dx_expr size;      /* invalid for a rule that is not about one size */
    dx_expr condition; /* such as `h >= 188 and h % 16 == 12` */
    dx_text origin; /* of the guard that sets the limit, or empty; lasts until the scope changes */
    dx_range range; /* the least and the greatest value that satisfy the condition */
    int64_t period; /* with which its highest values repeat; 0 if that is not known, and then
                       `range` only encloses them */
    bool uses_data; /* it is about a size that depends on data, which a run may not be given */
    uint8_t reserved[23];
} dx_size_rule;

/**
 * Finds a rule for each size that is restricted, and then those that relate several, and last
 * those that use data. Together they accept what the program does: they cover its guards of every
 * kind, its signature, and that its outputs have values. If they are found to accept nothing, the
 * one rule is `false`.
 *
 * Writes as many as fit in `capacity`, and returns how many there are. 0 on failure.
 */
DX_API size_t dx_size_rules(dx_scope *scope, dx_size_rule *rules, size_t capacity);

/**
 * The rule for one size, narrowed to the bounds that the rules on several sizes are found to imply.
 * DX_ERROR_NAME for a symbol that the scope has not met, and DX_ERROR_ARGUMENT for a number that is
 * not one size, such as `2 * n`.
 */
DX_API dx_status dx_size_rule_for(dx_scope *scope, dx_expr size, dx_size_rule *rule);

/** Writes the rules as `dimexpr sizes` does, one a line, like `snprintf`. 0 on failure. */
DX_API size_t dx_print_size_rules(dx_scope *scope, char *buffer, size_t capacity);

typedef enum dx_direction { DX_DOWN = -1, DX_UP = 1 } dx_direction;

/**
 * The nearest value of a size, from `value` on in one direction, that satisfies a condition on that
 * size alone, such as its rule's. This is the size to pad or crop to. `*is_found` is false if there
 * is none. DX_ERROR_UNDECIDED if the condition is not periodic, and a search gives up.
 */
DX_API dx_status dx_nearest_size(dx_scope *scope, dx_expr size, dx_expr condition, int64_t value,
                                 dx_direction direction, int64_t *nearest, bool *is_found);

#ifdef __cplusplus
}
#endif

#endif
