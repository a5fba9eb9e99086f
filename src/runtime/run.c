/* The evaluator's fast path. It holds nothing in a register across a call, so it has little to
 * save. */
#include "base/arithmetic.h"
#include "base/step.h"
#include "runtime/pieces.h"
#include "runtime/program.h"

/* A helper that returns false makes the run give up, and what it wrote is never read. */

static DX_INLINE const dx_dims *input_at(const dx_dims *inputs, const dx_instruction *at)
{
    return (const dx_dims *)(const void *)((const char *)inputs + at->first);
}

/* Checks the rank of an input, and its sizes from axis `first` on. */
static DX_INLINE bool check_axes_from(const dx_instruction *at, const dx_dims *input, size_t first)
{
    size_t axis = input->rank;

    if (DX_UNLIKELY(axis - first > (size_t)at->second))
        return false;
    for (; axis > first; axis--)
        if (DX_UNLIKELY(input->dims[axis - 1] < 0))
            return false;
    return true;
}

static DX_INLINE bool copy_sizes(int64_t *to, const int64_t *sizes, size_t count)
{
    while (count-- > 0) {
        to[count] = sizes[count];
        if (DX_UNLIKELY(to[count] < 0))
            return false;
    }
    return true;
}

/* The same with no loop, for a constant count from 1 to 4. */
static DX_INLINE bool copy_few_sizes(int64_t *to, const int64_t *sizes, size_t count)
{
    int64_t signs = to[0] = sizes[0];

    if (count > 1)
        signs |= to[1] = sizes[1];
    if (count > 2)
        signs |= to[2] = sizes[2];
    if (count > 3)
        signs |= to[3] = sizes[3];
    return signs >= 0;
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

/* `a // b` or `a % b`. Many processors divide far quicker in 32 bits. */
static DX_INLINE bool divide_words(int64_t a, int64_t b, bool wants_remainder, int64_t *result)
{
    if (DX_UNLIKELY(b == 0 || (uint64_t)(a | b) > UINT32_MAX))
        return (wants_remainder ? dx_checked_mod(a, b, result)
                                : dx_checked_floordiv(a, b, result)) == DX_OK;
    *result = wants_remainder ? (uint32_t)a % (uint32_t)b : (uint32_t)a / (uint32_t)b;
    return true;
}

static DX_INLINE bool align_word(int64_t a, int64_t multiple, int64_t *result)
{
    return multiple > 0 && dx_checked_mul(dx_ceil_quotient(a, multiple), multiple, result);
}

static DX_INLINE bool is_small_dividend(int64_t x)
{
    return (uint64_t)x < UINT64_C(1) << DX_SMALL_BITS;
}

static DX_INLINE bool compute_source(const dx_instruction *at, const int64_t *work,
                                     dx_source source, bool is_scaled, int64_t *x)
{
    *x = work[at->a];
    if (source == DX_SOURCE_SUM && DX_UNLIKELY(!dx_checked_add(*x, work[at->b], x)))
        return false;
    if (source == DX_SOURCE_DIFFERENCE && DX_UNLIKELY(!dx_checked_sub(*x, work[at->b], x)))
        return false;
    if (source == DX_SOURCE_PRODUCT && DX_UNLIKELY(!dx_checked_mul(*x, work[at->b], x)))
        return false;
    if (is_scaled && DX_UNLIKELY(!dx_checked_mul(*x, at->factor, x)))
        return false;
    return !is_scaled || !DX_UNLIKELY(!dx_checked_add(*x, at->addend, x));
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
        return (int64_t)((uint64_t)x * (uint64_t)at->second >> at->shift);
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

/* Inputs past those that the program mentions are ignored, and any other count is wrong. */
static DX_NOINLINE dx_status run_on_other_counts(const dx_program *program, const dx_dims *inputs,
                                                 size_t input_count, const int64_t *parameters,
                                                 size_t parameter_count, int64_t *work,
                                                 size_t work_count, dx_error *error)
{
    if (program && program->image.takes_more_inputs && input_count > program->input_count)
        return dx_run(program, inputs, program->input_count, parameters, parameter_count, work,
                      work_count, error);
    return dx_report_counts(program, input_count, parameter_count, work_count, error);
}

typedef struct run_state {
    const dx_instruction *at;
    const dx_dims *inputs;
    int64_t *work;
} run_state;

/* clang-format off */

/* With labels as values each handler jumps to the next itself, which predicts better. A fence is
 * no instruction. It only keeps the compiler from sharing code between handlers, which would cost
 * jumps, and registers that every run must save. */
#if DX_EXTENSIONS
#define HANDLER_ADDRESS(name) [DX_DO_##name] = __extension__ &&on_##name,
#define FUSION_ADDRESS(source, is_scaled, ending) HANDLER_ADDRESS(source##is_scaled##ending)
#define FENCE() __asm__ volatile("" : "+r"(at) : "i"(__COUNTER__))
#define GO_TO_HANDLER() __extension__({ FENCE(); goto *handlers[at->handler]; })
#else
#define FENCE()
#define HANDLER_CASE(name) case DX_DO_##name: goto on_##name;
#define FUSION_CASE(source, is_scaled, ending) HANDLER_CASE(source##is_scaled##ending)
#define GO_TO_HANDLER() goto dispatch
#endif

#define GO_ON() \
    at++;       \
    GO_TO_HANDLER()

#define GO_ON_IF(went_well)        \
    if (DX_UNLIKELY(!(went_well))) \
        goto give_up;              \
    GO_ON()

#define STORE_AND_GO_ON(value) \
    x = (value);               \
    work[at->to] = x;          \
    GO_ON()

#define INPUT_HANDLER(count)                                                         \
    on_INPUT_##count:                                                                \
    input = input_at(inputs, at);                                                    \
    if (DX_UNLIKELY(input->rank != (count)) && !check_axes_from(at, input, count))   \
        goto give_up;                                                                \
    GO_ON_IF(copy_few_sizes(work + at->to, input->dims, count));

#define PARAMETERS_HANDLER(count) \
    on_PARAMETERS_##count:        \
    GO_ON_IF(copy_few_sizes(work + at->to, kept_parameters + at->a, count));

#define FUSION_HANDLER(source, is_scaled, ending)                                     \
    on_##source##is_scaled##ending:                                                   \
    if (DX_UNLIKELY(!compute_source(at, work, DX_SOURCE_##source, is_scaled, &x)))    \
        goto give_up;                                                                 \
    if (DX_ENDING_##ending == DX_ENDING_REQUIRE && DX_UNLIKELY(!passes_test(at, x)))  \
        goto refuse;                                                                  \
    if (DX_ENDING_##ending == DX_ENDING_DIVIDE && DX_UNLIKELY(!is_small_dividend(x))) \
        goto on_large_DIVIDE;                                                         \
    STORE_AND_GO_ON(compute_ending(at, DX_ENDING_##ending, x));

/* NOLINTNEXTLINE(readability-function-size) */
dx_status dx_run(const dx_program *program, const dx_dims *inputs, size_t input_count,
                 const int64_t *parameters, size_t parameter_count, int64_t *work,
                 size_t work_count, dx_error *volatile error)
{
    if (DX_UNLIKELY(!program || input_count != program->input_count ||
                    parameter_count != program->parameter_count || work_count < program->work_count))
        return run_on_other_counts(program, inputs, input_count, parameters, parameter_count, work, work_count, error);

    /* These three and `error` stay on the stack, to leave the registers to the handlers. */
    const dx_program *volatile kept_program = program;
    const int64_t *volatile kept_parameters = parameters;
    volatile run_state paused;
    const dx_instruction *at = program->instructions;
    const dx_dims *input = NULL;
    int64_t x = 0;

#if DX_EXTENSIONS
    static const void *const handlers[] = {
        DX_SIMPLE_HANDLERS(HANDLER_ADDRESS) DX_FUSED_HANDLERS(FUSION_ADDRESS)
    };
    GO_TO_HANDLER();
#else
dispatch:
    switch (at->handler) {
        DX_SIMPLE_HANDLERS(HANDLER_CASE) DX_FUSED_HANDLERS(FUSION_CASE)
        default: goto give_up;
    }
#endif

    INPUT_HANDLER(1) INPUT_HANDLER(2) INPUT_HANDLER(3) INPUT_HANDLER(4)
    PARAMETERS_HANDLER(1) PARAMETERS_HANDLER(2) PARAMETERS_HANDLER(3) PARAMETERS_HANDLER(4)
    DX_FUSED_HANDLERS(FUSION_HANDLER)

on_INPUT:
    input = input_at(inputs, at);
    /* clang-format on */
    GO_ON_IF(check_axes_from(at, input, at->b) && copy_sizes(work + at->to, input->dims, at->b));
on_large_DIVIDE:
    FENCE();
    STORE_AND_GO_ON(dx_floor_quotient(x, at->first));
on_SIGNED:
    STORE_AND_GO_ON(kept_parameters[at->a]);
on_SET:
    work[at->a] = at->first;
    work[at->b] = at->second;
    STORE_AND_GO_ON(at->addend);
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
on_ALIGN:
    GO_ON_IF(align_word(work[at->a], work[at->b], &work[at->to]));
on_MIN:
    STORE_AND_GO_ON(dx_lesser(work[at->a], work[at->b]));
on_MAX:
    STORE_AND_GO_ON(dx_greater(work[at->a], work[at->b]));
on_ON_RUNS:
    paused = (run_state){at, inputs, work};
    x = dx_run_on_runs(&kept_program->image, inputs, &kept_program->image.steps.items[at->a],
                       &work[at->to]);
    goto resume;
on_COMPUTE:
    paused = (run_state){at, inputs, work};
    x = dx_compute((uint32_t)at->first, work[at->a], work[at->b], &work[at->to]);
resume:
    at = paused.at;
    inputs = paused.inputs;
    work = paused.work;
    GO_ON_IF(x == DX_OK);
on_SELECT:
    STORE_AND_GO_ON(work[work[at->first] ? at->a : at->b]);
on_COPY:
    work[at->to] = (int64_t)inputs[at->a].rank;
    GO_ON_IF(copy_sizes(work + at->to + 1, inputs[at->a].dims, inputs[at->a].rank));
on_ASSEMBLE:
    gather_results(kept_program->sources, at->a, work);
    return dx_assemble_lists(&kept_program->image, inputs, work, error);
on_GATHER:
    gather_results(kept_program->sources, at->a, work);
on_DONE:
    return DX_OK;

refuse:
    if (!error && at->refusal != DX_OK)
        return (dx_status)at->refusal;
give_up:
    return dx_run_carefully(kept_program, inputs, kept_parameters, work, error);
}

dx_status dx_accepts(const dx_program *program, const dx_dims *inputs, size_t input_count,
                     const int64_t *parameters, size_t parameter_count, int64_t *work,
                     size_t work_count)
{
    return dx_run(program ? program->acceptor : NULL, inputs, input_count, parameters,
                  parameter_count, work, work_count, NULL);
}
