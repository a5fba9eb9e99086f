#include "onnx/engine/rule_tools.h"

dxo_found_attribute dxo_find_attribute(const dxo_call *call, dx_text name)
{
    const dxo_attribute *own = dxo_attribute_named(&call->node->attributes, name);

    if (own && own->reference.length > 0 && call->function) {
        dxo_found_attribute given = dxo_find_attribute(call->function, own->reference);

        if (given.attribute)
            return given;
        own = dxo_attribute_named(&call->function->node->op->defaults, own->reference);
    }
    return (dxo_found_attribute){own, call->function};
}

const dxo_attribute *dxo_needed_attribute(dxo_call *call, const char *name)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    if (!attribute)
        dxo_refuse(call, "it needs the attribute %s", name);
    return attribute;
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

dxo_found_attribute dxo_subgraph(dxo_call *call, const char *name, size_t inputs, size_t outputs)
{
    dxo_found_attribute found = dxo_find_attribute(call, dx_string(name));
    const dxo_graph *graph = found.attribute ? found.attribute->graph : NULL;

    if (!graph)
        dxo_refuse(call, "it needs the graph %s", name);

    size_t needed = graph->input_count;
    while (needed > inputs && graph->inputs[needed - 1]->initializer)
        needed--;
    if (needed != inputs || graph->output_count < outputs)
        dxo_refuse(call, "its subgraph has %zu inputs and %zu outputs, and needs %zu and %zu",
                   graph->input_count, graph->output_count, inputs, outputs);
    return found;
}
