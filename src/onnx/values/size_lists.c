#include "onnx/values/terms.h"

/* Not zeroed. */
static dx_expr *new_list(dxo_call *call, size_t count)
{
    return dxo_allocate(call->arena,
                        count > SIZE_MAX / sizeof(dx_expr) ? SIZE_MAX : count * sizeof(dx_expr));
}

dx_expr *dxo_copy(dxo_call *call, dxo_list list)
{
    dx_expr *copy = new_list(call, list.count);

    for (size_t i = 0; i < list.count; i++)
        copy[i] = list.at[i];
    return copy;
}

dxo_list dxo_filled(dxo_call *call, size_t count, dx_expr element)
{
    dx_expr *elements = new_list(call, count);

    for (size_t i = 0; i < count; i++)
        elements[i] = element;
    return (dxo_list){elements, count};
}

dxo_list dxo_numbers(dxo_call *call, dx_dims numbers)
{
    dx_expr *elements = new_list(call, numbers.rank);

    for (size_t i = 0; i < numbers.rank; i++)
        elements[i] = dxo_number(call, numbers.dims[i]);
    return (dxo_list){elements, numbers.rank};
}

dxo_list dxo_join(dxo_call *call, dxo_list a, dxo_list b)
{
    dx_expr *elements = new_list(call, a.count + b.count);

    for (size_t i = 0; i < a.count; i++)
        elements[i] = a.at[i];
    for (size_t i = 0; i < b.count; i++)
        elements[a.count + i] = b.at[i];
    return (dxo_list){elements, a.count + b.count};
}

dxo_list dxo_replace(dxo_call *call, dxo_list list, size_t index, dx_expr element)
{
    dx_expr *elements = dxo_copy(call, list);

    elements[index] = element;
    return (dxo_list){elements, list.count};
}

dxo_list dxo_insert(dxo_call *call, dxo_list list, size_t index, dx_expr element)
{
    return dxo_join(call, dxo_join(call, dxo_before(list, index), DXO_LIST(element)),
                    dxo_from(list, index));
}

dxo_list dxo_remove(dxo_call *call, dxo_list list, size_t index)
{
    return dxo_join(call, dxo_before(list, index), dxo_from(list, index + 1));
}

dxo_list dxo_before(dxo_list list, size_t end)
{
    return (dxo_list){list.at, end};
}

dxo_list dxo_from(dxo_list list, size_t start)
{
    return start == 0 ? list : (dxo_list){list.at + start, list.count - start};
}

dx_expr dxo_pack(dxo_call *call, dxo_list list)
{
    dx_expr packed = dx_list(call->cx, list.at, list.count);

    dxo_check(call);
    return packed;
}

dxo_list dxo_unpack(dxo_call *call, dx_expr list)
{
    size_t count = dx_operand_count(call->cx, list);
    dx_expr *elements = new_list(call, count);

    for (size_t i = 0; i < count; i++)
        elements[i] = dx_operand(call->cx, list, i);
    dxo_check(call);
    return (dxo_list){elements, count};
}
