#include "onnx/graph/graph.h"

#include "base/utf8.h"

static bool is_word_in_any_case(dx_text text, const char *lower_case)
{
    size_t i = 0;

    for (; i < text.length && lower_case[i]; i++)
        if ((dx_is_letter(text.data[i]) ? text.data[i] | ('a' - 'A') : text.data[i]) !=
            lower_case[i])
            return false;
    return i == text.length && !lower_case[i];
}

/* Some exporters write one of these on every dynamic axis, whatever its size. */
bool dxo_is_named_axis(const dxo_axis_type *axis)
{
    static const char *const placeholders[] = {"", "?", "*", "-1", "none", "dynamic", "unknown"};

    for (size_t i = 0; i < DX_COUNT(placeholders); i++)
        if (is_word_in_any_case(axis->name, placeholders[i]))
            return false;
    return true;
}

const dxo_attribute *dxo_attribute_named(const dxo_attributes *attributes, dx_text name)
{
    for (size_t i = 0; i < attributes->count; i++)
        if (dx_is_same_text(attributes->items[i].name, name))
            return &attributes->items[i];
    return NULL;
}

static dx_text usual_domain(dx_text domain)
{
    return domain.length == 0 || dx_is_same_text(domain, dx_string("ai.onnx")) ? dx_string("")
                                                                               : domain;
}

/* Of two imports the last counts, as in ONNX Runtime. */
int64_t dxo_opset_of(const dxo_graph *graph, dx_text domain)
{
    for (const dxo_import *import = graph->imports; import; import = import->earlier)
        if (dx_is_same_text(usual_domain(import->domain), usual_domain(domain)))
            return import->version;
    return 0;
}

dxo_operator *dxo_operator_named(dxo_model *model, dx_text domain, dx_text name, dx_text overload)
{
    dxo_arena *arena = model->arena;
    dx_text key = name;

    domain = usual_domain(domain);
    if (domain.length > 0 || overload.length > 0) {
        const size_t lengths[] = {domain.length, name.length};

        key =
            DXO_JOIN_TEXTS(arena, {(const char *)lengths, sizeof lengths}, domain, name, overload);
    }

    void **place = dxo_table_place(arena, &model->operators, key);
    if (!*place) {
        dxo_operator *op = dxo_allocate(arena, sizeof *op);

        *op = (dxo_operator){domain, name, overload, .id = model->operator_count++};
        *place = op;
    }
    return *place;
}

dx_text dxo_describe_node(dxo_arena *arena, const dxo_node *node)
{
    dx_text op_type = dx_string(dxo_shown(arena, node->op->name));

    if (node->name.length > 0)
        return DXO_JOIN_TEXTS(arena, op_type, dx_string(" "),
                              dx_string(dxo_shown(arena, node->name)));
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            return DXO_JOIN_TEXTS(arena, op_type, dx_string(" -> "),
                                  dx_string(dxo_shown(arena, node->outputs[i]->name)));
    return op_type;
}

dxo_variable *dxo_add_variable(dxo_model *model, dxo_graph *graph, dx_text name, dxo_node *producer)
{
    dxo_variable *variable = dxo_allocate(model->arena, sizeof *variable);

    *variable = (dxo_variable){name, model->variable_count++, graph->variables.count, graph,
                               .producer = producer};
    DXO_PUSH(model->arena, &graph->variables, variable);
    return variable;
}

dxo_node *dxo_add_node(dxo_model *model, dxo_graph *graph, const dxo_operator *op,
                       size_t input_count, size_t output_count)
{
    dxo_variable **operands = DXO_NEW(model->arena, dxo_variable *, input_count + output_count);
    dxo_node *node = dxo_allocate(model->arena, sizeof *node);

    *node = (dxo_node){.id = model->node_count++,
                       .op = op,
                       .graph = graph,
                       .inputs = operands,
                       .outputs = operands + input_count,
                       .input_count = input_count,
                       .output_count = output_count};
    DXO_PUSH(model->arena, &graph->nodes, node);
    return node;
}

static void link_use(dxo_variable *variable, dxo_use *use)
{
    *use->place = variable;
    use->next = variable->uses;
    variable->uses = use;
}

void dxo_add_use(dxo_model *model, dxo_variable *variable, dxo_use use)
{
    dxo_use *kept = dxo_allocate(model->arena, sizeof use);

    *kept = use;
    link_use(variable, kept);
}

void dxo_replace_uses(dxo_variable *old, dxo_variable *replacement)
{
    dxo_use *use = old->uses;

    for (old->uses = NULL; use;) {
        dxo_use *next = use->next;

        link_use(replacement, use);
        use = next;
    }
}

void dxo_remove_node(dxo_node *node)
{
    node->graph = NULL;
}

/* The node of `graph` that a use is in, however deep. NULL for an output of `graph`. */
static dxo_node *user_in(const dxo_graph *graph, const dxo_use *use)
{
    dxo_node *user = use->node ? use->node : use->graph->owner;

    while (user && user->graph && user->graph != graph)
        user = user->graph->owner;
    return user;
}

/* It also drops the uses of nodes that were removed. */
static void find_captures(dxo_model *model, dxo_variable *variable)
{
    for (dxo_use **link = &variable->uses; *link;) {
        dxo_use *use = *link;
        dxo_node *user = user_in(variable->graph, use);

        if (user && !user->graph) {
            *link = use->next;
            continue;
        }
        link = &use->next;
        if (user && user != use->node &&
            (user->captures.count == 0 ||
             user->captures.items[user->captures.count - 1] != variable))
            DXO_PUSH(model->arena, &user->captures, variable);
    }
}

/* Its next operand whose producer has no place yet; NULL if there is none. */
static const dxo_variable *next_unsorted(dxo_node *node)
{
    while (node->sorted_operands < dxo_operand_count(node)) {
        const dxo_variable *read = dxo_operand(node, node->sorted_operands++);

        if (read && read->graph == node->graph && read->producer &&
            read->producer->state != DXO_SORTED)
            return read;
    }
    return NULL;
}

/* Depth first, so that nodes that are already in order stay so. The stack grows down from the end
 * of the array that the sorted nodes fill from its start. */
void dxo_sort_nodes(dxo_model *model, dxo_graph *graph)
{
    uint32_t count = graph->nodes.count, sorted = 0, top = count;
    dxo_node **nodes = graph->nodes.items, **order = DXO_NEW(model->arena, dxo_node *, count);

    for (size_t i = 0; i < count; i++) {
        nodes[i]->state = DXO_UNSORTED;
        nodes[i]->sorted_operands = nodes[i]->captures.count = 0;
    }
    for (size_t i = 0; i < graph->variables.count; i++)
        find_captures(model, graph->variables.items[i]);
    for (size_t i = 0; i < count; i++) {
        if (nodes[i]->graph && nodes[i]->state == DXO_UNSORTED)
            order[--top] = nodes[i];
        while (top < count) {
            dxo_node *node = order[top];

            node->state = DXO_SORTING;

            const dxo_variable *read = next_unsorted(node);
            if (read && read->producer->state == DXO_SORTING)
                dxo_fail(model->arena->trap, DX_ERROR_FORMAT,
                         "the graph has a cycle: %s reads '%s', which depends on it",
                         dxo_describe_node(model->arena, node).data,
                         dxo_shown(model->arena, read->name));
            if (read) {
                order[--top] = read->producer;
            } else {
                node->state = DXO_SORTED;
                order[sorted++] = order[top++];
            }
        }
    }
    if (sorted > 0)
        memcpy(nodes, order, sorted * sizeof(dxo_node *));
    graph->nodes.count = sorted;
}
