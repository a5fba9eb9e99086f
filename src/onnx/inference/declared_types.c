/* The types and shapes that a file declares, for tensors that no rule gives. */
#include "onnx/inference/extensions.h"
#include "onnx/inference/tensor_value.h"

bool dxo_is_fixed_axis(const dxo_wire_axis *axis)
{
    return axis->has_size && axis->size >= 0;
}

/* Some exporters write one of these on every dynamic axis, whatever its size. */
bool dxo_is_named_axis(const dxo_wire_axis *axis)
{
    dx_text name = dxo_text_of(axis->name);

    return name.length > 0 && !dxo_is_same_text(name, dx_string("?")) &&
           !dxo_is_same_text(name, dx_string("-1"));
}

static const dxo_wire_type *item_type_of(dxo_call *call, const dxo_wire_container *container)
{
    const dxo_wire_type *type =
        dxo_decode(call->arena, &dxo__wire__type__descriptor, dxo_text_of(container->item_type));

    if (!type)
        dxo_fail(call->arena->trap, DX_ERROR_FORMAT,
                 "the model is damaged: a type does not decode as protobuf");
    return type;
}

const dxo_wire_type *dxo_without_optional(dxo_call *call, const dxo_wire_type *type)
{
    return type && type->optional ? item_type_of(call, type->optional) : type;
}

/* Axes of one name have one size, which is the inputs' if they have that name. In a
 * function, though, a name may mean another size in each call. */
static dx_expr declared_size(dxo_call *call, const dxo_wire_axis *axis)
{
    if (dxo_is_fixed_axis(axis))
        return dxo_number(call, axis->size);
    if (!dxo_is_named_axis(axis) || call->function)
        return DXO_NOT_KNOWN;

    dx_expr name = dx_symbol(call->cx, dxo_safe_text(call->arena, dxo_text_of(axis->name)));
    dx_expr *size = dxo_recall(call, DXO_DECLARED_SIZE, name, DXO_NOT_KNOWN);
    if (!dx_is_valid(*size))
        *size = dxo_data_size(call, 0, DXO_NOT_KNOWN);
    return *size;
}

static dxo_value *declared_tensor(dxo_call *call, const dxo_wire_tensor_type *type)
{
    if (!type || !type->shape)
        return dxo_unknown(call, type ? type->element_type : 0);

    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, type->shape->n_axes);
    for (size_t i = 0; i < type->shape->n_axes; i++)
        sizes[i] = declared_size(call, type->shape->axes[i]);
    return dxo_tensor(call, type->element_type, (dxo_list){sizes, type->shape->n_axes});
}

/* The items of a sequence may differ on any axis that is not fixed. */
static dxo_value *declared_sequence(dxo_call *call, const dxo_wire_tensor_type *type)
{
    dxo_value *item = dxo_unknown(call, type ? type->element_type : 0);

    if (type && type->shape) {
        dx_expr *sizes = DXO_NEW(call->arena, dx_expr, type->shape->n_axes);

        for (size_t i = 0; i < type->shape->n_axes; i++)
            if (dxo_is_fixed_axis(type->shape->axes[i]))
                sizes[i] = dxo_number(call, type->shape->axes[i]->size);
        dxo_check_rank(call, type->shape->n_axes);
        item->has_rank = true;
        item->sizes = (dxo_list){sizes, type->shape->n_axes};
    }
    return dxo_sequence_like(call, item, DXO_NOT_KNOWN);
}

dxo_value *dxo_declared_value(dxo_call *call, const dxo_wire_type *type)
{
    const dxo_wire_type *inner = dxo_without_optional(call, type);
    dxo_value *value = inner && inner->sequence
                           ? declared_sequence(call, item_type_of(call, inner->sequence)->tensor)
                           : declared_tensor(call, inner ? inner->tensor : NULL);

    if (inner != type)
        value->presence = dxo_data_condition(call);
    return value;
}
