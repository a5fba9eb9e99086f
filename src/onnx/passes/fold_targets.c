/* Constants that can stand for the target of a Reshape or an Expand. */
#include "onnx/engine/rule_tools.h"
#include "onnx/passes/folding.h"

static bool is_axis_of(dxo_call *call, const dxo_value *x, size_t axis, dx_expr size)
{
    return axis < x->sizes.count && dxo_proves_equal(call, size, x->sizes.at[axis]);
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

/* The second input; `at` is NULL if it is unknown, or constant. */
static dxo_list open_target(const dxo_folding *job, dxo_call *call)
{
    dxo_list target = dxo_known_elements(call, dxo_plain_input(call, 1));

    return dxo_plain_input(call, 0) && !dxo_are_constants(job, target) ? target : (dxo_list){0};
}

dxo_list dxo_target_by_operands(const dxo_folding *job, dxo_call *call)
{
    bool reshapes = dxo_is_operator(call->node, "Reshape");
    dxo_list target =
        reshapes || dxo_is_operator(call->node, "Expand") ? open_target(job, call) : (dxo_list){0};

    if (!target.at)
        return target;
    return reshapes ? target_by_copying(call, dxo_plain_input(call, 0), target)
                    : target_by_broadcasting(call, dxo_plain_input(call, 0), target);
}

dxo_list dxo_target_by_result(const dxo_folding *job, dxo_call *call, dxo_list result)
{
    if (!dxo_is_operator(call->node, "Reshape") || !open_target(job, call).at)
        return (dxo_list){0};
    return target_by_result(call, dxo_plain_input(call, 0), result);
}

static bool has_element(dxo_call *call, dxo_list elements, int64_t number)
{
    for (size_t i = 0; i < elements.count; i++)
        if (dxo_is(call, elements.at[i], number))
            return true;
    return false;
}

void dxo_note_zeros(dxo_folding *job, dxo_call *call)
{
    static const char *const copying[] = {"Cast",    "Concat", "Constant", "Gather",   "Identity",
                                          "Reshape", "Slice",  "Squeeze",  "Unsqueeze"};
    const dxo_node *node = call->node;
    const dxo_variable *output = node->output_count > 0 ? node->outputs[0] : NULL;
    bool is_computed = true;

    if (!output)
        return;

    /* The notes have no elements of a Concat of which one part is unknown. */
    dxo_list elements = job->variables[output->id].elements;
    if (elements.at ? !has_element(call, elements, 0) : !dxo_is_operator(node, "Concat"))
        return;
    for (size_t i = 0; i < DX_COUNT(copying); i++)
        is_computed &= !dxo_is_operator(node, copying[i]);
    for (size_t i = 0; i < node->input_count && (i == 0 || dxo_is_operator(node, "Concat")); i++) {
        const dxo_variable *input = node->inputs[i];

        is_computed |= input && (input->producer ? job->variables[input->id].has_computed_zero
                                                 : elements.at && !input->initializer);
    }
    job->variables[output->id].has_computed_zero = is_computed;
}

/* ONNX Runtime does not load a constant -1 beside a 0 under `allowzero`, though it runs one that is
 * computed. And its optimizer puts a -1 for the one open size of a target, even beside a 0. */
static bool is_hazardous_reshape(const dxo_folding *job, dxo_call *call,
                                 const dxo_variable_notes *target)
{
    if (!target->has_computed_zero)
        return false;
    if (!target->elements.at)
        return true;
    return has_element(call, target->elements, -1) ? dxo_int(call, "allowzero", 0) != 0
                                                   : !dxo_are_constants(job, target->elements);
}

bool dxo_has_hazardous_target(const dxo_folding *job, dxo_call *call)
{
    const dxo_node *node = call->node;
    const dxo_variable *target = node->input_count > 1 ? node->inputs[1] : NULL;

    if (!target)
        return false;
    /* The optimizer drops an Expand of a 1 to a constant 0. */
    if (dxo_is_operator(node, "Expand"))
        return target->producer && !dxo_is_operator(target->producer, "Constant") &&
               has_element(call, job->variables[target->id].elements, 0);
    return dxo_is_operator(node, "Reshape") && !job->nodes[node->id].target.at &&
           is_hazardous_reshape(job, call, &job->variables[target->id]);
}
