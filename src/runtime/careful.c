/* What a program means: every step in order, then the checks, then the results. */
#include "runtime/careful.h"

#include "base/arithmetic.h"
#include "runtime/program.h"

_Static_assert(sizeof(dx_fault) == sizeof(int64_t), "a register holds a fault");

static dx_status take_arguments(const dx_careful_run *run, const int64_t *parameters,
                                dx_error *error)
{
    const dx_image *image = run->image;
    int64_t *next = run->registers + image->parameters.count;

    for (uint32_t i = 0; i < image->inputs.count; i++) {
        const dx_image_input *input = &image->inputs.items[i];
        if (input->rule == DX_INPUT_IGNORED)
            continue;
        dx_dims given = run->inputs[i];
        if (given.rank < input->rank ||
            given.rank > (input->rule == DX_INPUT_EXACT_RANK ? input->rank : DX_MAX_RANK))
            return dx_report_rank(run, i, error);
        for (size_t axis = 0; axis < given.rank; axis++) {
            if (given.dims[axis] < 0)
                return dx_report_size(run, i, axis, error);
            if (axis < input->rank)
                *next++ = given.dims[axis];
        }
    }
    for (uint32_t i = 0; i < image->parameters.count; i++) {
        run->registers[i] = parameters[i];
        if (parameters[i] < 0 && !image->parameters.items[i].is_signed)
            return dx_report_parameter(run, i, error);
    }
    return DX_OK;
}

/* A step that reads no register. */
static dx_status apply_leaf(const dx_careful_run *run, const dx_image_step *step, int64_t *result)
{
    if (step->opcode == DX_OP_CONSTANT) {
        *result = dx_step_constant(step);
        return DX_OK;
    }
    dx_dims input = run->inputs[step->operands[0]];
    if (step->opcode == DX_OP_NUMEL)
        return dx_checked_product(input.dims, input.rank, result);
    *result = step->opcode == DX_OP_RANK ? (int64_t)input.rank
                                         : input.dims[input.rank - step->operands[1]];
    return DX_OK;
}

static dx_outcome run_step(const dx_careful_run *run, uint32_t reg)
{
    const dx_image_step *step = dx_step_of(run->image, reg);
    dx_outcome operands[DX_COUNT(step->operands)], leaf;
    uint32_t arity = dx_step_arity(step);

    for (uint32_t i = 0; i < arity; i++)
        operands[i] =
            (dx_outcome){run->registers[step->operands[i]], dx_fault_of(run, step->operands[i])};
    if (arity > 0)
        return dx_run_step(step->opcode, operands, reg);
    leaf.fault = dx_fault_at(step->opcode, reg, apply_leaf(run, step, &leaf.value));
    return leaf;
}

static dx_status give_results(const dx_careful_run *run, int64_t *work, dx_error *error)
{
    const dx_image *image = run->image;

    for (uint32_t i = 0; i < image->results.count; i++) {
        if (dx_is_faulty(run, image->results.items[i]))
            return dx_report_result(run, i, error);
        *work++ = run->registers[image->results.items[i]];
    }
    for (uint32_t i = 0; i < image->copies.count; i++, work += DX_COPY_WORDS) {
        dx_dims input = run->inputs[image->copies.items[i]];
        work[0] = (int64_t)input.rank;
        for (size_t axis = 0; axis < input.rank; axis++)
            work[1 + axis] = input.dims[axis];
    }
    return DX_OK;
}

dx_status dx_run_carefully(const dx_program *program, const dx_dims *inputs,
                           const int64_t *parameters, int64_t *work, dx_error *error)
{
    const dx_image *image = &program->image;
    uint32_t count = dx_register_count(image);
    int64_t *registers = work + dx_output_words(image);
    dx_careful_run run = {image, inputs, registers, (uint64_t *)(registers + count)};
    dx_status status = take_arguments(&run, parameters, error);

    if (status != DX_OK)
        return status;
    for (uint32_t reg = 0; reg < count; reg += 64)
        run.faulty[reg / 64] = 0;
    for (uint32_t reg = image->first_step; reg < count; reg++) {
        dx_outcome outcome = run_step(&run, reg);
        registers[reg] = outcome.value;
        if (outcome.fault.code != DX_OK) {
            memcpy(&registers[reg], &outcome.fault, sizeof outcome.fault);
            run.faulty[reg / 64] |= UINT64_C(1) << reg % 64;
        }
    }
    for (uint32_t i = 0; i < image->checks.count; i++)
        if (!dx_register_is(&run, image->checks.items[i].condition, 1))
            return dx_report_check(&run, i, error);
    return program->acceptor ? give_results(&run, work, error) : DX_OK;
}
