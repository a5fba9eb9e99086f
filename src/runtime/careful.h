/* A run of an image's own steps, which goes on past a step that fails. */
#ifndef DX_RUNTIME_CAREFUL_H
#define DX_RUNTIME_CAREFUL_H

#include "base/step.h"
#include "runtime/image.h"

typedef struct dx_careful_run {
    const dx_image *image;
    const dx_dims *inputs;
    int64_t *registers; /* each a value, or the bytes of a dx_fault */
    uint64_t *faulty;   /* a bit for each register that has no value */
} dx_careful_run;

static inline bool dx_is_faulty(const dx_careful_run *run, uint32_t reg)
{
    return run->faulty[reg / 64] >> reg % 64 & 1;
}

static inline bool dx_register_is(const dx_careful_run *run, uint32_t reg, int64_t value)
{
    return !dx_is_faulty(run, reg) && run->registers[reg] == value;
}

/* Its code is DX_OK if the register has a value. */
static inline dx_fault dx_fault_of(const dx_careful_run *run, uint32_t reg)
{
    dx_fault fault = {0};

    if (dx_is_faulty(run, reg))
        memcpy(&fault, &run->registers[reg], sizeof fault);
    return fault;
}

static inline void dx_set_value(const dx_careful_run *run, uint32_t reg, int64_t value)
{
    run->registers[reg] = value;
    run->faulty[reg / 64] &= ~(UINT64_C(1) << reg % 64);
}

static inline void dx_set_fault(const dx_careful_run *run, uint32_t reg, dx_fault fault)
{
    memcpy(&run->registers[reg], &fault, sizeof fault);
    run->faulty[reg / 64] |= UINT64_C(1) << reg % 64;
}

static inline void dx_clear_faults(const dx_careful_run *run)
{
    for (uint32_t reg = 0; reg < dx_register_count(run->image); reg += 64)
        run->faulty[reg / 64] = 0;
}

/* Of a register that waits for something that was not given. */
static inline void dx_set_unknown(const dx_careful_run *run, uint32_t reg)
{
    dx_set_fault(run, reg, (dx_fault){reg, DX_ERROR_UNDECIDED, false});
}

/* Whether a condition is false or fails. One that waits for a missing parameter does neither. */
static inline bool dx_is_broken(const dx_careful_run *run, uint32_t reg)
{
    return !dx_register_is(run, reg, 1) && dx_fault_of(run, reg).code != DX_ERROR_UNDECIDED;
}

/* The words that a run takes, with the outputs. */
static inline size_t dx_careful_words(const dx_image *image)
{
    size_t registers = dx_register_count(image);

    return dx_output_words(image) + registers + (registers + 63) / 64;
}

dx_careful_run dx_careful_run_in(const dx_image *image, const dx_dims *inputs, int64_t *work);

/* The stages of a run, in order. */
dx_status dx_take_inputs(const dx_careful_run *run, dx_error *error);
dx_status dx_take_parameter(const dx_careful_run *run, uint32_t index, int64_t value,
                            dx_error *error);
dx_status dx_run_and_check(const dx_careful_run *run, dx_error *error);
dx_status dx_give_results(const dx_careful_run *run, int64_t *work, dx_error *error);

/* One of dx_take_inputs' inputs, whose axes go to the registers from `first_axis` on. */
dx_status dx_take_input(const dx_careful_run *run, uint32_t index, uint32_t first_axis,
                        dx_error *error);

/* Gives a step's register its value or its fault. */
void dx_take_step(const dx_careful_run *run, uint32_t reg);

/* report.c: each fills in the error, which may be NULL, and returns its code. */
DX_COLD dx_status dx_report_rank(const dx_careful_run *run, uint32_t input, dx_error *error);
DX_COLD dx_status dx_report_size(const dx_careful_run *run, uint32_t input, size_t axis,
                                 dx_error *error);
DX_COLD dx_status dx_report_parameter(const dx_careful_run *run, uint32_t parameter,
                                      dx_error *error);
DX_COLD dx_status dx_report_check(const dx_careful_run *run, uint32_t check, dx_error *error);
DX_COLD dx_status dx_report_result(const dx_careful_run *run, uint32_t result, dx_error *error);

#endif
