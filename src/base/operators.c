#include "base/operators.h"

const dx_operator dx_steps[] = {
#define DX_KIND(...)
#define DX_STEP(name, ...) [DX_OP_##name] = DX_ROW(__VA_ARGS__),
#define DX_OPERATOR(name, ...) [DX_OP_##name] = DX_ROW(__VA_ARGS__),
#include "base/operators.def"
};

const dx_domain_rule dx_domains[] = {
    [DX_NEEDS_ANY] = {INT64_MIN, false, ""},
    [DX_NEEDS_DIVISOR] = {INT64_MIN, true, ""},
    [DX_NEEDS_FACTOR] = {INT64_MIN, true, " is not a whole number; write // to round it down"},
    [DX_NEEDS_MULTIPLE] = {1, false, " needs a positive multiple"},
    [DX_NEEDS_EXPONENT] = {0, false, " has a negative exponent"},
    [DX_NEEDS_COUNT] = {0, false, " has a negative shift count"},
    [DX_NEEDS_NATURAL] = {0, false, " needs a number that is not negative"},
    [DX_NEEDS_POSITIVE] = {1, false, " needs a positive number"},
    [DX_NEEDS_WHOLE] = {INT64_MIN, false, " is not a whole number; floor or round makes one"},
    [DX_NEEDS_POWER] = {INT64_MIN, false, ""},
    [DX_NEEDS_SIZE] = {0, false, ", but a size cannot be negative"},
};

uint32_t dx_opcode_version(uint32_t opcode)
{
    return opcode < DX_COUNT(dx_steps) ? dx_steps[opcode].version : 0;
}
