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

static dx_status overflows_unless(bool fits)
{
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

/* The operators that cannot fail. */
static int64_t apply_total_opcode(uint32_t opcode, int64_t a, int64_t b)
{
    switch (opcode) {
    case DX_OP_MIN:
    case DX_OP_AND:
        return dx_lesser(a, b);
    case DX_OP_MAX:
    case DX_OP_OR:
        return dx_greater(a, b);
    case DX_OP_EQ:
        return a == b;
    case DX_OP_NE:
        return a != b;
    case DX_OP_LT:
        return a < b;
    case DX_OP_LE:
        return a <= b;
    case DX_OP_GT:
        return a > b;
    case DX_OP_GE:
        return a >= b;
    default:
        return !a;
    }
}

static dx_status apply_opcode(uint32_t opcode, int64_t a, int64_t b, int64_t *result)
{
    switch (opcode) {
    case DX_OP_SIZE:
        *result = a;
        return a < 0 ? DX_ERROR_SHAPE : DX_OK;
    case DX_OP_ADD:
        return overflows_unless(dx_checked_add(a, b, result));
    case DX_OP_SUB:
        return overflows_unless(dx_checked_sub(a, b, result));
    case DX_OP_MUL:
        return overflows_unless(dx_checked_mul(a, b, result));
    case DX_OP_FLOORDIV:
        return dx_checked_floordiv(a, b, result);
    case DX_OP_MOD:
        return dx_checked_mod(a, b, result);
    case DX_OP_CEILDIV:
        return dx_checked_ceildiv(a, b, result);
    case DX_OP_EXACTDIV:
        return dx_checked_exactdiv(a, b, result);
    case DX_OP_ALIGN:
        return dx_checked_align(a, b, result);
    case DX_OP_POW:
        return dx_checked_pow(a, b, result);
    case DX_OP_NEG:
    case DX_OP_ABS:
        return overflows_unless(dx_checked_mul(a, opcode == DX_OP_NEG || a < 0 ? -1 : 1, result));
    default:
        *result = apply_total_opcode(opcode, a, b);
        return DX_OK;
    }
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

/* Whether one operand alone is the step's result, whatever is wrong with the others. */
static bool find_deciding_operand(const dx_careful_run *run, const dx_image_step *step,
                                  uint32_t *decider)
{
    const uint32_t *operands = step->operands;
    uint32_t opcode = step->opcode;

    if (opcode == DX_OP_SELECT) {
        *decider = operands[dx_is_faulty(run, operands[0]) ? 0 : 2 - run->registers[operands[0]]];
        return true;
    }
    if (opcode != DX_OP_AND && opcode != DX_OP_OR && opcode != DX_OP_MUL)
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        *decider = operands[side];
        if (dx_register_is(run, *decider, opcode == DX_OP_OR) &&
            (opcode != DX_OP_MUL || dx_fault_of(run, operands[1 - side]).is_product))
            return true;
    }
    return false;
}

/* Computes a register. If that has no value, returns why. */
static dx_fault run_step(const dx_careful_run *run, uint32_t reg)
{
    const dx_image_step *step = dx_step_of(run->image, reg);
    uint32_t opcode = step->opcode, arity = dx_step_arity(step), decider;
    int64_t *registers = run->registers;
    dx_status status;

    if (find_deciding_operand(run, step, &decider)) {
        registers[reg] = registers[decider];
        return dx_fault_of(run, decider);
    }
    if (arity == 0) {
        status = apply_leaf(run, step, &registers[reg]);
    } else {
        uint32_t a = step->operands[0], b = step->operands[arity - 1];
        dx_fault first = dx_fault_of(run, dx_is_faulty(run, a) ? a : b);
        dx_fault last = dx_fault_of(run, dx_is_faulty(run, b) ? b : a);
        first.is_product = opcode == DX_OP_MUL && first.is_product && last.is_product;
        if (first.code != DX_OK)
            return first;
        status = apply_opcode(opcode, registers[a], registers[b], &registers[reg]);
    }
    bool multiplies = opcode == DX_OP_MUL || opcode == DX_OP_POW || opcode == DX_OP_NUMEL;
    return (dx_fault){reg, (uint16_t)status, multiplies && status == DX_ERROR_OVERFLOW};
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
        dx_fault fault = run_step(&run, reg);
        if (fault.code != DX_OK) {
            memcpy(&registers[reg], &fault, sizeof fault);
            run.faulty[reg / 64] |= UINT64_C(1) << reg % 64;
        }
    }
    for (uint32_t i = 0; i < image->checks.count; i++)
        if (!dx_register_is(&run, image->checks.items[i].condition, 1))
            return dx_report_check(&run, i, error);
    return program->acceptor ? give_results(&run, work, error) : DX_OK;
}
