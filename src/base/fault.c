#include "base/fault.h"

#include <inttypes.h>

#include "base/operators.h"

static void write_operation(dx_writer *writer, const dx_failed_operation *failed)
{
    const dx_operator *row = &dx_steps[failed->opcode];
    int64_t a = failed->operands[0], b = failed->operands[1];

    if (failed->opcode == DX_OP_NUMEL) {
        dx_write(writer, "the element count of ");
        dx_write_dims(writer, failed->counted);
    } else if (failed->opcode == DX_OP_SIZE) {
        dx_write_integer(writer, a);
    } else if (failed->opcode == DX_OP_EXACTDIV) { /* most come from a `/` that must be whole */
        dx_write_format(writer, "%" PRId64 " / %" PRId64, a, b);
    } else if (failed->opcode == DX_OP_POW && a < 0) {
        dx_write_format(writer, "(%" PRId64 ") ** %" PRId64, a, b);
    } else if (row->arity == 1) {
        dx_write_format(writer, "%s(%" PRId64 "%s", row->name, a,
                        row->notation == DX_AS_CALLS ? "))" : ")");
    } else if (row->notation == DX_AS_CALL) {
        dx_write_format(writer, "%s(%" PRId64 ", %" PRId64 ")", row->name, a, b);
    } else {
        dx_write_format(writer, "%" PRId64 " %s %" PRId64, a, row->name, b);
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
        dx_write(writer, " overflows 64 bits");
    else if (failed->status != DX_ERROR_DIVISION_BY_ZERO)
        dx_write(writer, dx_domains[dx_steps[failed->opcode].domain].complaint);
}
