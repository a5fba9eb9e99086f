/* What folding may do at each node. It is asked during inference, when the scope holds just the
 * requirements of the nodes before that one. */
#include "onnx/engine/inference.h"
#include "onnx/passes/folding.h"

bool dxo_is_operator(const dxo_node *node, const char *op_type)
{
    return node->op->domain.length == 0 && !node->op->function &&
           dx_is_same_text(node->op->name, dx_string(op_type));
}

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

typedef struct node_visit {
    dxo_folding *job;
    dxo_call *call;
    dxo_node_notes notes;
    bool is_followed, may_refuse;
} node_visit;

static const dxo_value *if_plain(const dxo_value *value)
{
    return value && value->kind == DXO_TENSOR && value->has_rank && !dx_is_valid(value->presence)
               ? value
               : NULL;
}

static const dxo_value *plain_input(const dxo_call *call, size_t index)
{
    const dxo_variable *input = index < call->input_count ? call->node->inputs[index] : NULL;

    return input ? if_plain(call->engine->results->values[input->id]) : NULL;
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

static dxo_list each_simplified(dxo_call *call, dxo_list list)
{
    dx_expr *items = dxo_copy(call, list);

    for (size_t i = 0; i < list.count; i++)
        items[i] = dx_kind_of(call->cx, items[i]) == DX_KIND_SYMBOL
                       ? dxo_value_of_symbol(call, items[i])
                       : dxo_simplify(call, items[i]);
    return (dxo_list){items, list.count};
}

/* `at` is NULL unless all are known. */
static dxo_list known_elements(dxo_call *call, const dxo_value *value)
{
    dxo_list elements = value ? dxo_elements(call, value) : (dxo_list){0};

    for (size_t i = 0; i < elements.count; i++)
        if (!dx_is_valid(elements.at[i]))
            return (dxo_list){0};
    return elements.at ? each_simplified(call, elements) : elements;
}

static bool proves_equal(dxo_call *call, dx_expr a, dx_expr b)
{
    return dx_is_same(a, b) || dxo_proves(call, dxo_eq(call, a, b));
}

static bool is_axis_of(dxo_call *call, const dxo_value *x, size_t axis, dx_expr size)
{
    return axis < x->sizes.count && proves_equal(call, size, x->sizes.at[axis]);
}

/* Reshape(x, [x.d0, 4])  =  Reshape(x, [0, 4]), which refuses the same inputs. With `allowzero`,
 * only the first takes an empty tensor beside a -1. */
static dxo_list target_by_copying(dxo_call *call, const dxo_value *x, dxo_list target)
{
    bool allows_zero = dxo_int(call, "allowzero", 0), has_hole = false, may_copy_zero = false;
    dx_expr *constants = dxo_copy(call, target);
    int64_t size;

    for (size_t i = 0; i < target.count; i++) {
        if (dx_get_constant(call->cx, target.at[i], &size) && !(allows_zero && size == 0)) {
            has_hole |= size == -1;
            continue;
        }
        if (!is_axis_of(call, x, i, target.at[i]))
            return (dxo_list){0};
        may_copy_zero |= allows_zero && !dxo_proves(call, dxo_at_least(call, target.at[i], 1));
        constants[i] = dxo_number(call, 0);
    }
    return has_hole && may_copy_zero ? (dxo_list){0} : (dxo_list){constants, target.count};
}

/* For a Reshape that refuses nothing, any target with the same result will do. One size may be -1,
 * if no other can be 0. */
static dxo_list target_by_result(dxo_call *call, const dxo_value *x, dxo_list result)
{
    dx_expr *constants = dxo_copy(call, result);
    bool may_copy_zero = false;
    size_t holes = 0;
    int64_t size;

    for (size_t i = 0; i < result.count; i++) {
        if (dx_get_constant(call->cx, result.at[i], &size) && size > 0)
            continue;

        bool is_copied = is_axis_of(call, x, i, result.at[i]);
        holes += !is_copied;
        may_copy_zero |= is_copied && !dxo_proves(call, dxo_at_least(call, result.at[i], 1));
        constants[i] = dxo_number(call, is_copied ? 0 : -1);
    }
    return holes > (may_copy_zero ? 0 : 1) ? (dxo_list){0} : (dxo_list){constants, result.count};
}

/* Expand(x, [x.d0, 4])  =  Expand(x, [1, 4]), with the axes aligned from the right. */
static dxo_list target_by_broadcasting(dxo_call *call, const dxo_value *x, dxo_list target)
{
    dx_expr *constants = dxo_copy(call, target);

    for (size_t i = 0; i < target.count; i++) {
        if (dx_kind_of(call->cx, target.at[i]) == DX_KIND_CONSTANT)
            continue;
        if (!is_axis_of(call, x, x->sizes.count + i - target.count, target.at[i]))
            return (dxo_list){0};
        constants[i] = dxo_number(call, 1);
    }
    return (dxo_list){constants, target.count};
}

/* The second input of a Reshape or an Expand; `at` is NULL if it is unknown, or constant. */
static dxo_list open_target(const node_visit *visit)
{
    dxo_list target = known_elements(visit->call, plain_input(visit->call, 1));

    return plain_input(visit->call, 0) && !dxo_are_constants(visit->job, target) ? target
                                                                                 : (dxo_list){0};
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
    bool reshapes = dxo_is_operator(call->node, "Reshape");

    /* A condition of either of two ranks would have each branch inferred twice. */
    if (dxo_is_operator(call->node, "If") && plain_input(call, 0)) {
        visit->notes.has_followed_branches = visit->is_followed;
        visit->notes.taken = branch_taken(call, dxo_condition_in(call, plain_input(call, 0)));
    }
    if (!reshapes && !dxo_is_operator(call->node, "Expand"))
        return;

    dxo_list target = open_target(visit);
    if (target.at)
        visit->notes.target = reshapes ? target_by_copying(call, plain_input(call, 0), target)
                                       : target_by_broadcasting(call, plain_input(call, 0), target);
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
    const dxo_value *value = plain_input(call, index);

    if (!value || value->type == 0 || value->type == DXO_STRING)
        return true;
    if (!dxo_integer_bits(value->type) || takes_any_integers(call->node, index))
        return false;

    dxo_list elements = known_elements(call, value);
    bool divides =
        index == 1 && (dxo_is_operator(call->node, "Div") || dxo_is_operator(call->node, "Mod"));

    for (size_t i = 0; divides && i < elements.count; i++)
        if (!dxo_holds_in(visit->job, visit->job->nonempty,
                          dxo_not(call, dxo_equals(call, elements.at[i], 0))))
            return true;
    return !elements.at;
}

static bool can_branches_go(const dxo_folding *job, const dxo_node *node)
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

/* Whether the output would be the input, if it had its shape and type. */
static bool keeps_order(dxo_call *call)
{
    static const char *const always[] = {"Cast",     "CastLike", "Expand", "Flatten",
                                         "Identity", "Reshape",  "Tile"};

    if (dxo_is_operator(call->node, "Pad"))
        return are_all_within(call, dxo_integers_or_attribute(call, 1, "pads"), 0, 0);
    if (dxo_is_operator(call->node, "Slice"))
        return !dxo_optional_input(call, 4) ||
               are_all_within(call, known_elements(call, plain_input(call, 4)), 1, INT64_MAX);
    for (size_t i = 0; i < DX_COUNT(always); i++)
        if (dxo_is_operator(call->node, always[i]))
            return true;
    return false;
}

/* A runtime that computes halves as singles rounds them at such a node, so it does change them. */
static bool changes_nothing(dxo_call *call, const dxo_value *x, const dxo_value *y)
{
    if (x->type != y->type || dxo_is_half_type(x->type) || x->sizes.count != y->sizes.count ||
        !keeps_order(call))
        return false;
    for (size_t i = 0; i < x->sizes.count; i++)
        if (!proves_equal(call, x->sizes.at[i], y->sizes.at[i]))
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

    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_value *value = node->outputs[i] ? if_plain(call->outputs[i]) : NULL;

        if (!value)
            continue;

        bool is_exact =
            value->type == DXO_INT64 || value->type == DXO_INT32 || value->type == DXO_BOOL;
        visit->job->variables[node->outputs[i]->id] =
            (dxo_variable_notes){value, each_simplified(call, value->sizes),
                                 .elements = known_elements(call, is_exact ? value : NULL)};
    }
    if (notes->has_followed_branches && !notes->taken) {
        notes->taken = branch_taken(call, dxo_condition_input(call, 0));
        notes->must_check_condition = true;
    }
    if (notes->taken && !can_inline(call, notes->taken))
        notes->taken = NULL;
    for (size_t i = 0; i < call->input_count; i++)
        visit->may_refuse = visit->may_refuse || (node->inputs[i] && may_refuse_input(visit, i));
    notes->can_go = !visit->may_refuse && can_branches_go(visit->job, node) &&
                    (!node->has_subgraphs || notes->has_followed_branches);
    if (!notes->can_go || call->output_count != 1 || !node->outputs[0])
        return;

    const dxo_variable_notes *result = &visit->job->variables[node->outputs[0]->id];
    const dxo_value *x = plain_input(call, 0);

    notes->changes_nothing = x && result->value && changes_nothing(call, x, result->value);
    if (result->value && !notes->target.at && dxo_is_operator(node, "Reshape") &&
        open_target(visit).at)
        notes->target = target_by_result(call, x, result->sizes);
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

/* Whether the guards from `first` on could fail for inputs that are not empty. */
static bool has_new_requirement(dxo_folding *job, const dxo_call *call, size_t first)
{
    bool is_new = false;

    for (size_t i = first; i < dx_guard_count(call->scope); i++) {
        dx_guard_kind kind;
        dx_expr condition = dx_get_guard(call->scope, i, &kind, NULL);

        if (dxo_holds_in(job, job->nonempty, condition))
            continue;
        is_new |= kind != DX_GUARD_FACT;
        if (call->node->graph == job->model->graph)
            dx_assume(job->nonempty, condition);
        dxo_has_failed(job);
    }
    return is_new;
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

/* Whether its one visit stands for every run of it, as that of a loop's body does not. */
static bool is_followed(const dxo_folding *job, const dxo_call *call)
{
    const dxo_graph *graph = call->node->graph;

    return !call->function && !call->engine->request->user_rules[call->node->op->id].function &&
           (graph == job->model->graph ||
            (graph->owner && job->nodes[graph->owner->id].has_followed_branches));
}

/* An If in a loop is decided if every visit takes the same branch. */
static void note_repeated_if(const node_visit *visit, dxo_graph *taken, dxo_node_notes earlier)
{
    dxo_folding *job = visit->job;
    const dxo_node *node = visit->call->node;
    bool agrees = taken && !earlier.is_contested && (!earlier.taken || earlier.taken == taken) &&
                  can_inline(visit->call, taken);

    job->nodes[node->id] =
        (dxo_node_notes){.taken = agrees ? taken : NULL, .is_contested = !agrees};
    if (agrees && !earlier.taken)
        DXO_PUSH(job->arena, &job->repeated_ifs, node);
}

/* The visits stand for every iteration only if inference followed each of them to its end. */
static void end_outermost_node(dxo_folding *job, bool is_checked)
{
    for (size_t i = 0; i < job->repeated_ifs.count; i++)
        if (!is_checked || job->unfinished_visits > 0)
            job->nodes[job->repeated_ifs.items[i]->id].taken = NULL;
    job->repeated_ifs.count = 0;
    job->unfinished_visits = 0;
}

static void hide_outputs(dxo_call *call)
{
    for (size_t i = 0; i < call->output_count; i++)
        if (call->outputs[i])
            call->outputs[i] = dxo_unknown(call, call->outputs[i]->type);
}

void dxo_take_notes(void *state, dxo_call *call)
{
    dxo_folding *job = state;
    const dxo_engine *engine = call->engine;
    const dxo_node *node = call->node;
    const dxo_node_notes earlier = job->nodes[node->id];
    node_visit visit = {job, call, .is_followed = is_followed(job, call)};

    if (!job->has_started && !engine->is_surveying)
        dxo_note_inputs(job, call);

    bool is_repeated_if = !visit.is_followed && !call->function && dxo_is_operator(node, "If");
    bool is_noted = !engine->is_surveying && (visit.is_followed || is_repeated_if) &&
                    try_to_note(&visit, note_before);
    size_t first_guard = dx_guard_count(call->scope), omissions = engine->omission_count;
    size_t data_sizes = call->reasoning->data_size_count;

    /* A node that is refused does not come back here, and keeps no notes but on its branches. */
    job->nodes[node->id] =
        (dxo_node_notes){.has_followed_branches = is_noted && visit.notes.has_followed_branches};
    job->unfinished_visits += !engine->is_surveying;
    dxo_infer_node(call);
    job->unfinished_visits -= !engine->is_surveying;
    if (is_in_doubt(call)) {
        /* An If read its condition before any doubt arose inside it. */
        if (is_noted && visit.is_followed && visit.notes.taken &&
            can_inline(call, visit.notes.taken))
            job->nodes[node->id].taken = visit.notes.taken;
        hide_outputs(call);
    } else if (is_noted && visit.is_followed) {
        visit.may_refuse = has_new_requirement(job, call, first_guard) ||
                           engine->omission_count > omissions ||
                           call->reasoning->data_size_count > data_sizes ||
                           node->op->domain.length > 0 || !engine->methods[node->op->id].row;
        if (try_to_note(&visit, note_after))
            job->nodes[node->id] = visit.notes;
    }
    if (is_repeated_if && !engine->is_surveying)
        note_repeated_if(&visit, is_noted ? visit.notes.taken : NULL, earlier);
    if (node->graph == job->model->graph)
        end_outermost_node(job, engine->omission_count == omissions);
}
