/* The main graph's inputs, as inputs and parameters of the scope. */
#include "onnx/inference/elements.h"
#include "onnx/inference/extensions.h"

enum { MOST_PARAMETERS_OF_AN_INPUT = 16 };

dx_text dxo_claim_name(dxo_call *call, dxo_table *taken, dx_text wanted)
{
    dx_text stem = dxo_safe_text(call->arena, wanted), name = stem;
    void **place = dxo_table_place(call->arena, taken, name);

    for (size_t *repeats = *place; *place; place = dxo_table_place(call->arena, taken, name))
        name = dxo_format(call->arena, "%s_%zu", stem.data, 1 + ++*repeats);
    *place = DXO_NEW(call->arena, size_t, 1);
    return name;
}

/* The element count of an input whose elements could be parameters; 0 for any other. */
static size_t possible_parameter_count(const dxo_variable *input)
{
    const dxo_type *type = &input->declared;
    int64_t count = 1;

    if (input->initializer || type->is_sequence || type->is_optional || !type->has_rank ||
        (!dxo_integer_bits(type->element_type) && type->element_type != DXO_BOOL))
        return 0;
    for (size_t i = 0; i < type->rank && count > 0; i++) {
        const dxo_axis_type *axis = &type->axes[i];

        if (!dxo_is_fixed_axis(axis) || axis->size > MOST_PARAMETERS_OF_AN_INPUT / count)
            return 0;
        count *= axis->size;
    }
    return (size_t)count;
}

bool dxo_may_have_parameters(const dxo_graph *graph)
{
    for (size_t i = 0; i < graph->input_count; i++)
        if (possible_parameter_count(graph->inputs[i]) > 0)
            return true;
    return false;
}

void dxo_note_use(dxo_call *call, dx_expr e)
{
    dxo_list symbols = call->inference->is_surveying ? dxo_symbols_in(call, e) : (dxo_list){0};

    for (size_t i = 0; i < symbols.count; i++) {
        dx_text name = {0};

        dx_get_name(call->cx, symbols.at[i], &name);

        bool *is_used = dxo_table_find(&call->inference->parameters, name);
        if (is_used)
            *is_used = true;
    }
}

/* The host may have declared or bound the name, and it then stays so. */
static dx_expr declare_parameter(dxo_call *call, dx_text name, int32_t type)
{
    dx_add_parameter(call->scope, name, dxo_integer_bits(type) < 0);

    dx_status status = dx_take_error(call->cx, &call->arena->trap->error);
    if (status != DX_OK && status != DX_ERROR_NAME)
        dxo_escape(call->arena->trap);

    dx_expr symbol = dx_symbol(call->cx, name);
    return type == DXO_BOOL ? dxo_ne(call, symbol, dxo_number(call, 0)) : symbol;
}

/* A parameter has its input's name, with an index if there are several: `shape[0]`. */
static void declare_parameters(dxo_call *call, const dxo_variable *input, dxo_value *value)
{
    dxo_inference *inference = call->inference;
    size_t count = possible_parameter_count(input);
    bool *is_used = &inference->is_parameter[input->index];

    if (count == 0 || !(inference->is_surveying || *is_used))
        return;

    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++) {
        dx_text name = dxo_safe_text(call->arena, input->name);

        if (count > 1)
            name = dxo_format(call->arena, "%s[%zu]", name.data, i);
        name = dxo_claim_name(call, &inference->symbol_names, name);
        *dxo_table_place(call->arena, &inference->parameters, name) = is_used;
        elements[i] = declare_parameter(call, name, value->type);
    }
    value->elements = elements;
}

static const dxo_type *tensor_type_of(const dxo_variable *input)
{
    const dxo_type *type = &input->declared;

    return !type->is_sequence && !input->initializer ? type : NULL;
}

/* So that no name that we make up is one of them. */
static void reserve_axis_names(dxo_call *call, const dxo_type *shape)
{
    for (size_t i = 0; i < shape->rank; i++) {
        if (!dxo_is_named_axis(&shape->axes[i]))
            continue;

        dx_text name = dxo_safe_text(call->arena, shape->axes[i].name);
        dx_expr symbol = dx_symbol(call->cx, name);

        *dxo_table_place(call->arena, &call->inference->symbol_names, name) =
            DXO_NEW(call->arena, size_t, 1);
        *dxo_recall(call, DXO_DECLARED_SIZE, symbol, DXO_NOT_KNOWN) = symbol;
    }
}

static dx_expr axis_size(dxo_call *call, dx_text input_name, const dxo_type *shape, size_t i)
{
    const dxo_axis_type *axis = &shape->axes[i];

    if (dxo_is_fixed_axis(axis))
        return dxo_number(call, axis->size);
    if (dxo_is_named_axis(axis))
        return dx_symbol(call->cx, dxo_safe_text(call->arena, axis->name));
    return dx_symbol(call->cx,
                     dxo_claim_name(call, &call->inference->symbol_names,
                                    dxo_format(call->arena, "%s_d%zu", input_name.data, i)));
}

static dxo_value *declare_tensor_input(dxo_call *call, dx_text name, size_t index,
                                       const dxo_type *type)
{
    if (!type || !type->has_rank) {
        dxo_value *value = dxo_unknown(call, type ? type->element_type : 0);

        value->shape = dx_add_input(call->scope, name, dx_input(call->cx, index));
        return value;
    }

    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, type->rank);
    for (size_t i = 0; i < type->rank; i++)
        sizes[i] = axis_size(call, name, type, i);

    dx_expr signature = dxo_pack(call, (dxo_list){sizes, type->rank});
    dx_add_input(call->scope, name, signature);
    dxo_accept(call, signature);
    return dxo_tensor(call, type->element_type, (dxo_list){sizes, type->rank});
}

void dxo_declare_inputs(dxo_call *call)
{
    const dxo_graph *graph = call->inference->model->graph;
    dxo_table input_names = {0};

    for (size_t i = 0; i < graph->input_count; i++) {
        const dxo_type *type = tensor_type_of(graph->inputs[i]);

        if (type && type->has_rank)
            reserve_axis_names(call, type);
    }
    for (size_t i = 0; i < graph->input_count; i++) {
        dxo_variable *input = graph->inputs[i];
        const dxo_type *type = &input->declared;
        size_t index = input_names.count;

        if (input->initializer)
            continue;
        /* A sequence has no one shape that a run could be given. */
        if (type->is_sequence) {
            DXO_VALUE(call, input) = dxo_declared_value(call, type);
            continue;
        }

        dxo_value *value = declare_tensor_input(
            call, dxo_claim_name(call, &input_names, input->name), index, tensor_type_of(input));
        dxo_check(call);
        if (type->is_optional)
            value->presence = dxo_data_condition(call);
        declare_parameters(call, input, value);
        DXO_VALUE(call, input) = value;
    }
}
