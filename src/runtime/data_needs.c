#include "runtime/data_needs.h"

#include "base/arithmetic.h"
#include "base/interval.h"

bool dx_has_data_parameters(const dx_image *image)
{
    for (uint32_t i = 0; i < image->parameters.count; i++)
        if (dx_parameter_is(image, i, DX_PARAMETER_DATA))
            return true;
    return false;
}

/* `needs` has `at_least` and `at_most` for each earlier register. */
static dx_interval need_of_step(const dx_image_step *step, const dx_interval *needs)
{
    const uint32_t *operands = step->operands;
    dx_interval need = {0, 0};

    for (uint32_t i = 0; i < dx_step_arity(step); i++)
        need = (dx_interval){dx_greater(need.low, needs[operands[i]].low),
                             dx_greater(need.high, needs[operands[i]].high)};
    if (step->opcode == DX_OP_SELECT)
        need.low = dx_greater(needs[operands[0]].low,
                              dx_lesser(needs[operands[1]].low, needs[operands[2]].low));
    if (step->opcode == DX_OP_AND || step->opcode == DX_OP_OR)
        need.low = dx_lesser(needs[operands[0]].low, needs[operands[1]].low);
    return need;
}

bool dx_find_data_needs(const dx_image *image, dx_arena *arena, dx_data_needs *needs)
{
    *needs = (dx_data_needs){0};
    if (!dx_has_data_parameters(image))
        return true;
    dx_interval *by_register = DX_NEW(arena, dx_interval, dx_register_count(image));
    if (!by_register)
        return false;

    for (uint32_t reg = 0; reg < image->first_step; reg++) {
        bool is_data =
            reg < image->parameters.count && dx_parameter_is(image, reg, DX_PARAMETER_DATA);
        by_register[reg] = dx_interval_of(is_data ? reg + 1 : 0);
    }
    for (uint32_t reg = image->first_step; reg < dx_register_count(image); reg++)
        by_register[reg] = need_of_step(dx_step_of(image, reg), by_register);
    for (uint32_t i = 0; i < image->results.count; i++) {
        dx_interval need = by_register[image->results.items[i]];
        if (need.high > 0 &&
            !DX_PUSH(arena, needs, (dx_data_need){i, (uint32_t)need.high, (uint32_t)need.low}))
            return false;
    }
    return true;
}
