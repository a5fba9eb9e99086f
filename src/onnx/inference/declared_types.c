/* The types and shapes that a file declares, for tensors that no rule gives. */
#include "onnx/inference/extensions.h"
#include "onnx/inference/tensor_value.h"

/* Axes of one name have one size, which is the inputs' if they have that name. In a
 * function, though, a name may mean another size in each call. */
static dx_expr declared_size(dxo_call *call, const dxo_axis_type *axis)
{
    if (dxo_is_fixed_axis(axis))
        return dxo_number(call, axis->size);
    if (!dxo_is_named_axis(axis) || call->function)
        return DXO_NOT_KNOWN;

    dx_expr name = dx_symbol(call->cx, dxo_safe_text(call->arena, axis->name));
    dx_expr *size = dxo_recall(call, DXO_DECLARED_SIZE, name, DXO_NOT_KNOWN);
    if (!dx_is_valid(*size))
        *size = dxo_data_size(call, 0, DXO_NOT_KNOWN);
    return *size;
}

static dxo_value *declared_tensor(dxo_call *call, const dxo_type *type)
{
    if (!type || !type->has_rank)
        return dxo_unknown(call, type ? type->element_type : 0);

    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, type->rank);
    for (size_t i = 0; i < type->rank; i++)
        sizes[i] = declared_size(call, &type->axes[i]);
    return dxo_tensor(call, type->element_type, (dxo_list){sizes, type->rank});
}

/* The items of a sequence may differ on any axis that is not fixed. */
static dxo_value *declared_sequence(dxo_call *call, const dxo_type *type)
{
    dxo_value *item = dxo_unknown(call, type ? type->element_type : 0);

    if (type && type->has_rank) {
        dx_expr *sizes = DXO_NEW(call->arena, dx_expr, type->rank);

        for (size_t i = 0; i < type->rank; i++)
            if (dxo_is_fixed_axis(&type->axes[i]))
                sizes[i] = dxo_number(call, type->axes[i].size);
        dxo_check_rank(call, type->rank);
        item->has_rank = true;
        item->sizes = (dxo_list){sizes, type->rank};
    }
    return dxo_sequence_like(call, item, DXO_NOT_KNOWN);
}

dxo_value *dxo_declared_value(dxo_call *call, const dxo_type *type)
{
    dxo_value *value =
        type && type->is_sequence ? declared_sequence(call, type) : declared_tensor(call, type);

    if (type && type->is_optional)
        value->presence = dxo_data_condition(call);
    return value;
}
