/* What folding may do at each node. It is asked during inference, when the scope holds just the
 * requirements of the nodes before that one. */
#include "onnx/engine/inference.h"
#include "onnx/passes/folding.h"

static bool ends_folding(dx_status code)
{
    return code == DX_ERROR_MEMORY || code == DX_ERROR_INTERRUPTED;
}

bool dxo_has_failed(const dxo_folding *job)
{
    dx_status code = dx_take_error(job->cx, &job->arena->trap->error);

    if (ends_folding(code))
        dxo_escape(job->arena->trap);
    return code != DX_OK;
}

bool dxo_holds_in(const dxo_folding *job, dx_scope *scope, dx_expr condition)
{
    bool is_proved = false;

    dx_prove_true(scope, condition, &is_proved);
    return !dxo_has_failed(job) && is_proved;
}

/* Few questions are put to this scope, so it learns the requirements only when one is. */
static bool holds_if_nonempty(dxo_folding *job, dx_expr condition)
{
    for (size_t i = 0; i < job->untold.count; i++) {
        dx_assume(job->nonempty, job->untold.items[i]);
        dxo_has_failed(job);
    }
    job->untold.count = 0;
    return dxo_holds_in(job, job->nonempty, condition);
}

typedef struct node_visit {
    dxo_folding *job;
    dxo_call *call;
    dxo_node_notes notes;
    bool may_refuse, has_noted_subgraphs;
} node_visit;

const dxo_value *dxo_if_plain(const dxo_value *value)
{
    return value && value->kind == DXO_TENSOR && value->has_rank && !dx_is_valid(value->presence)
               ? value
               : NULL;
}

const dxo_value *dxo_plain_input(const dxo_call *call, size_t index)
{
    const dxo_variable *input = index < call->input_count ? call->node->inputs[index] : NULL;

    return input ? dxo_if_plain(call->engine->results->values[input->id]) : NULL;
}

dx_expr dxo_value_of_symbol(dxo_call *call, dx_expr symbol)
{
    dx_expr *value = dxo_recall(call, (dxo_question)dxo_value_of_symbol, symbol, DXO_NOT_KNOWN);
    dx_range range;

    if (!dx_is_valid(*value)) {
        dx_bounds(call->scope, symbol, &range);
        dxo_check(call);
        *value = range.low == range.high ? dxo_number(call, range.low) : symbol;
    }
    return *value;
}

static dx_expr simplified(dxo_call *call, dx_expr e)
{
    dx_kind kind = dx_kind_of(call->cx, e);

    if (kind == DX_KIND_CONSTANT)
        return e;
    return kind == DX_KIND_SYMBOL && !dxo_depends_on_data(call, e) ? dxo_value_of_symbol(call, e)
                                                                   : dxo_simplify(call, e);
}

/* Most lists are simple already, and are not copied. */
static dxo_list each_simplified(dxo_call *call, dxo_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        dx_expr item = simplified(call, list.at[i]);

        if (!dx_is_same(item, list.at[i]))
            list = dxo_replace(call, list, i, item);
    }
    return list;
}

dxo_list dxo_known_elements(dxo_call *call, const dxo_value *value)
{
    dxo_list elements = value ? dxo_elements(call, value) : (dxo_list){0};

    for (size_t i = 0; i < elements.count; i++)
        if (!dx_is_valid(elements.at[i]))
            return (dxo_list){0};
    return elements.at ? each_simplified(call, elements) : elements;
}

/* A size that equals a constant simplifies to it, and a proof that fails is slow. */
bool dxo_proves_equal(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dx_is_same(a, b))
        return true;
    a = simplified(call, a);
    b = simplified(call, b);
    return dx_is_same(a, b) ||
           (dx_kind_of(call->cx, a) != DX_KIND_CONSTANT &&
            dx_kind_of(call->cx, b) != DX_KIND_CONSTANT && dxo_proves(call, dxo_eq(call, a, b)));
}

void dxo_note_value(dxo_folding *job, dxo_call *call, const dxo_variable *variable,
                    const dxo_value *value)
{
    if (!dxo_if_plain(value))
        return;

    bool is_exact = value->type == DXO_INT64 || value->type == DXO_INT32 || value->type == DXO_BOOL;
    job->variables[variable->id] =
        (dxo_variable_notes){value, each_simplified(call, value->sizes),
                             .elements = dxo_known_elements(call, is_exact ? value : NULL)};
}

void dxo_forget_subgraphs(dxo_folding *job, const dxo_node *node)
{
    for (size_t i = 0; i < node->attributes.count; i++) {
        const dxo_graph *graph = node->attributes.items[i].graph;

        for (size_t k = 0; graph && k < graph->variables.count; k++)
            job->variables[graph->variables.items[k]->id] = (dxo_variable_notes){0};
        for (size_t k = 0; graph && k < graph->nodes.count; k++) {
            job->nodes[graph->nodes.items[k]->id] = (dxo_node_notes){0};
            dxo_forget_subgraphs(job, graph->nodes.items[k]);
        }
    }
}

/* NULL unless the scope decides the condition. */
static dxo_graph *branch_taken(dxo_call *call, dx_expr condition)
{
    const char *name = !dx_is_valid(condition)                      ? NULL
                       : dxo_proves(call, condition)                ? "then_branch"
                       : dxo_proves(call, dxo_not(call, condition)) ? "else_branch"
                                                                    : NULL;
    const dxo_attribute *branch = name ? dxo_optional_attribute(call, name) : NULL;

    return branch ? branch->graph : NULL;
}

/* What must not rest on the node's own requirements. */
static void note_before(void *argument)
{
    node_visit *visit = argument;
    dxo_call *call = visit->call;
    dxo_node_notes *so_far = &visit->job->nodes[call->node->id];

    /* A condition of either of two ranks would have each branch inferred twice. */
    if (dxo_is_operator(call->node, "If") && dxo_plain_input(call, 0)) {
        visit->notes.taken = branch_taken(call, dxo_condition_in(call, dxo_plain_input(call, 0)));
        visit->has_noted_subgraphs = visit->notes.follows_subgraphs = true;
    } else if (dxo_has_body(call->node)) {
        so_far->follows_subgraphs = true;
        visit->has_noted_subgraphs = dxo_note_body(visit->job, call);
    }
    visit->notes.target = dxo_target_by_operands(visit->job, call);
}

/* Whether an operator takes any integers at all as this input, unlike indices or a divisor. */
static bool takes_any_integers(const dxo_node *node, size_t index)
{
    static const char *const in_all[] = {"Abs",   "Add",      "Cast", "Concat", "Equal", "Greater",
                                         "Less",  "Identity", "Max",  "Min",    "Mul",   "Neg",
                                         "Shape", "Size",     "Sub",  "Where"};
    static const char *const in_first[] = {"Div",  "Expand",  "Flatten",   "Gather",
                                           "Pad",  "Reshape", "Slice",     "Split",
                                           "Tile", "Squeeze", "Transpose", "Unsqueeze"};

    for (size_t i = 0; i < DX_COUNT(in_all); i++)
        if (dxo_is_operator(node, in_all[i]))
            return true;
    for (size_t i = 0; i < DX_COUNT(in_first) && index == 0; i++)
        if (dxo_is_operator(node, in_first[i]))
            return true;
    return false;
}

/* What no requirement states: an index out of range, a string that is no number, a divisor of 0. */
static bool may_refuse_input(const node_visit *visit, size_t index)
{
    dxo_call *call = visit->call;
    const dxo_value *value = dxo_plain_input(call, index);

    if (!value || value->type == 0 || value->type == DXO_STRING)
        return true;
    if (!dxo_integer_bits(value->type) || takes_any_integers(call->node, index))
        return false;

    dxo_list elements = dxo_known_elements(call, value);
    bool divides =
        index == 1 && (dxo_is_operator(call->node, "Div") || dxo_is_operator(call->node, "Mod"));

    for (size_t i = 0; divides && i < elements.count; i++)
        if (dx_kind_of(call->cx, elements.at[i]) == DX_KIND_CONSTANT
                ? dxo_is(call, elements.at[i], 0)
                : !holds_if_nonempty(visit->job,
                                     dxo_not(call, dxo_equals(call, elements.at[i], 0))))
            return true;
    return !elements.at;
}

static bool can_subgraphs_go(const dxo_folding *job, const dxo_node *node)
{
    for (size_t i = 0; i < node->attributes.count; i++) {
        const dxo_graph *graph = node->attributes.items[i].graph;

        for (size_t k = 0; graph && k < graph->nodes.count; k++)
            if (!job->nodes[graph->nodes.items[k]->id].can_go)
                return false;
    }
    return true;
}

static bool are_all_within(dxo_call *call, dxo_list list, int64_t least, int64_t most)
{
    int64_t number;

    for (size_t i = 0; i < list.count; i++)
        if (!dx_get_constant(call->cx, list.at[i], &number) || number < least || number > most)
            return false;
    return list.at != NULL;
}

static bool may_change_nothing(const dxo_node *node)
{
    static const char *const op_types[] = {"Cast", "CastLike", "Expand", "Flatten", "Identity",
                                           "Pad",  "Reshape",  "Slice",  "Tile"};

    for (size_t i = 0; i < DX_COUNT(op_types); i++)
        if (dxo_is_operator(node, op_types[i]))
            return true;
    return false;
}

/* Whether the output would be the input, if it had its shape and type. */
static bool keeps_order(dxo_call *call)
{
    if (dxo_is_operator(call->node, "Pad"))
        return are_all_within(call, dxo_integers_or_attribute(call, 1, "pads"), 0, 0);
    if (dxo_is_operator(call->node, "Slice"))
        return !dxo_optional_input(call, 4) ||
               are_all_within(call, dxo_known_elements(call, dxo_plain_input(call, 4)), 1,
                              INT64_MAX);
    return may_change_nothing(call->node);
}

/* A runtime that computes halves as singles rounds them at such a node, so it does change them. */
static bool changes_nothing(dxo_call *call, const dxo_value *x, const dxo_value *y)
{
    if (x->type != y->type || dxo_is_half_type(x->type) || x->sizes.count != y->sizes.count ||
        !keeps_order(call))
        return false;
    for (size_t i = 0; i < x->sizes.count; i++)
        if (!dxo_proves_equal(call, x->sizes.at[i], y->sizes.at[i]))
            return false;
    return true;
}

/* An Identity may have to stand for an output, and at first that took only tensors. */
static bool can_inline(const dxo_call *call, const dxo_graph *branch)
{
    for (size_t i = 0; i < branch->variables.count; i++)
        if (branch->variables.items[i]->initializer &&
            branch->variables.items[i]->initializer->is_sparse)
            return false;
    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_variable *output = call->node->outputs[i];
        const dxo_value *value = call->outputs[i];

        if (output && (output->declared.is_optional || dx_is_valid(value->presence) ||
                       (value->kind == DXO_SEQUENCE && dxo_is_graph_output(output))))
            return false;
    }
    return branch->input_count == 0 && branch->output_count == call->output_count;
}

static void note_after(void *argument)
{
    node_visit *visit = argument;
    dxo_call *call = visit->call;
    const dxo_node *node = call->node;
    dxo_node_notes *notes = &visit->notes;

    for (size_t i = 0; i < call->output_count; i++)
        if (node->outputs[i])
            dxo_note_value(visit->job, call, node->outputs[i], call->outputs[i]);
    dxo_note_zeros(visit->job, call);
    if (notes->follows_subgraphs && !notes->taken) {
        notes->taken = branch_taken(call, dxo_condition_input(call, 0));
        notes->must_check_condition = true;
    }
    if (notes->taken && !can_inline(call, notes->taken))
        notes->taken = NULL;
    for (size_t i = 0; i < call->input_count; i++)
        visit->may_refuse = visit->may_refuse || (node->inputs[i] && may_refuse_input(visit, i));
    notes->can_go = !visit->may_refuse && can_subgraphs_go(visit->job, node) &&
                    (!node->has_subgraphs || visit->has_noted_subgraphs);
    if (!notes->can_go || call->output_count != 1 || !node->outputs[0])
        return;

    const dxo_variable_notes *result = &visit->job->variables[node->outputs[0]->id];
    const dxo_value *x = dxo_plain_input(call, 0);

    notes->changes_nothing = x && result->value && changes_nothing(call, x, result->value);
    if (result->value && !notes->target.at)
        notes->target = dxo_target_by_result(visit->job, call, result->sizes);
}

/* A question that fails, as on an overflow, leaves the node as it is. */
static bool try_to_note(node_visit *visit, void (*step)(void *argument))
{
    dxo_trap *trap = visit->job->arena->trap;

    trap->error.code = DX_OK;

    bool is_noted = dxo_attempt(trap, step, visit);
    if (!is_noted && ends_folding(trap->error.code))
        dxo_escape(trap);
    visit->call->reasoning->exit = DXO_FAILED;
    return !dxo_has_failed(visit->job) && is_noted;
}

/* Whether the node stays, and as it is, even if it refuses nothing. It is slow to find that out. */
static bool stays_in_any_case(const dxo_folding *job, const dxo_call *call)
{
    if (!job->feeds_output[call->node->id] || may_change_nothing(call->node))
        return false;
    for (size_t i = 0; i < call->output_count; i++)
        if (call->outputs[i] && call->outputs[i]->kind == DXO_TENSOR && call->outputs[i]->elements)
            return false;
    return true;
}

/* Whether the guards from `first` on could fail for inputs that are not empty. */
static bool has_new_requirement(dxo_folding *job, const dxo_call *call, size_t first)
{
    bool is_new = false;

    for (size_t i = first; i < dx_guard_count(call->scope); i++) {
        dx_guard_kind kind;
        dx_expr condition = dx_get_guard(call->scope, i, &kind, NULL);

        if (kind != DX_GUARD_FACT && !is_new)
            is_new = stays_in_any_case(job, call) || !holds_if_nonempty(job, condition);
        if (call->node->graph == job->model->graph && (is_new || kind == DX_GUARD_FACT))
            DXO_PUSH(job->arena, &job->untold, condition);
    }
    return is_new;
}

const bool *dxo_find_feeding_nodes(dxo_folding *job)
{
    const dxo_graph *graph = job->model->graph;
    bool *feeds_output = DXO_NEW(job->arena, bool, job->node_count);

    for (size_t i = 0; i < graph->output_count; i++)
        if (graph->outputs[i]->producer)
            feeds_output[graph->outputs[i]->producer->id] = true;
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const dxo_node *node = graph->nodes.items[i];

        if (!feeds_output[node->id] || dxo_is_operator(node, "Shape") ||
            dxo_is_operator(node, "Size"))
            continue;
        for (size_t k = 0; k < node->input_count; k++)
            if (node->inputs[k] && node->inputs[k]->producer)
                feeds_output[node->inputs[k]->producer->id] = true;
    }
    return feeds_output;
}

/* Its outputs may be the file's word, or a size on which runtimes differ. What a check computes is
 * hidden too, or it would be folded away as always true. */
static bool is_in_doubt(const dxo_call *call)
{
    const dxo_engine *engine = call->engine;
    const dxo_operator *op = call->node->op;
    const dxo_variable *output = call->output_count > 0 ? call->node->outputs[0] : NULL;
    dx_text prefix = dx_string(DXO_CHECK_PREFIX);

    return engine->request->user_rules[op->id].function ||
           !(engine->methods[op->id].row || engine->methods[op->id].signature || op->function) ||
           engine->results->is_disputed[engine->outermost->id] ||
           (output && output->name.length >= prefix.length &&
            memcmp(output->name.data, prefix.data, prefix.length) == 0);
}

/* Whether this visit stands for every run of the node, as most of those in a loop do not. */
static bool is_followed(const dxo_folding *job, const dxo_call *call)
{
    const dxo_graph *graph = call->node->graph;

    while (graph->owner && job->nodes[graph->owner->id].follows_subgraphs)
        graph = graph->owner->graph;
    return graph == job->model->graph && !call->function && !call->engine->is_surveying &&
           !call->engine->request->user_rules[call->node->op->id].function;
}

static void hide_outputs(dxo_folding *job, dxo_call *call)
{
    job->has_hidden_outputs = true;
    for (size_t i = 0; i < call->output_count; i++)
        if (call->outputs[i])
            call->outputs[i] = dxo_unknown(call, call->outputs[i]->type);
}

void dxo_take_notes(void *state, dxo_call *call)
{
    dxo_folding *job = state;
    const dxo_engine *engine = call->engine;
    const dxo_node *node = call->node;
    node_visit visit = {.job = job, .call = call};

    if (!job->has_started && !engine->is_surveying)
        dxo_note_inputs(job, call);

    bool is_noted = is_followed(job, call);
    if (is_noted) {
        is_noted = try_to_note(&visit, note_before);
        if (node->has_subgraphs && !visit.has_noted_subgraphs)
            dxo_forget_subgraphs(job, node);
        /* A node that is refused does not come back here, and keeps no other notes. */
        job->nodes[node->id] = (dxo_node_notes){.follows_subgraphs = visit.notes.follows_subgraphs};
    }

    size_t first_guard = dx_guard_count(call->scope), omissions = engine->omission_count;
    size_t data_sizes = call->reasoning->data_size_count;

    dxo_infer_node(call);
    dxo_forget_what_may_wrap(job, call);
    if (job->hides_doubts && is_in_doubt(call)) {
        /* An If read its condition before any doubt arose inside it. */
        if (is_noted && visit.notes.taken && can_inline(call, visit.notes.taken))
            job->nodes[node->id].taken = visit.notes.taken;
        hide_outputs(job, call);
    } else if (is_noted) {
        visit.may_refuse = has_new_requirement(job, call, first_guard) ||
                           engine->omission_count > omissions ||
                           call->reasoning->data_size_count > data_sizes ||
                           node->op->domain.length > 0 || !engine->methods[node->op->id].row;
        if (try_to_note(&visit, note_after))
            job->nodes[node->id] = visit.notes;
        if (dxo_has_hazardous_target(job, call))
            dxo_dispute(call);
    }
}
