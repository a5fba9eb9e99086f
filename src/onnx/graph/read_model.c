/* From bytes to graphs, with each name resolved, and what is wrong with bytes that are none. */
#include "onnx/graph/messages.h"

/* From this version on, an initializer that is also an input is only its default. */
enum { IR_WITH_DEFAULTS = 4 };

/* Those that we read of a graph or a function are below this. */
enum { FIELD_NUMBERS = 16 };

enum { SHORT_NODE = 16 }; /* bytes */

/* A name that means another variable inside a graph than outside it. */
typedef struct shadow {
    void **place;
    void *outer;
    struct shadow *next;
} shadow;

typedef struct graph_reader {
    dxo_decoder decoder;
    dxo_model *model;
    dxo_graph *graph;
    int depth;
    shadow *shadows;
    dx_text spans[FIELD_NUMBERS]; /* of the graph's source: from the first such field to the last */
    DX_VECTOR(dx_text) inputs, outputs, attributes; /* of the node that is being read */
    DX_VECTOR(dxo_node *) unfinished;               /* see finish_node */
} graph_reader;

/* Fields of one number lie together, so one pass spares each later one the others. */
static void find_spans(graph_reader *reader)
{
    dx_text rest = reader->graph->source;
    size_t count = 0;

    for (dxo_field field; dxo_take_field(&reader->decoder, &rest, &field); count++) {
        if (DXO_NUMBER_OF(field.key) >= FIELD_NUMBERS)
            continue;

        dx_text *span = &reader->spans[DXO_NUMBER_OF(field.key)];
        span->data = span->length > 0 ? span->data : rest.data - field.size;
        span->length = (size_t)(rest.data - span->data);
    }
    /* About each field defines a name, if it is as long as a node. */
    count = count < reader->graph->source.length / SHORT_NODE ? count : 0;
    dxo_table_reserve(reader->model->arena, &reader->model->names, count);
}

static dxo_variable *defined_here(const graph_reader *reader, dx_text name)
{
    dxo_variable *variable = dxo_table_find(&reader->model->names, name);

    return variable && variable->graph == reader->graph ? variable : NULL;
}

/* An initializer `may_exist`, as an input. */
static dxo_variable *define(graph_reader *reader, dx_text name, dxo_node *producer, bool may_exist)
{
    dxo_arena *arena = reader->model->arena;
    void **place = dxo_table_place(arena, &reader->model->names, name);
    dxo_variable *outer = *place;

    if (name.length == 0)
        dxo_fail(arena->trap, DX_ERROR_NAME, "an input or initializer has no name");
    if (outer && outer->graph == reader->graph) {
        if (may_exist)
            return outer;
        if (producer && !producer->outputs[0])
            producer->outputs[0] = outer; /* to be named after */
        dxo_fail(arena->trap, DX_ERROR_NAME, "the tensor '%s' is defined twice%s%s",
                 dxo_shown(arena, name), producer ? ", the second time by " : "",
                 producer ? dxo_describe_node(arena, producer).data : "");
    }
    if (reader->graph != reader->model->graph) {
        shadow *hidden = dxo_allocate(arena, sizeof *hidden);

        *hidden = (shadow){place, outer, reader->shadows};
        reader->shadows = hidden;
    }
    return *place = dxo_add_variable(reader->model, reader->graph, name, producer);
}

static void resolve(graph_reader *reader, dx_text name, dxo_node *user, dxo_variable **place)
{
    dxo_arena *arena = reader->model->arena;
    dxo_variable *variable = dxo_table_find(&reader->model->names, name);

    if (!variable)
        dxo_fail(
            arena->trap, DX_ERROR_NAME,
            "the tensor '%s' is undefined: %s %s it, but no input, initializer or node gives it",
            dxo_shown(arena, name), user ? dxo_describe_node(arena, user).data : "the graph",
            user ? "reads" : "outputs");
    dxo_add_use(reader->model, variable, (dxo_use){place, user, reader->graph, NULL});
}

/* A node's output may be declared twice, and then a shape counts for more than none. */
static void declare(graph_reader *reader, dxo_variable *variable, dx_text declaration)
{
    const dxo_decoder *decoder = &reader->decoder;
    const dxo_type *old = &variable->declared;
    dxo_type type =
        dxo_decode_type(decoder, dxo_message_of(decoder, declaration, DECLARATION_TYPE));

    if ((old->element_type == 0 && !old->has_rank && !old->is_sequence && !old->is_other) ||
        (type.has_rank && variable->producer))
        variable->declared = type;
}

static dx_text declared_name(const graph_reader *reader, dx_text declaration)
{
    return dxo_field_of(&reader->decoder, declaration, DECLARATION_NAME).bytes;
}

static void read_value_info(graph_reader *reader, uint32_t key)
{
    dx_text rest = reader->spans[DXO_NUMBER_OF(key)];

    for (dx_text declaration; dxo_take_bytes(&reader->decoder, &rest, key, &declaration);) {
        dxo_variable *variable = defined_here(reader, declared_name(reader, declaration));

        if (variable)
            declare(reader, variable, declaration);
        if (variable && !variable->source.data)
            variable->source = declaration;
        else if (!variable || !variable->producer)
            DXO_PUSH(reader->model->arena, &reader->graph->stray_declarations, declaration);
    }
}

static void read_graph(graph_reader reader);

static dxo_graph *new_graph(dxo_arena *arena, dx_text source, const dxo_import *imports)
{
    dxo_graph *graph = dxo_allocate(arena, sizeof *graph);

    *graph = (dxo_graph){.imports = imports, .source = source};
    graph->opset = dxo_opset_of(graph, dx_string(""));
    return graph;
}

/* `node` is NULL for the default of a function's attribute. */
static void read_subgraph(const graph_reader *reader, dxo_node *node, dxo_attribute *attribute)
{
    dxo_arena *arena = reader->model->arena;

    if (attribute->kind != DXO_ATTRIBUTE_GRAPH)
        return;
    if (reader->depth == DX_ONNX_MAX_NESTING)
        dxo_fail(arena->trap, DX_ERROR_LIMIT,
                 "%s: graphs are nested deeper than the limit of %d (DX_ONNX_MAX_NESTING)",
                 dxo_describe_node(arena, node).data, DX_ONNX_MAX_NESTING);

    dx_text source = dxo_message_of(&reader->decoder, attribute->source, ATTRIBUTE_GRAPH);
    if (source.data) {
        attribute->graph = new_graph(arena, source, reader->graph->imports);
        attribute->graph->owner = node;
        read_graph((graph_reader){
            {arena, node}, reader->model, attribute->graph, .depth = reader->depth + 1});
    }
}

/* Adds a node, and leaves its inputs, outputs and attributes in the reader's lists. */
static dxo_node *decode_node(graph_reader *reader, dx_text message)
{
    dxo_arena *arena = reader->model->arena;
    dx_text name = {"", 0}, domain = name, op_type = name, overload = name, rest = message;

    reader->inputs.count = reader->outputs.count = reader->attributes.count = 0;
    for (dxo_field field; dxo_take_field(&reader->decoder, &rest, &field);)
        if (field.key == NODE_INPUT)
            DXO_PUSH(arena, &reader->inputs, field.bytes);
        else if (field.key == NODE_OUTPUT)
            DXO_PUSH(arena, &reader->outputs, field.bytes);
        else if (field.key == NODE_ATTRIBUTE)
            DXO_PUSH(arena, &reader->attributes, field.bytes);
        else if (field.key == NODE_NAME)
            name = field.bytes;
        else if (field.key == NODE_OP_TYPE)
            op_type = field.bytes;
        else if (field.key == NODE_DOMAIN)
            domain = field.bytes;
        else if (field.key == NODE_OVERLOAD)
            overload = field.bytes;

    dxo_node *node = dxo_add_node(reader->model, reader->graph,
                                  dxo_operator_named(reader->model, domain, op_type, overload),
                                  reader->inputs.count, reader->outputs.count);
    node->name = name;
    node->source = message;
    return node;
}

/* All but what may name the output of a later node, which is rare. */
static void start_node(graph_reader *reader, dx_text message)
{
    dxo_model *model = reader->model;
    dxo_node *node = decode_node(reader, message);
    bool is_finished = true;

    for (size_t i = 0; i < reader->inputs.count; i++) {
        dxo_variable *input = defined_here(reader, reader->inputs.items[i]);

        if (input)
            dxo_add_use(model, input, (dxo_use){&node->inputs[i], node, reader->graph, NULL});
        is_finished &= input || reader->inputs.items[i].length == 0;
    }
    for (size_t i = 0; i < reader->outputs.count; i++)
        if (reader->outputs.items[i].length > 0)
            node->outputs[i] = define(reader, reader->outputs.items[i], node, false);
    node->attributes = (dxo_attributes){
        DXO_NEW(model->arena, dxo_attribute, reader->attributes.count), reader->attributes.count};
    for (size_t i = 0; i < reader->attributes.count; i++) {
        dxo_decode_attribute(&reader->decoder, reader->attributes.items[i],
                             &node->attributes.items[i]);
        node->has_subgraphs |= node->attributes.items[i].kind == DXO_ATTRIBUTE_GRAPH;
    }
    if (!is_finished || node->has_subgraphs)
        DXO_PUSH(model->arena, &reader->unfinished, node);
}

/* Its subgraphs, and the inputs that a later node or an outer graph gives. */
static void finish_node(graph_reader *reader, dxo_node *node)
{
    dx_text rest = node->source, name;

    for (size_t i = 0; dxo_take_bytes(&reader->decoder, &rest, NODE_INPUT, &name); i++)
        if (name.length > 0 && !node->inputs[i])
            resolve(reader, name, node, &node->inputs[i]);
    for (size_t i = 0; i < node->attributes.count; i++)
        read_subgraph(reader, node, &node->attributes.items[i]);
}

static void read_nodes(graph_reader *reader, uint32_t key)
{
    dx_text rest = reader->spans[DXO_NUMBER_OF(key)];

    for (dx_text message; dxo_take_bytes(&reader->decoder, &rest, key, &message);)
        start_node(reader, message);
    for (size_t i = 0; i < reader->unfinished.count; i++)
        finish_node(reader, reader->unfinished.items[i]);
    if (reader->unfinished.count > 0)
        dxo_sort_nodes(reader->model, reader->graph);
}

/* A graph declares its inputs and outputs, and a function only names them. */
static void read_inputs(graph_reader *reader, uint32_t key)
{
    dxo_graph *graph = reader->graph;
    dx_text rest = reader->spans[DXO_NUMBER_OF(key)];

    for (dx_text input; dxo_take_bytes(&reader->decoder, &rest, key, &input);) {
        dxo_variable *variable =
            define(reader, key == GRAPH_INPUT ? declared_name(reader, input) : input, NULL, false);

        if (key == GRAPH_INPUT)
            declare(reader, variable, variable->source = input);
    }
    graph->input_count = graph->variables.count;
    graph->inputs = DXO_NEW(reader->model->arena, dxo_variable *, graph->input_count);
    for (size_t i = 0; i < graph->input_count; i++)
        graph->inputs[i] = graph->variables.items[i];
}

static void read_outputs(graph_reader *reader, uint32_t key)
{
    dxo_graph *graph = reader->graph;
    dx_text rest = reader->spans[DXO_NUMBER_OF(key)];

    graph->outputs = DXO_NEW(reader->model->arena, dxo_variable *,
                             dxo_count_fields(&reader->decoder, rest, key));
    for (dx_text output; dxo_take_bytes(&reader->decoder, &rest, key, &output);) {
        dxo_variable **place = &graph->outputs[graph->output_count++];

        resolve(reader, key == GRAPH_OUTPUT ? declared_name(reader, output) : output, NULL, place);
        if (key == GRAPH_OUTPUT && (*place)->graph == graph)
            declare(reader, *place, output);
    }
}

static void read_initializers(graph_reader *reader, uint32_t key)
{
    dx_text rest = reader->spans[DXO_NUMBER_OF(key)];

    for (dx_text message; dxo_take_bytes(&reader->decoder, &rest, key, &message);) {
        dx_text name = {0};
        const dxo_stored_tensor *tensor =
            dxo_decode_tensor(&reader->decoder, message, key == GRAPH_SPARSE_INITIALIZER, &name);
        dxo_variable *variable = define(reader, name, NULL, true);

        variable->initializer = tensor;
        variable->is_overridable = variable->index < reader->graph->input_count &&
                                   reader->graph == reader->model->graph &&
                                   reader->model->ir_version >= IR_WITH_DEFAULTS;
    }
}

static void restore_outer_names(graph_reader *reader)
{
    for (const shadow *hidden = reader->shadows; hidden; hidden = hidden->next)
        *hidden->place = hidden->outer;
}

static void read_graph(graph_reader reader)
{
    find_spans(&reader);
    read_inputs(&reader, GRAPH_INPUT);
    read_initializers(&reader, GRAPH_INITIALIZER);
    read_initializers(&reader, GRAPH_SPARSE_INITIALIZER);
    read_nodes(&reader, GRAPH_NODE);
    read_value_info(&reader, GRAPH_VALUE_INFO);
    read_outputs(&reader, GRAPH_OUTPUT);
    restore_outer_names(&reader);
}

static const dxo_import *read_imports(const dxo_decoder *decoder, dx_text rest, uint32_t key,
                                      const dxo_import *earlier)
{
    for (dx_text message; dxo_take_bytes(decoder, &rest, key, &message);) {
        dxo_import *import = dxo_allocate(decoder->arena, sizeof *import);

        *import =
            (dxo_import){dxo_field_of(decoder, message, IMPORT_DOMAIN).bytes,
                         (int64_t)dxo_field_of(decoder, message, IMPORT_VERSION).number, earlier};
        earlier = import;
    }
    return earlier;
}

static void read_function(dxo_model *model, dx_text message)
{
    graph_reader reader = {{model->arena, NULL}, .model = model};
    const dxo_decoder *decoder = &reader.decoder;
    dxo_operator *op =
        dxo_operator_named(model, dxo_field_of(decoder, message, FUNCTION_DOMAIN).bytes,
                           dxo_field_of(decoder, message, FUNCTION_NAME).bytes,
                           dxo_field_of(decoder, message, FUNCTION_OVERLOAD).bytes);

    op->function = reader.graph =
        new_graph(model->arena, message,
                  read_imports(decoder, message, FUNCTION_IMPORT, model->graph->imports));
    op->defaults = (dxo_attributes){
        DXO_NEW(model->arena, dxo_attribute, dxo_count_fields(decoder, message, FUNCTION_DEFAULT)),
        0};
    find_spans(&reader);
    read_inputs(&reader, FUNCTION_INPUT);
    read_nodes(&reader, FUNCTION_NODE);
    for (dx_text source; dxo_take_bytes(decoder, &message, FUNCTION_DEFAULT, &source);) {
        dxo_attribute *attribute = &op->defaults.items[op->defaults.count++];

        dxo_decode_attribute(decoder, source, attribute);
        read_subgraph(&reader, NULL, attribute);
    }
    read_value_info(&reader, FUNCTION_VALUE_INFO);
    read_outputs(&reader, FUNCTION_OUTPUT);
    restore_outer_names(&reader);
}

static bool starts_with(dx_text bytes, const char *prefix)
{
    return bytes.length >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static bool is_lfs_pointer(dx_text bytes)
{
    return starts_with(bytes, "version https://git-lfs");
}

/* A model starts with its first field, ir_version. */
static bool starts_as_model(dx_text bytes)
{
    return starts_with(bytes, "\x08") || is_lfs_pointer(bytes);
}

bool dx_is_onnx(const void *bytes, size_t size)
{
    return bytes && starts_as_model((dx_text){bytes, size});
}

static void check_outermost_fields(dxo_trap *trap, dx_text bytes)
{
    dx_text rest = bytes;
    dxo_field field;

    if (bytes.length == 0)
        dxo_fail(trap, DX_ERROR_FORMAT, "the model is empty");
    if (bytes.length > DX_ONNX_MAX_BYTES)
        dxo_fail(trap, DX_ERROR_LIMIT,
                 "the model is longer than the limit of %d bytes (DX_ONNX_MAX_BYTES)",
                 DX_ONNX_MAX_BYTES);
    if (is_lfs_pointer(bytes))
        dxo_fail(trap, DX_ERROR_FORMAT,
                 "this is a Git LFS pointer, not the model; fetch that with `git lfs pull`");
    while (dxo_next_field(&rest, &field))
        continue;
    if (rest.length > 0 && !starts_as_model(bytes))
        dxo_fail(trap, DX_ERROR_FORMAT, "this is not an ONNX model: it does not start as one does");
    if (field.size > rest.length)
        dxo_fail(trap, DX_ERROR_FORMAT,
                 "the model is cut short: it has %zu bytes, and should have at least %" PRIu64,
                 bytes.length, bytes.length - rest.length + field.size);
}

void dxo_read_model(dxo_model *model, dxo_arena *arena, dx_text bytes)
{
    const dxo_decoder decoder = {arena, NULL};

    check_outermost_fields(arena->trap, bytes);

    dxo_graph *graph = new_graph(arena, dxo_message_of(&decoder, bytes, MODEL_GRAPH),
                                 read_imports(&decoder, bytes, MODEL_IMPORT, NULL));
    *model = (dxo_model){arena, (int64_t)dxo_field_of(&decoder, bytes, MODEL_IR_VERSION).number,
                         graph, .source = bytes};
    for (dx_text function; dxo_take_bytes(&decoder, &bytes, MODEL_FUNCTION, &function);)
        read_function(model, function);
    read_graph((graph_reader){decoder, model, .graph = graph});
    if (!graph->source.data || !graph->imports)
        dxo_fail(arena->trap, DX_ERROR_FORMAT,
                 "the model has no %s: it is cut short, or is no ONNX model",
                 graph->source.data ? "opset_import" : "graph");
}
