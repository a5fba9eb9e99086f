/* The evaluator's fast path. It calls nothing but in its last act, so it has little to save. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/program.h"

/* Each of these says whether it went well. If not, what it wrote is never read. */

static DX_INLINE bool copy_sizes(int64_t *to, const int64_t *sizes, size_t count)
{
    int64_t signs = 0;

    for (size_t i = 0; i < count; i++) {
        int64_t size = sizes[i];
        to[i] = size;
        signs |= size;
    }
    return signs >= 0;
}

static DX_INLINE bool read_input(const dx_instruction *at, const dx_dims *input, int64_t *work)
{
    if (input->rank - at->b > (size_t)at->second)
        return false;
    for (size_t axis = at->b; axis < input->rank; axis++)
        if (input->dims[axis] < 0)
            return false;
    return copy_sizes(work + at->to, input->dims, at->b);
}

static DX_INLINE bool multiply_sizes(const dx_dims *input, int64_t *result)
{
    int64_t product = 1;

    for (size_t axis = 0; axis < input->rank; axis++)
        if (!dx_checked_mul(product, input->dims[axis], &product))
            return false;
    *result = product;
    return true;
}

static DX_INLINE bool raise_to_small_power(int64_t base, int64_t exponent, int64_t *result)
{
    int64_t power = 1;

    if (exponent < 0 || exponent > 63)
        return false;
    for (; exponent > 0; exponent--)
        if (!dx_checked_mul(power, base, &power))
            return false;
    *result = power;
    return true;
}

/* `a // b` or `a % b`. Many processors divide far quicker in 32 bits. */
static DX_INLINE bool divide_words(int64_t a, int64_t b, bool wants_remainder, int64_t *result)
{
    if (DX_UNLIKELY(b == 0 || (uint64_t)(a | b) > UINT32_MAX))
        return (wants_remainder ? dx_checked_mod(a, b, result)
                                : dx_checked_floordiv(a, b, result)) == DX_OK;
    *result = wants_remainder ? (uint32_t)a % (uint32_t)b : (uint32_t)a / (uint32_t)b;
    return true;
}

static DX_INLINE int64_t divide_by_immediate(const dx_instruction *at, int64_t x,
                                             bool wants_remainder)
{
    if (DX_UNLIKELY((uint64_t)x >> DX_SMALL_BITS != 0))
        return wants_remainder ? dx_floor_remainder(x, at->first) : dx_floor_quotient(x, at->first);
    int64_t quotient = (int64_t)((uint64_t)x * (uint64_t)at->second >> at->shift);
    return wants_remainder ? x - quotient * at->first : quotient;
}

static DX_INLINE bool compute_source(const dx_instruction *at, const int64_t *work,
                                     dx_source source, bool is_scaled, int64_t *x)
{
    *x = work[at->a];
    if ((source == DX_SOURCE_SUM && !dx_checked_add(*x, work[at->b], x)) ||
        (source == DX_SOURCE_DIFFERENCE && !dx_checked_sub(*x, work[at->b], x)) ||
        (source == DX_SOURCE_PRODUCT && !dx_checked_mul(*x, work[at->b], x)))
        return false;
    return !is_scaled || (dx_checked_mul(*x, at->factor, x) && dx_checked_add(*x, at->addend, x));
}

static DX_INLINE bool passes_test(const dx_instruction *at, int64_t x)
{
    return (uint64_t)x - (uint64_t)at->first <= (uint64_t)at->second;
}

static DX_INLINE int64_t compute_ending(const dx_instruction *at, dx_ending ending, int64_t x)
{
    switch (ending) {
    case DX_ENDING_SHIFT:
        return x < 0 ? ~(~x >> at->shift) : x >> at->shift;
    case DX_ENDING_MASK:
        return x & at->first;
    case DX_ENDING_DIVIDE:
    case DX_ENDING_MODULO:
        return divide_by_immediate(at, x, ending == DX_ENDING_MODULO);
    case DX_ENDING_CLAMP:
        return dx_lesser(dx_greater(x, at->first), at->second);
    case DX_ENDING_TEST:
        return passes_test(at, x);
    default:
        return x;
    }
}

static DX_INLINE void gather_results(const uint32_t *sources, size_t count, int64_t *work)
{
    size_t i = 0;

    for (; i + 4 <= count; i += 4) {
        work[i] = work[sources[i]];
        work[i + 1] = work[sources[i + 1]];
        work[i + 2] = work[sources[i + 2]];
        work[i + 3] = work[sources[i + 3]];
    }
    for (; i < count; i++)
        work[i] = work[sources[i]];
}

/* clang-format off */

#define FOR_EACH_ENDING(X, source, is_scaled)                                              \
    X(source, is_scaled, KEEP) X(source, is_scaled, SHIFT) X(source, is_scaled, MASK)      \
    X(source, is_scaled, DIVIDE) X(source, is_scaled, MODULO) X(source, is_scaled, CLAMP)  \
    X(source, is_scaled, TEST) X(source, is_scaled, REQUIRE)

#define FOR_EACH_FUSION(X)                                              \
    FOR_EACH_ENDING(X, WORD, 0)       FOR_EACH_ENDING(X, WORD, 1)       \
    FOR_EACH_ENDING(X, SUM, 0)        FOR_EACH_ENDING(X, SUM, 1)        \
    FOR_EACH_ENDING(X, DIFFERENCE, 0) FOR_EACH_ENDING(X, DIFFERENCE, 1) \
    FOR_EACH_ENDING(X, PRODUCT, 0)    FOR_EACH_ENDING(X, PRODUCT, 1)

#define FUSION_NUMBER(source, is_scaled, ending) \
    DX_FUSED_HANDLER(DX_SOURCE_##source, is_scaled, DX_ENDING_##ending)

/* With labels as values each handler jumps to the next itself, which predicts better. */
#if DX_EXTENSIONS
#define HANDLER_ADDRESS(name) [DX_DO_##name] = __extension__ &&on_##name,
#define FUSION_ADDRESS(source, is_scaled, ending) \
    [FUSION_NUMBER(source, is_scaled, ending)] = __extension__ &&on_##source##is_scaled##ending,
#define GO_TO_HANDLER() __extension__({ goto *handlers[at->handler]; })
#else
#define HANDLER_CASE(name) case DX_DO_##name: goto on_##name;
#define FUSION_CASE(source, is_scaled, ending) \
    case FUSION_NUMBER(source, is_scaled, ending): goto on_##source##is_scaled##ending;
#define GO_TO_HANDLER() goto dispatch
#endif

#define GO_ON_IF(went_well)          \
    if (DX_UNLIKELY(!(went_well)))   \
        goto give_up;                \
    at++;                            \
    GO_TO_HANDLER()

#define STORE_AND_GO_ON(value) \
    work[at->to] = (value);    \
    at++;                      \
    GO_TO_HANDLER()

#define INPUT_HANDLER(count)                            \
    on_INPUT_##count:                                   \
    if (DX_UNLIKELY(inputs[at->a].rank != (count)))     \
        goto on_INPUT;                                  \
    GO_ON_IF(copy_sizes(work + at->to, inputs[at->a].dims, count));

#define FUSION_HANDLER(source, is_scaled, ending)                                     \
    on_##source##is_scaled##ending:                                                   \
    if (DX_UNLIKELY(!compute_source(at, work, DX_SOURCE_##source, is_scaled, &x)))    \
        goto give_up;                                                                 \
    if (DX_ENDING_##ending == DX_ENDING_REQUIRE && DX_UNLIKELY(!passes_test(at, x)))  \
        goto refuse;                                                                  \
    STORE_AND_GO_ON(compute_ending(at, DX_ENDING_##ending, x));

/* NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size) */
static dx_status execute(const dx_program *program, const dx_dims *inputs, const dx_instruction *at,
                         const int64_t *parameters, dx_error *error, int64_t *work)
{
    int64_t x;

#if DX_EXTENSIONS
    static const void *const handlers[] = {
        DX_SIMPLE_HANDLERS(HANDLER_ADDRESS) FOR_EACH_FUSION(FUSION_ADDRESS)
    };
    GO_TO_HANDLER();
#else
dispatch:
    switch (at->handler) {
        DX_SIMPLE_HANDLERS(HANDLER_CASE) FOR_EACH_FUSION(FUSION_CASE)
        default: goto give_up;
    }
#endif

    INPUT_HANDLER(1) INPUT_HANDLER(2) INPUT_HANDLER(3) INPUT_HANDLER(4)
    FOR_EACH_FUSION(FUSION_HANDLER)

        /* clang-format on */
        on_INPUT : GO_ON_IF(read_input(at, &inputs[at->a], work));
on_PARAMETERS:
    GO_ON_IF(copy_sizes(work + at->to, parameters + at->a, at->b - at->a));
on_SIGNED:
    STORE_AND_GO_ON(parameters[at->a]);
on_SET:
    STORE_AND_GO_ON(at->first);
on_LAST_AXIS:
    STORE_AND_GO_ON(inputs[at->a].dims[inputs[at->a].rank - at->b]);
on_RANK:
    STORE_AND_GO_ON((int64_t)inputs[at->a].rank);
on_NUMEL:
    GO_ON_IF(multiply_sizes(&inputs[at->a], &work[at->to]));
on_FLOORDIV:
    GO_ON_IF(divide_words(work[at->a], work[at->b], false, &work[at->to]));
on_MOD:
    GO_ON_IF(divide_words(work[at->a], work[at->b], true, &work[at->to]));
on_CEILDIV:
    GO_ON_IF(dx_checked_ceildiv(work[at->a], work[at->b], &work[at->to]) == DX_OK);
on_EXACTDIV:
    GO_ON_IF(divide_words(work[at->a], work[at->b], false, &work[at->to]) &&
             (uint64_t)work[at->to] * (uint64_t)work[at->b] == (uint64_t)work[at->a]);
on_ALIGN:
    GO_ON_IF(work[at->b] > 0 && dx_checked_mul(dx_ceil_quotient(work[at->a], work[at->b]),
                                               work[at->b], &work[at->to]));
on_POW:
    GO_ON_IF(raise_to_small_power(work[at->a], work[at->b], &work[at->to]));
on_MIN:
    STORE_AND_GO_ON(dx_lesser(work[at->a], work[at->b]));
on_MAX:
    STORE_AND_GO_ON(dx_greater(work[at->a], work[at->b]));
on_ABS:
    GO_ON_IF(dx_checked_mul(work[at->a], work[at->a] < 0 ? -1 : 1, &work[at->to]));
on_SELECT:
    STORE_AND_GO_ON(work[work[at->first] ? at->a : at->b]);
on_COPY:
    work[at->to] = (int64_t)inputs[at->a].rank;
    GO_ON_IF(copy_sizes(work + at->to + 1, inputs[at->a].dims, inputs[at->a].rank));
on_GATHER:
    gather_results(program->sources, program->image.results.count, work);
on_DONE:
    return DX_OK;

refuse:
    if (!error && at->refusal != DX_OK)
        return (dx_status)at->refusal;
give_up:
    return dx_run_carefully(program, inputs, parameters, work, at < program->accepting, error);
}

static DX_COLD dx_status refuse_count(dx_error *error, const char *quantity, size_t needed,
                                      const char *noun, size_t given)
{
    dx_set_error(error, DX_ERROR_ARGUMENT, "the program takes %s%zu %s%s, but was given %zu",
                 quantity, needed, noun, needed == 1 ? "" : "s", given);
    if (error) {
        error->values[0] = (int64_t)given;
        error->values[1] = (int64_t)needed;
    }
    return DX_ERROR_ARGUMENT;
}

static DX_INLINE dx_status check_counts(const dx_program *program, size_t input_count,
                                        size_t parameter_count, size_t work_count, dx_error *error)
{
    if (DX_UNLIKELY(!program))
        return dx_set_error(error, DX_ERROR_ARGUMENT, "the program to run is NULL");
    if (DX_UNLIKELY(input_count != program->input_count) &&
        (input_count < program->input_count || !program->image.takes_more_inputs))
        return refuse_count(error, program->image.takes_more_inputs ? "at least " : "",
                            program->input_count, "input", input_count);
    if (DX_UNLIKELY(parameter_count != program->parameter_count))
        return refuse_count(error, "", program->parameter_count, "parameter", parameter_count);
    if (DX_UNLIKELY(work_count < program->work_count))
        return refuse_count(error, "working memory of ", program->work_count, "word", work_count);
    return DX_OK;
}

dx_status dx_run(const dx_program *program, const dx_dims *inputs, size_t input_count,
                 const int64_t *parameters, size_t parameter_count, int64_t *work,
                 size_t work_count, dx_error *error)
{
    if (check_counts(program, input_count, parameter_count, work_count, error) != DX_OK)
        return DX_ERROR_ARGUMENT;
    return execute(program, inputs, program->instructions, parameters, error, work);
}

dx_status dx_accepts(const dx_program *program, const dx_dims *inputs, size_t input_count,
                     const int64_t *parameters, size_t parameter_count, int64_t *work,
                     size_t work_count)
{
    if (check_counts(program, input_count, parameter_count, work_count, NULL) != DX_OK)
        return DX_ERROR_ARGUMENT;
    return execute(program, inputs, program->accepting, parameters, NULL, work);
}
