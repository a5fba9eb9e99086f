/* What a program means: every step in order, then the checks, then the results. */
#include "runtime/careful.h"

#include "base/arithmetic.h"
#include "runtime/pieces.h"
#include "runtime/program.h"

_Static_assert(sizeof(dx_fault) == sizeof(int64_t), "a register holds a fault");

dx_careful_run dx_careful_run_in(const dx_image *image, const dx_dims *inputs, int64_t *work)
{
    int64_t *registers = work + dx_output_words(image);

    return (dx_careful_run){image, inputs, registers,
                            (uint64_t *)(registers + dx_register_count(image))};
}

dx_status dx_take_input(const dx_careful_run *run, uint32_t index, uint32_t first_axis,
                        dx_error *error)
{
    const dx_image_input *input = &run->image->inputs.items[index];

    if (input->rule == DX_INPUT_IGNORED)
        return DX_OK;
    dx_dims given = run->inputs[index];
    if (given.rank < input->rank ||
        given.rank > (input->rule == DX_INPUT_EXACT_RANK ? input->rank : DX_MAX_RANK))
        return dx_report_rank(run, index, error);
    for (uint32_t axis = 0; axis < given.rank; axis++) {
        if (given.dims[axis] < 0)
            return dx_report_size(run, index, axis, error);
        if (axis < input->rank)
            dx_set_value(run, first_axis + axis, given.dims[axis]);
    }
    return DX_OK;
}

dx_status dx_take_inputs(const dx_careful_run *run, dx_error *error)
{
    const dx_image *image = run->image;
    uint32_t first_axis = image->parameters.count;
    dx_status status = DX_OK;

    dx_clear_faults(run);
    for (uint32_t i = 0; i < image->inputs.count && status == DX_OK; i++) {
        status = dx_take_input(run, i, first_axis, error);
        first_axis += image->inputs.items[i].rank;
    }
    return status;
}

dx_status dx_take_parameter(const dx_careful_run *run, uint32_t index, int64_t value,
                            dx_error *error)
{
    dx_set_value(run, index, value);
    if (value < 0 && !dx_parameter_is(run->image, index, DX_PARAMETER_SIGNED))
        return dx_report_parameter(run, index, error);
    return DX_OK;
}

/* A step that reads no register. */
static dx_status apply_leaf(const dx_careful_run *run, const dx_image_step *step, int64_t *result)
{
    if (step->opcode == DX_OP_CONSTANT) {
        *result = dx_step_constant(step);
        return DX_OK;
    }
    if (dx_steps[step->opcode].takes == DX_TAKES_LISTS)
        return dx_run_on_runs(run->image, run->inputs, step, result);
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

void dx_take_step(const dx_careful_run *run, uint32_t reg)
{
    dx_outcome outcome = run_step(run, reg);

    if (outcome.fault.code == DX_OK)
        dx_set_value(run, reg, outcome.value);
    else
        dx_set_fault(run, reg, outcome.fault);
}

dx_status dx_run_and_check(const dx_careful_run *run, dx_error *error)
{
    const dx_image *image = run->image;

    for (uint32_t reg = image->first_step, count = dx_register_count(image); reg < count; reg++)
        dx_take_step(run, reg);
    for (uint32_t i = 0; i < image->checks.count; i++)
        if (dx_is_broken(run, image->checks.items[i].condition))
            return dx_report_check(run, i, error);
    return DX_OK;
}

dx_status dx_give_results(const dx_careful_run *run, int64_t *work, dx_error *error)
{
    const dx_image *image = run->image;
    int64_t *outputs = work;

    for (uint32_t i = 0; i < image->results.count; i++) {
        uint32_t reg = image->results.items[i], code = dx_fault_of(run, reg).code;
        if (code != DX_OK && code != DX_ERROR_UNDECIDED)
            return dx_report_result(run, i, error);
        *work++ = code == DX_OK ? run->registers[reg] : DX_DYNAMIC;
    }
    for (uint32_t i = 0; i < image->copies.count; i++, work += DX_COPY_WORDS) {
        dx_dims input = run->inputs[image->copies.items[i]];
        work[0] = (int64_t)input.rank;
        for (size_t axis = 0; axis < input.rank; axis++)
            work[1 + axis] = input.dims[axis];
    }
    return dx_assemble_lists(image, run->inputs, outputs, error);
}

dx_status dx_run_carefully(const dx_program *program, const dx_dims *inputs,
                           const int64_t *parameters, int64_t *work, dx_error *error)
{
    dx_careful_run run = dx_careful_run_in(&program->image, inputs, work);
    dx_status status = dx_take_inputs(&run, error);

    for (uint32_t i = 0; i < program->parameter_count && status == DX_OK; i++)
        status = dx_take_parameter(&run, i, parameters[i], error);
    if (status == DX_OK)
        status = dx_run_and_check(&run, error);
    return status == DX_OK && program->acceptor ? dx_give_results(&run, work, error) : status;
}
