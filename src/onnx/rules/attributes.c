#include "onnx/rules/rules.h"

dxo_found_attribute dxo_find_attribute(const dxo_call *call, dx_text name)
{
    const dxo_attribute *own = dxo_attribute_named(&call->node->attributes, name);

    if (own && own->reference.length > 0 && call->function) {
        dxo_found_attribute given = dxo_find_attribute(call->function, own->reference);

        if (given.wire)
            return given;
        own = dxo_attribute_named(&call->function->node->op->defaults, own->reference);
    }
    return (dxo_found_attribute){own, own ? own->graph : NULL, call->function};
}

const dxo_attribute *dxo_optional_attribute(const dxo_call *call, const char *name)
{
    return dxo_find_attribute(call, dx_string(name)).wire;
}

const dxo_attribute *dxo_needed_attribute(dxo_call *call, const char *name)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    if (!attribute)
        dxo_refuse(call, "it needs the attribute %s", name);
    return attribute;
}

int64_t dxo_int(const dxo_call *call, const char *name, int64_t otherwise)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    return attribute ? attribute->integer : otherwise;
}

dx_expr dxo_needed_int(dxo_call *call, const char *name)
{
    return dxo_number(call, dxo_needed_attribute(call, name)->integer);
}

dxo_list dxo_ints(dxo_call *call, const char *name, size_t count, int64_t otherwise)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    if (!attribute || attribute->integers.rank == 0)
        return dxo_filled(call, count, dxo_number(call, otherwise));
    if (attribute->integers.rank != count)
        dxo_refuse(call, "%s has %zu elements, and needs %zu", name, attribute->integers.rank,
                   count);
    return dxo_numbers(call, attribute->integers);
}

bool dxo_text_is(const dxo_call *call, const char *name, const char *text)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    return attribute && dx_is_same_text(attribute->text, dx_string(text));
}

dxo_found_attribute dxo_subgraph(dxo_call *call, const char *name)
{
    dxo_found_attribute attribute = dxo_find_attribute(call, dx_string(name));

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
