/* Which tensors of the main graph need memory, which of them share it, and for how long. */
#include "onnx/passes/buffers.h"

#include <dimexpr/trace.h>

#include "base/arithmetic.h"
#include "onnx/values/scope_questions.h"

/* A result of size arithmetic that has no more bytes than a shape is left to the host. */
enum { MOST_BYTES_OF_SIZES = 256 };

/* The operators that matter here. A space ends each name. */
static const char views[] = "Flatten Identity Reshape Squeeze Unsqueeze ";
static const char shape_readers[] = "Shape Size ";
static const char random_generators[] =
    "Bernoulli BiasDropout BitmaskBiasDropout BitmaskDropout Dropout Multinomial RandomNormal"
    " RandomNormalLike RandomUniform RandomUniformLike ";
static const char elementwise[] =
    "Abs Acos Acosh Add And Asin Asinh Atan Atanh BatchNormalization BiasGelu BitCast BitShift"
    " BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast Ceil Celu Clip Cos Cosh Div Dropout Elu Equal"
    " Erf Exp FastGelu Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish LeakyRelu Less"
    " LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or PRelu Pow QLinearAdd QLinearLeakyRelu"
    " QLinearMul QLinearSigmoid QuickGelu Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh"
    " Softplus Softsign Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu Where Xor ";

typedef struct operator_traits {
    bool is_found;
    bool is_view, reads_only_shape, is_elementwise;
    bool is_repeatable; /* the same operands give the same results */
    bool is_stored;     /* its result is in the file */
} operator_traits;

/* What a tensor's elements follow from. Each kind includes those before it. */
typedef enum dependence { ON_CONSTANTS, ON_SIZES, ON_DATA } dependence;

typedef struct tensor_usage {
    dependence depends;
    uint32_t last;  /* of an owner: the last step that reads it, or a view of it */
    bool is_needed; /* of an owner: so does a node that is not constant, or the host */
} tensor_usage;

typedef struct buffer_search {
    dx_onnx_model *model;
    dxo_data_bounds *bounds;
    dxo_call call; /* with answers of its own, since the host's facts may not last */
    const dxo_graph *graph;
    operator_traits *traits; /* by the operator's id */
    tensor_usage *usages;    /* these two by the tensor's index */
    dx_onnx_place *places;
    dx_buffer *buffers;
    dx_onnx_memory *memory;
} buffer_search;

static bool is_listed(const char *list, dx_text name)
{
    for (const char *word = list; *word; word += strcspn(word, " ") + 1)
        if (dx_is_same_text((dx_text){word, strcspn(word, " ")}, name))
            return true;
    return false;
}

/* Of another domain's operator nothing is assumed, but that it writes only to its outputs. */
static const operator_traits *traits_of(buffer_search *search, const dxo_node *node)
{
    const dxo_operator *op = node->op;
    operator_traits *traits = &search->traits[op->id];

    if (traits->is_found)
        return traits;

    bool is_standard = op->domain.length == 0;
    bool is_known = is_standard || dx_is_same_text(op->domain, dx_string("com.microsoft"));

    *traits = (operator_traits){
        .is_found = true,
        .is_view = is_standard && is_listed(views, op->name),
        .reads_only_shape = is_standard && is_listed(shape_readers, op->name),
        .is_elementwise = is_known && is_listed(elementwise, op->name),
        .is_repeatable = is_known && !op->function && !is_listed(random_generators, op->name),
        .is_stored = is_standard && dx_is_same_text(op->name, dx_string("Constant"))};
    return traits;
}

static dependence dependence_of(buffer_search *search, const dxo_node *node)
{
    const operator_traits *traits = traits_of(search, node);
    dependence most = traits->is_repeatable && !node->has_subgraphs ? ON_CONSTANTS : ON_DATA;

    for (size_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] && search->usages[node->inputs[i]->index].depends > most)
            most = search->usages[node->inputs[i]->index].depends;
    return traits->reads_only_shape && most == ON_DATA ? ON_SIZES : most;
}

static void note_read(buffer_search *search, const dxo_variable *tensor, uint32_t step,
                      dependence reader)
{
    tensor_usage *owner = &search->usages[search->places[tensor->index].owner];

    owner->last = step;
    owner->is_needed |= reader != ON_CONSTANTS;
}

/* Gives each view its owner, and each owner its last step. */
static void follow_reads(buffer_search *search)
{
    const dxo_graph *graph = search->graph;

    for (size_t i = 0; i < graph->variables.count; i++) {
        search->places[i] = (dx_onnx_place){DX_ONNX_OUTSIDE, .owner = i};
        search->usages[i].depends = graph->variables.items[i]->initializer ? ON_CONSTANTS : ON_DATA;
    }
    for (uint32_t step = 0; step < graph->nodes.count; step++) {
        const dxo_node *node = graph->nodes.items[step];
        const operator_traits *traits = traits_of(search, node);
        dependence depends = dependence_of(search, node);

        for (size_t i = 0; i < dxo_operand_count(node) && !traits->reads_only_shape; i++)
            if (dxo_operand(node, i))
                note_read(search, dxo_operand(node, i), step, depends);
        for (size_t i = 0; i < node->output_count; i++) {
            const dxo_variable *output = node->outputs[i];

            if (!output)
                continue;
            search->usages[output->index] = (tensor_usage){depends, step, false};
            if (traits->is_view && i == 0 && node->input_count > 0 && node->inputs[0])
                search->places[output->index] = search->places[node->inputs[0]->index];
        }
    }
    for (size_t i = 0; i < graph->output_count; i++)
        note_read(search, graph->outputs[i], graph->nodes.count, ON_DATA);
}

/* Invalid if the tensor is unsized. Elements of less than a byte are packed. */
static dx_expr bytes_of(dx_context *cx, dx_onnx_tensor tensor)
{
    int bits = dxo_element_bits(tensor.element_type);

    if (bits == 0 || tensor.is_sequence || !dx_is_valid(tensor.shape))
        return (dx_expr){0};
    if (bits % 8 == 0)
        return dx_shape_bytes(cx, tensor.shape, bits / 8);
    return dx_ceildiv(cx, dx_shape_bytes(cx, tensor.shape, bits), dx_constant(cx, 8));
}

/* It also counts the bytes of a constant that does. */
static bool lies_outside(buffer_search *search, const tensor_usage *usage, dx_expr bytes)
{
    int64_t fixed, *computed = &search->memory->computed_bytes;

    if (usage->depends == ON_DATA || !dx_is_valid(bytes) ||
        !dx_get_constant(search->model->cx, dx_simplify(search->model->scope, bytes), &fixed))
        return false;
    if (usage->depends == ON_SIZES)
        return fixed <= MOST_BYTES_OF_SIZES && usage->last < search->graph->nodes.count;
    if (usage->is_needed && !dx_checked_add(*computed, fixed, computed))
        *computed = INT64_MAX;
    return true;
}

/* A tensor, without what the nodes after this one require of the data. */
static dx_onnx_tensor tensor_after(buffer_search *search, const dxo_node *node,
                                   const dxo_variable *variable)
{
    const dxo_results *results = &search->model->results;
    dx_onnx_tensor made =
        dxo_public_tensor(variable->name, results->values_when_made[variable->id]);

    if (dx_is_valid(made.shape) &&
        dxo_scope_after(search->bounds, node, made.shape) != search->model->scope)
        return made;
    return dx_onnx_tensor_at(search->model, variable->index);
}

/* The most bytes that any data could need. Invalid if there is no bound. */
static dx_expr room_for(buffer_search *search, const dxo_node *node, dx_expr bytes)
{
    dx_scope *scope = dxo_scope_after(search->bounds, node, bytes);
    dxo_call *call = &search->call;

    if (scope == call->scope)
        return bytes;

    dx_expr known = dxo_number(call, (int64_t)dx_guard_count(scope));
    dx_expr *room = dxo_recall(call, (dxo_question)room_for, bytes, known);
    dx_expr no_bound = dx_boolean(search->model->cx, false);

    if (!dx_is_valid(*room)) {
        dx_expr bound = dx_upper_bound(scope, bytes);

        *room = dxo_catch(call, DX_ERROR_UNDECIDED) ? no_bound : bound;
    }
    if (dx_is_same(*room, no_bound))
        return (dx_expr){0};
    search->memory->bounded_count++;
    return *room;
}

/* Whether each element of the result lies just where that of the operand does. An operand that has
 * as many elements as the result is not broadcast, and so neither is any view of it. */
static bool lies_alike(buffer_search *search, const dxo_node *node, dx_onnx_tensor operand,
                       dx_onnx_tensor result)
{
    dx_context *cx = search->model->cx;
    bool is_alike = dx_is_same(operand.shape, result.shape);

    if (!dx_is_valid(operand.shape) ||
        dxo_element_bits(operand.element_type) != dxo_element_bits(result.element_type))
        return false;
    if (!is_alike) {
        dx_expr is_as_long = dx_eq(cx, dx_numel(cx, operand.shape), dx_numel(cx, result.shape));

        dx_prove_true(dxo_scope_after(search->bounds, node, is_as_long), is_as_long, &is_alike);
    }
    return is_alike;
}

/* The place of an operand that the node's one result may overwrite, or NULL. */
static const dx_onnx_place *place_to_overwrite(buffer_search *search, uint32_t step,
                                               dx_onnx_tensor result)
{
    const dxo_node *node = search->graph->nodes.items[step];

    if (!traits_of(search, node)->is_elementwise || node->output_count != 1)
        return NULL;
    for (size_t i = 0; i < node->input_count; i++) {
        const dxo_variable *input = node->inputs[i];
        const dx_onnx_place *place = input ? &search->places[input->index] : NULL;

        if (place && place->buffer < search->memory->buffer_count &&
            search->buffers[place->buffer].last == step &&
            lies_alike(search, node, tensor_after(search, node, input), result))
            return place;
    }
    return NULL;
}

static dx_onnx_place place_of_result(buffer_search *search, uint32_t step,
                                     const dxo_variable *result, bool is_in_place)
{
    const dxo_node *node = search->graph->nodes.items[step];
    size_t index = result->index;
    const tensor_usage *usage = &search->usages[index];
    dx_onnx_tensor tensor = tensor_after(search, node, result);
    dx_expr bytes = bytes_of(search->model->cx, tensor);

    if (dx_is_valid(bytes))
        bytes = room_for(search, node, bytes);
    if (lies_outside(search, usage, bytes))
        return (dx_onnx_place){DX_ONNX_OUTSIDE, .owner = index};
    if (!dx_is_valid(bytes))
        return (dx_onnx_place){DX_ONNX_UNSIZED, .owner = index};

    const dx_onnx_place *taken = is_in_place ? place_to_overwrite(search, step, tensor) : NULL;

    if (taken) {
        search->buffers[taken->buffer].last = usage->last;
        return *taken;
    }
    search->buffers[search->memory->buffer_count] = (dx_buffer){bytes, step, usage->last};
    return (dx_onnx_place){search->memory->buffer_count++, .owner = index};
}

static void place_results(buffer_search *search, bool is_in_place)
{
    for (uint32_t step = 0; step < search->graph->nodes.count; step++) {
        const dxo_node *node = search->graph->nodes.items[step];

        if ((node->has_subgraphs || node->op->function) && search->memory->nesting_count++ == 0)
            search->memory->first_nesting = step;
        for (size_t i = 0; i < node->output_count && !traits_of(search, node)->is_stored; i++) {
            if (!node->outputs[i])
                continue;

            size_t index = node->outputs[i]->index, owner = search->places[index].owner;

            search->places[index] =
                owner == index ? place_of_result(search, step, node->outputs[i], is_in_place)
                               : search->places[owner];
        }
    }
}

static dx_expr bytes_of_inputs(const dx_onnx_model *model)
{
    const dxo_graph *graph = model->graphs.graph;
    dx_expr sum = dx_constant(model->cx, 0);

    for (size_t i = 0; i < graph->input_count; i++) {
        if (graph->inputs[i]->initializer)
            continue;

        dx_expr bytes = bytes_of(model->cx, dx_onnx_tensor_at(model, graph->inputs[i]->index));

        if (dx_is_valid(bytes))
            sum = dx_add(model->cx, sum, bytes);
    }
    return sum;
}

dx_onnx_place *dxo_find_buffers(dxo_data_bounds *bounds, dxo_arena *scratch, bool is_in_place,
                                dx_onnx_memory *memory)
{
    dx_onnx_model *model = bounds->model;
    size_t count = dx_onnx_tensor_count(model);
    dxo_reasoning reasoning = {.extension = DXO_NEW(scratch, dxo_extension, 1)};
    buffer_search search = {.model = model,
                            .bounds = bounds,
                            .call = {scratch, model->cx, model->scope, .reasoning = &reasoning},
                            .graph = model->graphs.graph,
                            .traits =
                                DXO_NEW(scratch, operator_traits, model->graphs.operator_count),
                            .usages = DXO_NEW(scratch, tensor_usage, count),
                            .places = DXO_NEW(&model->results_arena, dx_onnx_place, count),
                            .buffers = DXO_NEW(&model->results_arena, dx_buffer, count),
                            .memory = memory};

    *memory = (dx_onnx_memory){
        .places = search.places, .buffers = search.buffers, .input_bytes = bytes_of_inputs(model)};
    follow_reads(&search);
    place_results(&search, is_in_place);
    return search.places;
}
