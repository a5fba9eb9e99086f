#include "base/floats.h"

#include "base/operators.h"

_Static_assert(DX_SOFT_OVERFLOW == DX_ERROR_OVERFLOW && DX_SOFT_ZERO == DX_ERROR_DIVISION_BY_ZERO &&
                   DX_SOFT_DOMAIN == DX_ERROR_DOMAIN,
               "the statuses are the library's");
_Static_assert(sizeof(double) == sizeof(int64_t), "a double is IEEE 754's binary64");

#define DX_SOFT_FUNCTION(type, name, parameters, ...) \
    static type dx_soft_##name parameters             \
    {                                                 \
        __VA_ARGS__                                   \
    }
#define DX_SOFT_STEP(kind, name, ...) \
    DX_SOFT_FUNCTION(int, name, (int64_t a, int64_t b, int64_t * value), (void)b; __VA_ARGS__)
#include "base/soft_float.def"

dx_status dx_compute_on_floats(uint32_t opcode, int64_t a, int64_t b, int64_t *result)
{
    switch (opcode) {
#define DX_SOFT_FUNCTION(...)
#define DX_SOFT_STEP(kind, name, ...) \
    case DX_OP_##kind:                \
        return (dx_status)dx_soft_##name(a, b, result);
#include "base/soft_float.def"
    default:
        return DX_ERROR_ARGUMENT;
    }
}

int64_t dx_ordinal_of(double value)
{
    int64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

double dx_double_of(int64_t ordinal)
{
    uint64_t bits = dx_soft_magnitude(ordinal) | (uint64_t)(ordinal < 0) << 63;
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t dx_odd_part(int64_t ordinal, int *exponent)
{
    uint64_t digits = dx_soft_split(ordinal, exponent);
    int zeros = dx_soft_length(digits & (0 - digits)) - 1;

    *exponent = digits ? *exponent + zeros : 0;
    return digits ? digits >> zeros : 0;
}
