/* dx_onnx_infer, the rules that a host gives it, and what it leaves for the host to read. */
#include "onnx/passes/model.h"
#include "onnx/rules/domains.h"
#include "onnx/values/tensor_value.h"

static void give_each_operator_a_place(dx_onnx_model *model)
{
    while (model->user_rules.count < model->graphs.operator_count)
        DXO_PUSH(&model->arena, &model->user_rules, (dxo_user_rule){0});
}

dxo_request dxo_request_for(dx_onnx_model *model, dx_scope *scope, unsigned flags)
{
    give_each_operator_a_place(model);
    return (dxo_request){&model->graphs,
                         scope,
                         flags,
                         model->user_rules.items,
                         dxo_domains,
                         model->facts.items,
                         .fact_count = model->facts.count};
}

typedef struct new_rule {
    dx_onnx_model *model;
    dx_text domain, op_type;
    dxo_user_rule rule;
} new_rule;

dx_text dxo_keep_text(dx_onnx_model *model, dx_text text)
{
    dx_text copy = dx_copy_text(&model->arena.base, text);

    if (!copy.data)
        dxo_fail_for_memory(&model->arena);
    return copy;
}

static void add_rule(void *argument)
{
    new_rule *added = argument;
    dx_onnx_model *model = added->model;
    const dxo_operator *op =
        dxo_operator_named(&model->graphs, dxo_keep_text(model, added->domain),
                           dxo_keep_text(model, added->op_type), dx_string(""));

    give_each_operator_a_place(model);
    added->rule.signature = dxo_keep_text(model, added->rule.signature);
    added->rule.op = op;
    model->user_rules.items[op->id] = added->rule;
}

dx_status dx_onnx_add_rule(dx_onnx_model *model, dx_text domain, dx_text op_type,
                           dx_onnx_rule *rule, void *state)
{
    if (!model || !rule)
        return DX_ERROR_ARGUMENT;
    return dxo_serve(model, add_rule,
                     &(new_rule){model, domain, op_type, {.function = rule, .state = state}}, NULL);
}

static dx_text trimmed(const char *start, const char *end)
{
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && (unsigned char)end[-1] <= ' ')
        end--;
    return (dx_text){start, (size_t)(end - start)};
}

dx_status dx_onnx_add_signature(dx_onnx_model *model, dx_text text, dx_error *error)
{
    const char *bracket = text.length > 0 ? memchr(text.data, '[', text.length) : NULL;
    size_t head = bracket ? (size_t)(bracket - text.data) : text.length;
    const char *colon = head > 0 ? memchr(text.data, ':', head) : NULL;
    const char *name = colon;

    if (!model)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_add_signature needs a model");
    while (name && name > text.data && name[-1] != '.')
        name--;
    if (!colon || trimmed(name, colon).length == 0)
        return dx_set_error(error, DX_ERROR_SYNTAX,
                            "the rule '%.*s' is not like 'example.Twice: [n] -> [2*n]'",
                            DX_SHOW(text));
    return dxo_serve(model, add_rule,
                     &(new_rule){model,
                                 trimmed(text.data, name > text.data ? name - 1 : name),
                                 trimmed(name, colon),
                                 {.signature = trimmed(colon + 1, text.data + text.length)}},
                     error);
}

static void infer(void *argument)
{
    dx_onnx_model *model = argument;
    dxo_request request = dxo_request_for(model, model->scope, model->flags);

    dxo_note_assumptions(model);
    dxo_infer(&model->results_arena, &request, &model->results);
}

dx_status dx_onnx_infer(dx_onnx_model *model, dx_scope *scope, unsigned flags, dx_error *error)
{
    unsigned unknown_flags =
        flags & ~(DX_ONNX_ALL_TENSORS | DX_ONNX_TRUST_DECLARED | DX_ONNX_NO_OUTPUTS);

    if (!model || !scope)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_infer needs a model and a scope");
    if (unknown_flags)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_infer has no flag %#x",
                            unknown_flags);
    dx_arena_free(&model->results_arena.base);
    model->results = model->open_results = (dxo_results){0};
    model->scope = scope;
    model->cx = dx_scope_context(scope);
    model->flags = flags;

    dx_status status = dxo_serve(model, infer, model, error);
    if (status != DX_OK) {
        dx_take_error(model->cx, NULL);
        model->scope = NULL;
    }
    return status;
}

static const struct dxo_value *value_at(const dx_onnx_model *model, size_t index)
{
    return index < dx_onnx_tensor_count(model) && model->scope
               ? model->results.values[model->graphs.graph->variables.items[index]->id]
               : NULL;
}

dx_onnx_tensor dx_onnx_tensor_at(const dx_onnx_model *model, size_t index)
{
    if (index >= dx_onnx_tensor_count(model))
        return (dx_onnx_tensor){0};
    return dxo_public_tensor(model->graphs.graph->variables.items[index]->name,
                             value_at(model, index));
}

typedef struct element_request {
    dx_onnx_model *model;
    const dxo_value *value;
    dx_expr list;
} element_request;

static void read_elements(void *argument)
{
    element_request *job = argument;

    job->list = dxo_public_elements(&job->model->results_arena, job->model->scope,
                                    &job->model->results, job->value);
}

dx_expr dx_onnx_tensor_values(dx_onnx_model *model, size_t index)
{
    element_request job = {.model = model, .value = value_at(model, index)};

    if (job.value && job.value->kind == DXO_TENSOR && (job.value->elements || job.value->stored) &&
        dxo_integer_bits(job.value->type))
        dxo_serve(model, read_elements, &job, NULL);
    return job.list;
}

bool dx_onnx_has_size(const dx_onnx_model *model, dx_text name)
{
    return model && model->results.reasoning &&
           dxo_table_find(&model->results.reasoning->symbol_names, name);
}

size_t dx_onnx_warning_count(const dx_onnx_model *model)
{
    return model ? model->results.warnings.count : 0;
}

dx_text dx_onnx_warning(const dx_onnx_model *model, size_t index)
{
    return index < dx_onnx_warning_count(model) ? model->results.warnings.items[index]
                                                : dx_string("");
}

size_t dx_onnx_unchecked_count(const dx_onnx_model *model)
{
    return model ? model->results.unchecked.count : 0;
}

dx_onnx_omission dx_onnx_unchecked(const dx_onnx_model *model, size_t index)
{
    return index < dx_onnx_unchecked_count(model)
               ? model->results.unchecked.items[index]
               : (dx_onnx_omission){dx_string(""), dx_string("")};
}
