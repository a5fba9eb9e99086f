/* What a program means: every step in order, then the checks, then the results. */
#include "runtime/careful.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/pieces.h"
#include "runtime/program.h"

_Static_assert(sizeof(dx_fault) == sizeof(int64_t), "a register holds a fault");

static dx_careful_run careful_run_in(const dx_program *program, const dx_dims *inputs,
                                     int64_t *work)
{
    const dx_image *image = &program->image;
    int64_t *registers = work + dx_output_words(image);

    return (dx_careful_run){image, inputs, registers,
                            (uint64_t *)(registers + dx_register_count(image))};
}

static void set_fault(const dx_careful_run *run, uint32_t reg, dx_fault fault)
{
    memcpy(&run->registers[reg], &fault, sizeof fault);
    run->faulty[reg / 64] |= UINT64_C(1) << reg % 64;
}

static dx_status take_inputs(const dx_careful_run *run, dx_error *error)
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
    return DX_OK;
}

/* The parameters of a run, of which one that `is_partial` may lack some. */
typedef struct given_parameters {
    const int64_t *values;
    const bool *is_given;
    bool is_partial;
} given_parameters;

static dx_status take_parameters(const dx_careful_run *run, given_parameters given, dx_error *error)
{
    const dx_image *image = run->image;

    for (uint32_t i = 0; i < image->parameters.count; i++) {
        bool is_data = dx_parameter_is(image, i, DX_PARAMETER_DATA);
        if (!given.is_partial || (given.is_given ? given.is_given[i] : !is_data)) {
            run->registers[i] = given.values[i];
            if (given.values[i] < 0 && !dx_parameter_is(image, i, DX_PARAMETER_SIGNED))
                return dx_report_parameter(run, i, error);
        } else if (is_data) {
            set_fault(run, i, (dx_fault){i, DX_ERROR_UNDECIDED, false});
        } else {
            return dx_set_error(error, DX_ERROR_ARGUMENT,
                                "the parameter `%.*s` needs a value, as it does not depend on data",
                                DX_SHOW(dx_image_name(image, image->parameters.items[i].name)));
        }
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

static dx_status give_results(const dx_careful_run *run, int64_t *work, dx_error *error)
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

static dx_status run_steps(const dx_program *program, const dx_dims *inputs, given_parameters given,
                           int64_t *work, dx_error *error)
{
    const dx_image *image = &program->image;
    dx_careful_run run = careful_run_in(program, inputs, work);
    uint32_t count = dx_register_count(image);
    dx_status status = take_inputs(&run, error);

    for (uint32_t reg = 0; reg < count; reg += 64)
        run.faulty[reg / 64] = 0;
    if (status != DX_OK || (status = take_parameters(&run, given, error)) != DX_OK)
        return status;
    for (uint32_t reg = image->first_step; reg < count; reg++) {
        dx_outcome outcome = run_step(&run, reg);
        run.registers[reg] = outcome.value;
        if (outcome.fault.code != DX_OK)
            set_fault(&run, reg, outcome.fault);
    }
    for (uint32_t i = 0; i < image->checks.count; i++)
        if (dx_is_broken(&run, image->checks.items[i].condition))
            return dx_report_check(&run, i, error);
    return program->acceptor ? give_results(&run, work, error) : DX_OK;
}

dx_status dx_run_carefully(const dx_program *program, const dx_dims *inputs,
                           const int64_t *parameters, int64_t *work, dx_error *error)
{
    return run_steps(program, inputs, (given_parameters){parameters, NULL, false}, work, error);
}

dx_status dx_run_partial(const dx_program *program, const dx_dims *inputs, size_t input_count,
                         const int64_t *parameters, const bool *is_given, size_t parameter_count,
                         int64_t *work, size_t work_count, dx_error *error)
{
    if (program && program->image.takes_more_inputs && input_count > program->input_count)
        input_count = program->input_count;
    if (!program || input_count != program->input_count ||
        parameter_count != program->parameter_count || work_count < program->work_count)
        return dx_report_counts(program, input_count, parameter_count, work_count, error);
    return run_steps(program, inputs, (given_parameters){parameters, is_given, true}, work, error);
}

bool dx_output_is_known(const dx_program *program, const int64_t *work, size_t index,
                        size_t element)
{
    dx_port port = dx_output_port(program, index);

    if (port.type != DX_TYPE_LIST ? port.type == DX_TYPE_INVALID || element > 0
                                  : element >= dx_output_dims(program, work, index).rank)
        return false;
    if (port.rank == DX_DYNAMIC)
        return dx_output_dims(program, work, index).dims[element] != DX_DYNAMIC;
    const dx_careful_run run = careful_run_in(program, NULL, (int64_t *)work);
    return !dx_is_faulty(&run, program->image.results.items[port.offset + element]);
}
