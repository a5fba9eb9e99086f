/* What a call is trying to do. It costs a few words, and becomes text only if the call fails. */
#ifndef DX_LAYOUT_ATTEMPT_H
#define DX_LAYOUT_ATTEMPT_H

#include "base/error.h"

/*
 * A message is "cannot ACTION: CAUSE". In the action, each of these shows the next operand:
 *   {s}  a dx_dims, as a shape     {l}  a dx_layout     {i}  an int64_t
 *   {n}  a dx_dims, as numbers     {e}  a dx_extent     {t}  a dx_text, quoted
 *                                  {r}  a dx_region
 */
typedef struct dx_attempt {
    const char *action;
    const void *operands[2];
    dx_error *error;
    const dx_text *labels; /* by which to name the axes, or NULL */
} dx_attempt;

#define DX_ATTEMPT(error, action, ...) ((dx_attempt){(action), {__VA_ARGS__}, (error), NULL})

#define DX_WHOLE_SHAPE SIZE_MAX

/* In the cause, {a} shows the axis, and {0} and {1} the error's two values. */
DX_COLD void dx_write_refusal(const dx_attempt *attempt, dx_status code, const char *cause,
                              size_t axis, int64_t first, int64_t second);

/* The same, where the compiler and the linter can see that it returns `code`. */
static inline dx_status dx_refuse(const dx_attempt *attempt, dx_status code, const char *cause,
                                  size_t axis, int64_t first, int64_t second)
{
    dx_write_refusal(attempt, code, cause, axis, first, second);
    return code;
}

/* Writes as far as the cause. Write that, then call dx_mark_cut. */
DX_COLD dx_writer dx_begin_refusal(const dx_attempt *attempt, dx_status code);

/* Leaves the function with the status of a step that fails. No layout call has anything to free. */
#define DX_TRY(call)                    \
    do {                                \
        dx_status step_status = (call); \
        if (step_status != DX_OK)       \
            return step_status;         \
    } while (0)

#endif
