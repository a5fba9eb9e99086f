/* What the file declares: above all the main graph's inputs, as the scope's inputs and parameters.
 */
#include "onnx/engine/inference.h"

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

bool dxo_is_surveying(const dxo_call *call)
{
    return call->engine->is_surveying;
}

void dxo_note_use(dxo_call *call, dx_expr e)
{
    dxo_list symbols = dxo_is_surveying(call) ? dxo_find(call, e, DX_KIND_SYMBOL) : (dxo_list){0};

    for (size_t i = 0; i < symbols.count; i++) {
        dx_text name = {0};

        dx_get_name(call->cx, symbols.at[i], &name);

        bool *is_used = dxo_table_find(&call->engine->parameters, name);
        if (is_used)
            *is_used = true;
    }
}

/* The host may have declared or bound the name, and it then stays so. */
static dx_expr declare_parameter(dxo_call *call, dx_text name, int32_t type)
{
    dx_add_parameter(call->scope, name, dxo_integer_bits(type) < 0);
    dxo_catch(call, DX_ERROR_NAME);

    dx_expr symbol = dx_symbol(call->cx, name);
    return type == DXO_BOOL ? dxo_ne(call, symbol, dxo_number(call, 0)) : symbol;
}

/* A parameter has its input's name, with an index if there are several: `shape[0]`. */
static void declare_parameters(dxo_call *call, const dxo_variable *input, dxo_value *value)
{
    dxo_engine *engine = call->engine;
    size_t count = possible_parameter_count(input);
    bool *is_used = &engine->inputs[input->index].is_parameter;

    if (count == 0 || !(engine->is_surveying || *is_used))
        return;

    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++) {
        dx_text name = dxo_safe_text(call->arena, input->name);

        if (count > 1)
            name = dxo_format(call->arena, "%s[%zu]", name.data, i);
        name = dxo_claim_name(call, &call->reasoning->symbol_names, name);
        *dxo_table_place(call->arena, &engine->parameters, name) = is_used;
        /* Bound, it leaves no trace in the sizes that it decides. */
        *is_used |= dx_is_same(dx_find_name(call->scope, name, NULL), dx_symbol(call->cx, name));
        elements[i] = declare_parameter(call, name, value->type);
    }
    value->elements = elements;
}

/* The size that a name in the file stands for: everywhere, or in one branch of an If. */
typedef struct named_axis {
    dx_expr size;
    const dxo_graph *branch;
    const dxo_variable *input; /* the first that has the name, with its axis */
    size_t axis;
    struct named_axis *next;
} named_axis;

/* A new one has no size yet. */
static named_axis *axis_named(dxo_call *call, dx_text name, const dxo_graph *branch)
{
    void **first = dxo_table_place(call->arena, &call->engine->axis_sizes, name);

    for (named_axis *axis = *first; axis; axis = axis->next)
        if (!axis->branch || axis->branch == branch)
            return axis;

    named_axis *added = DXO_NEW(call->arena, named_axis, 1);
    *added = (named_axis){.branch = branch, .next = *first};
    *first = added;
    return added;
}

/* In a function or a subgraph, a name that no input has may mean another size in each visit. */
static dx_expr trusted_size(dxo_call *call, const dxo_axis_type *axis)
{
    if (dxo_is_fixed_axis(axis))
        return dxo_number(call, axis->size);
    if (!dxo_is_named_axis(axis) || call->function || !call->node)
        return DXO_NOT_KNOWN;

    named_axis *named = dxo_table_find(&call->engine->axis_sizes, axis->name);
    if (!named && !call->reasoning->extension->outer && call->depth == 1) {
        named = axis_named(call, axis->name, NULL);
        named->size = dxo_data_size(call, 0, DXO_NOT_KNOWN);
    }
    return named && !named->branch ? named->size : DXO_NOT_KNOWN;
}

/* The items of a sequence may differ on any axis that is not fixed. */
dxo_value *dxo_declared_value(dxo_call *call, const dxo_type *type, bool is_trusted)
{
    dxo_value *value = dxo_unknown(call, type->element_type);
    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, type->rank);

    dxo_check_rank(call, type->rank);
    for (size_t i = 0; i < type->rank && is_trusted; i++)
        if (!type->is_sequence || dxo_is_fixed_axis(&type->axes[i]))
            sizes[i] = trusted_size(call, &type->axes[i]);
    value->has_rank = type->has_rank;
    value->sizes = (dxo_list){sizes, type->rank};
    if (type->is_sequence)
        value = dxo_sequence_like(call, value, DXO_NOT_KNOWN);
    else if (type->has_rank)
        value = dxo_tensor(call, value->type, value->sizes);
    if (type->is_optional)
        value->presence = dxo_data_condition(call);
    return value;
}

/* The outermost branch of an If that a graph is in, or NULL. */
static const dxo_graph *branch_around(const dxo_graph *graph)
{
    const dxo_graph *branch = NULL;

    for (; graph->owner; graph = graph->owner->graph)
        if (graph->input_count == 0)
            branch = graph;
    return branch;
}

/* A branch that reads the input, if only branches do, and not both of one If. Else NULL. */
static const dxo_graph *branch_that_reads(const dxo_variable *input)
{
    const dxo_graph *first = input->uses ? branch_around(input->uses->graph) : NULL;

    for (const dxo_use *use = input->uses; use && first; use = use->next) {
        const dxo_graph *branch = branch_around(use->graph);

        if (!branch || (branch != first && branch->owner == first->owner))
            return NULL;
    }
    return first;
}

/* Gives each name the symbol of that spelling, so that none that we make up is taken. The inputs
 * that are always read come first, and their names hold in every branch. */
static void reserve_axis_names(dxo_call *call, const dxo_graph *graph, bool in_branches)
{
    for (size_t k = 0; k < graph->input_count; k++) {
        const dxo_variable *input = graph->inputs[k];
        const dxo_graph *branch = branch_that_reads(input);

        if (input->initializer || input->declared.is_sequence || in_branches != (branch != NULL))
            continue;
        for (size_t i = 0; i < input->declared.rank; i++) {
            const dxo_axis_type *axis = &input->declared.axes[i];

            if (!dxo_is_named_axis(axis))
                continue;

            named_axis *named = dxo_table_find(&call->engine->axis_sizes, axis->name);
            bool is_first = !named;
            if (is_first) {
                named = axis_named(call, axis->name, branch);
                named->size = dx_symbol(
                    call->cx, dxo_claim_name(call, &call->reasoning->symbol_names, axis->name));
                named->input = input;
                named->axis = i;
            }
            if (dxo_is_fixed_axis(axis) && (is_first || !branch))
                dx_bind_symbol(call->scope, named->size, axis->size);
            dxo_check(call);
        }
    }
}

/* A size for one axis alone: `image_d2`. If it has a name that holds only in a branch, it is
 * `batch@past`, which a program takes for `batch` unless told otherwise, or the value that the host
 * has bound that name to. */
static dx_expr own_size(dxo_call *call, dx_text input, size_t index, const dxo_axis_type *axis)
{
    dx_text wanted = dxo_format(call->arena, "%s_d%zu", input.data, index);

    if (dxo_is_named_axis(axis)) {
        dx_text name = dxo_safe_text(call->arena, axis->name);
        dx_expr shared = dx_find_name(call->scope, name, NULL);
        int64_t value;

        if (dx_is_valid(shared) && dx_get_constant(call->cx, dx_lower(call->scope, shared), &value))
            return dxo_number(call, value);
        wanted = dxo_format(call->arena, "%s@%s", name.data, input.data);
    }
    return dx_symbol(call->cx, dxo_claim_name(call, &call->reasoning->symbol_names, wanted));
}

/* An input that only a branch reads has axes of its own, which that branch holds to their names. */
static dxo_value *declare_ranked_input(dxo_call *call, const dxo_variable *input, dx_text name)
{
    const dxo_type *type = &input->declared;
    const dxo_graph *branch = branch_that_reads(input);
    dx_expr *own = DXO_NEW(call->arena, dx_expr, 2 * type->rank), *as_named = own + type->rank;

    for (size_t i = 0; i < type->rank; i++) {
        const dxo_axis_type *axis = &type->axes[i];
        bool is_named = dxo_is_named_axis(axis);
        named_axis *named = is_named ? axis_named(call, axis->name, branch) : NULL;

        if (dxo_is_fixed_axis(axis))
            own[i] = dxo_number(call, axis->size);
        else if (named && (!branch || (named->input == input && named->axis == i)))
            own[i] = named->size;
        else
            own[i] = own_size(call, name, i, axis);
        if (named && !dx_is_valid(named->size))
            named->size = own[i];
        as_named[i] = named ? named->size : own[i];
    }

    dx_expr signature = dxo_pack(call, (dxo_list){own, type->rank});
    dx_expr held = dxo_pack(call, (dxo_list){as_named, type->rank});

    dx_add_input(call->scope, name, signature);
    call->engine->inputs[input->index].as_named =
        dx_is_same(held, signature) || type->is_optional
            ? NULL
            : dxo_of_shape(call, type->element_type, held);
    /* Lowering gives an axis the size that the host has bound it to. */
    return dxo_of_shape(call, type->element_type,
                        dxo_accept(call, dx_lower(call->scope, signature)));
}

void dxo_declare_inputs(dxo_call *call)
{
    const dxo_graph *graph = call->engine->request->model->graph;
    const dxo_value **values = call->engine->results->values;
    dxo_table input_names = {0};

    reserve_axis_names(call, graph, false);
    reserve_axis_names(call, graph, true);
    for (size_t i = 0; i < graph->input_count; i++) {
        const dxo_variable *input = graph->inputs[i];
        const dxo_type *type = &input->declared;
        size_t index = input_names.count;

        if (input->initializer)
            continue;
        /* A sequence has no one shape that a run could be given. */
        if (type->is_sequence) {
            values[input->id] = dxo_declared_value(call, type, true);
            continue;
        }

        dx_text name = dxo_claim_name(call, &input_names, input->name);
        dxo_value *value =
            type->has_rank
                ? declare_ranked_input(call, input, name)
                : dxo_of_shape(call, type->element_type,
                               dx_add_input(call->scope, name, dx_input(call->cx, index)));
        dxo_check(call);
        if (type->is_optional)
            value->presence = dxo_data_condition(call);
        declare_parameters(call, input, value);
        values[input->id] = value;
    }
}

const dxo_value *dxo_read_variable(dxo_call *call, const dxo_variable *variable)
{
    const dxo_engine *engine = call->engine;
    const dxo_value *value = variable ? engine->results->values[variable->id] : NULL;

    if (!value || variable->producer || variable->graph != engine->request->model->graph ||
        variable->index >= variable->graph->input_count ||
        !engine->inputs[variable->index].as_named)
        return value;

    const dxo_value *as_named = engine->inputs[variable->index].as_named;
    dxo_call naming = *call;

    naming.origin = dxo_format(call->arena, "axes of one name, in input %s",
                               dxo_shown(call->arena, variable->name));
    for (size_t i = 0; i < value->sizes.count; i++)
        dxo_same(&naming, value->sizes.at[i], as_named->sizes.at[i]);
    return as_named;
}
