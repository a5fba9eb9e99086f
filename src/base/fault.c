#include "base/fault.h"

#include "base/floats.h"
#include "base/operators.h"

static void write_operand(dx_writer *writer, const dx_failed_operation *failed, uint32_t index)
{
    const dx_operator *row = &dx_steps[failed->opcode];
    int64_t value = failed->operands[index];
    bool is_bracketed = row->notation == DX_AS_POWER && index == 0 && value < 0;

    dx_write(writer, is_bracketed ? "(" : "");
    if (dx_reads_double(row, index))
        dx_write_ordinal(writer, value);
    else
        dx_write_integer(writer, value);
    dx_write(writer, is_bracketed ? ")" : "");
}

static void write_operation(dx_writer *writer, const dx_failed_operation *failed)
{
    const dx_operator *row = &dx_steps[failed->opcode];
    /* Most of these come from a `/`. */
    bool is_quotient = failed->opcode == DX_OP_EXACTDIV || failed->opcode == DX_OP_TRUE_DIV;

    if (failed->opcode == DX_OP_NUMEL) {
        dx_write(writer, "the element count of ");
        dx_write_dims(writer, failed->counted);
    } else if (failed->opcode == DX_OP_SIZE || failed->opcode == DX_OP_WHOLE) {
        write_operand(writer, failed, 0);
    } else if (row->arity == 2 && (row->notation != DX_AS_CALL || is_quotient)) {
        write_operand(writer, failed, 0);
        dx_write_format(writer, " %s ", is_quotient ? "/" : row->name);
        write_operand(writer, failed, 1);
    } else {
        for (uint32_t i = 0; i < row->arity; i++) {
            dx_write_format(writer, "%s%s", i == 0 ? row->name : "", i == 0 ? "(" : ", ");
            write_operand(writer, failed, i);
        }
        dx_write(writer, row->notation == DX_AS_CALLS ? "))" : ")");
    }
}

void dx_write_fault(dx_writer *writer, const dx_failed_operation *failed)
{
    if (failed->status == DX_ERROR_DIVISION_BY_ZERO) {
        dx_write(writer, "division by zero: ");
        dx_write_text(writer, failed->divisor);
        dx_write(writer, failed->divisor.length > 0 ? " is zero, in " : "");
    }
    write_operation(writer, failed);
    if (failed->status == DX_ERROR_OVERFLOW)
        dx_write(writer, dx_opcode_has(failed->opcode, DX_GIVES_DOUBLE) ? " is not finite"
                                                                        : " overflows 64 bits");
    else if (failed->status != DX_ERROR_DIVISION_BY_ZERO)
        dx_write(writer, dx_domains[dx_steps[failed->opcode].domain].complaint);
}
