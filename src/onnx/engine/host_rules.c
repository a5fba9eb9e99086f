/* The calls that a host's rule makes. A failure in one waits for the rule to return. */
#include "onnx/engine/inference.h"

void dxo_apply_host_rule(dxo_call *call)
{
    const dxo_user_rule *rule = &call->engine->request->user_rules[call->node->op->id];

    dxo_origin(call);

    dx_status status = rule->function(rule->state, call, call->cx, call->scope);
    if (call->has_failed) {
        dx_take_error(call->cx, NULL);
        dxo_escape(call->arena->trap);
    }
    dxo_check(call);
    if (status != DX_OK)
        dxo_fail(call->arena->trap, status, "the host's rule refused it");
}

dx_text dx_onnx_origin(const dx_onnx_node *node)
{
    return node->origin;
}

size_t dx_onnx_input_count(const dx_onnx_node *node)
{
    return node->input_count;
}

size_t dx_onnx_output_count(const dx_onnx_node *node)
{
    return node->output_count;
}

dx_onnx_tensor dx_onnx_input(const dx_onnx_node *node, size_t index)
{
    if (!dxo_optional_input(node, index))
        return (dx_onnx_tensor){0};
    return dxo_public_tensor(node->node->inputs[index]->name, node->inputs[index]);
}

typedef struct host_request {
    dxo_call *call;
    size_t index;
    int32_t type;
    dx_expr list;
} host_request;

static bool serve(void (*step)(void *argument), host_request *request)
{
    dxo_call *call = request->call;

    call->has_failed = call->has_failed || !dxo_attempt(call->arena->trap, step, request);
    return !call->has_failed;
}

static void read_values(void *argument)
{
    host_request *request = argument;
    dxo_call *call = request->call;
    const dxo_value *value = dxo_optional_input(call, request->index);

    if (!value || !dxo_integer_bits(value->type))
        return;

    dxo_list elements = dxo_elements(call, value);
    if (elements.at && elements.count <= DX_MAX_RANK)
        request->list = dxo_pack(call, dxo_integers(call, request->index));
}

dx_expr dx_onnx_input_values(dx_onnx_node *node, size_t index)
{
    host_request request = {.call = node, .index = index};

    serve(read_values, &request);
    return request.list;
}

static void set_output(void *argument)
{
    const host_request *request = argument;
    dxo_call *call = request->call;
    dx_kind kind = dx_kind_of(call->cx, request->list);
    dxo_value *value = dxo_unknown(call, request->type);

    dxo_check(call);
    if (kind == DX_KIND_LIST) {
        dxo_list sizes = dxo_unpack(call, request->list);

        for (size_t i = 0; i < sizes.count; i++)
            if (dx_kind_of(call->cx, sizes.at[i]) == DX_KIND_HOLE)
                sizes = dxo_replace(call, sizes, i, DXO_NOT_KNOWN);
        value = dxo_tensor(call, request->type, sizes);
    } else if (dx_type_of(call->cx, request->list) == DX_TYPE_LIST) {
        value->shape = request->list;
    } else if (kind != DX_KIND_INVALID) {
        dxo_fail(call->arena->trap, DX_ERROR_TYPE, "set_output needs a list as the shape");
    }
    dxo_set_output(call, request->index, value);
}

dx_status dx_onnx_set_output(dx_onnx_node *node, size_t index, int32_t element_type, dx_expr shape)
{
    return serve(set_output, &(host_request){node, index, element_type, shape})
               ? DX_OK
               : node->arena->trap->error.code;
}

bool dx_onnx_get_integer(const dx_onnx_node *node, dx_text name, int64_t *value)
{
    const dxo_attribute *attribute = dxo_find_attribute(node, name).attribute;
    bool is_found = attribute && attribute->kind == DXO_ATTRIBUTE_INT;

    if (is_found)
        *value = attribute->integer;
    return is_found;
}

bool dx_onnx_get_integers(const dx_onnx_node *node, dx_text name, dx_dims *values)
{
    const dxo_attribute *attribute = dxo_find_attribute(node, name).attribute;
    bool is_found = attribute && attribute->kind == DXO_ATTRIBUTE_INTS;

    if (is_found)
        *values = attribute->integers;
    return is_found;
}

bool dx_onnx_get_float(const dx_onnx_node *node, dx_text name, float *value)
{
    const dxo_attribute *attribute = dxo_find_attribute(node, name).attribute;
    bool is_found = attribute && attribute->kind == DXO_ATTRIBUTE_FLOAT;

    if (is_found)
        *value = attribute->real;
    return is_found;
}

bool dx_onnx_get_text(const dx_onnx_node *node, dx_text name, dx_text *value)
{
    const dxo_attribute *attribute = dxo_find_attribute(node, name).attribute;
    bool is_found = attribute && attribute->kind == DXO_ATTRIBUTE_STRING;

    if (is_found)
        *value = attribute->text;
    return is_found;
}
