#include "base/arithmetic.h"

dx_status dx_checked_exactdiv(int64_t a, int64_t b, int64_t *result)
{
    dx_status status = dx_checked_floordiv(a, b, result);
    return status == DX_OK && a % b != 0 ? DX_ERROR_DOMAIN : status;
}

dx_status dx_checked_align(int64_t a, int64_t multiple, int64_t *result)
{
    *result = 0;
    if (multiple <= 0)
        return DX_ERROR_DOMAIN;
    return dx_checked_mul(dx_ceil_quotient(a, multiple), multiple, result) ? DX_OK
                                                                           : DX_ERROR_OVERFLOW;
}

dx_status dx_checked_pow(int64_t base, int64_t exponent, int64_t *result)
{
    *result = 1;
    if (exponent < 0)
        return DX_ERROR_DOMAIN;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1 && !dx_checked_mul(*result, base, result))
            return DX_ERROR_OVERFLOW;
        if (exponent > 1 && !dx_checked_mul(base, base, &base))
            return DX_ERROR_OVERFLOW;
    }
    return DX_OK;
}

dx_status dx_checked_product(const int64_t *factors, size_t count, int64_t *result)
{
    int64_t product = 1;
    bool fits = true;

    *result = 0;
    for (size_t i = 0; i < count; i++) {
        if (factors[i] == 0)
            return DX_OK;
        fits &= dx_checked_mul(product, factors[i], &product);
    }
    *result = product;
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

uint64_t dx_common_divisor(uint64_t a, uint64_t b)
{
    while (b > 1) {
        uint64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return b == 1 ? 1 : a;
}
