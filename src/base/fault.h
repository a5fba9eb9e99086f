/* The one wording of each arithmetic error, whether it is found when compiling or when running. */
#ifndef DX_BASE_FAULT_H
#define DX_BASE_FAULT_H

#include "base/writer.h"

/* An operation that failed on operands that have values. */
typedef struct dx_failed_operation {
    dx_status status;
    uint32_t opcode;
    int64_t operands[2];
    dx_dims counted; /* by DX_OP_NUMEL */
    dx_text divisor; /* as the user wrote it, or empty */
} dx_failed_operation;

DX_COLD void dx_write_fault(dx_writer *writer, const dx_failed_operation *failed);

#endif
