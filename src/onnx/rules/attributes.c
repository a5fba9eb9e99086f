#include "onnx/rules/rules.h"

static size_t index_of(dxo_wire_attribute *const *attributes, size_t count, dx_text name)
{
    size_t i = 0;

    while (i < count && !dxo_is_same_text(dxo_text_of(attributes[i]->name), name))
        i++;
    return i;
}

static dxo_attribute default_of(const dxo_wire_function *function, dx_text name)
{
    size_t i = index_of(function->defaults, function->n_defaults, name);

    return (dxo_attribute){.wire = i < function->n_defaults ? function->defaults[i] : NULL};
}

dxo_attribute dxo_find_attribute(const dxo_call *call, dx_text name)
{
    const dxo_node *node = call->node;
    size_t i = index_of(node->wire->attributes, node->wire->n_attributes, name);

    if (i == node->wire->n_attributes)
        return (dxo_attribute){0};

    dx_text reference = dxo_text_of(node->wire->attributes[i]->reference);
    if (reference.length == 0 || !call->function)
        return (dxo_attribute){node->wire->attributes[i],
                               node->subgraphs ? node->subgraphs[i] : NULL, call->function};

    dxo_attribute given = dxo_find_attribute(call->function, reference);
    return given.wire ? given : default_of(call->function->node->op->definition, reference);
}

const dxo_wire_attribute *dxo_optional_attribute(const dxo_call *call, const char *name)
{
    return dxo_find_attribute(call, dx_string(name)).wire;
}

const dxo_wire_attribute *dxo_needed_attribute(dxo_call *call, const char *name)
{
    const dxo_wire_attribute *attribute = dxo_optional_attribute(call, name);

    if (!attribute)
        dxo_refuse(call, "it needs the attribute %s", name);
    return attribute;
}

int64_t dxo_int(const dxo_call *call, const char *name, int64_t otherwise)
{
    const dxo_wire_attribute *attribute = dxo_optional_attribute(call, name);

    return attribute ? attribute->integer : otherwise;
}

dx_expr dxo_needed_int(dxo_call *call, const char *name)
{
    return dxo_number(call, dxo_needed_attribute(call, name)->integer);
}

dxo_list dxo_ints(dxo_call *call, const char *name, size_t count, int64_t otherwise)
{
    const dxo_wire_attribute *attribute = dxo_optional_attribute(call, name);

    if (!attribute || attribute->n_integers == 0)
        return dxo_filled(call, count, dxo_number(call, otherwise));
    if (attribute->n_integers != count)
        dxo_refuse(call, "%s has %zu elements, and needs %zu", name, attribute->n_integers, count);
    return dxo_numbers(call, (dx_dims){attribute->integers, count});
}

bool dxo_text_is(const dxo_call *call, const char *name, const char *text)
{
    const dxo_wire_attribute *attribute = dxo_optional_attribute(call, name);

    return attribute && dxo_is_same_text(dxo_text_of(attribute->text), dx_string(text));
}

dxo_attribute dxo_subgraph(dxo_call *call, const char *name)
{
    dxo_attribute attribute = dxo_find_attribute(call, dx_string(name));

    if (!attribute.graph)
        dxo_refuse(call, "it needs the graph %s", name);
    return attribute;
}

void dxo_take_type(dxo_call *call, const char *name)
{
    int64_t type = dxo_int(call, name, 0);

    if (type > 0 && type <= INT32_MAX)
        call->types[0] = (int32_t)type;
}
