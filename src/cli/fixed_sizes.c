#include "fixed_sizes.h"

#include <stdlib.h>

#include "input_list.h"
#include "io.h"

enum { MOST_LISTED_SIZES = 12 };

bool fixes_sizes(const options *given)
{
    return given->command->takes & OPTION_SIGNATURE && given->clause_count > 0;
}

static bool refuse_clause(const clause *one, const dx_error *error)
{
    complain("%s '%s': %s", one->option, one->text, error->message);
    if (one->kind == OPTION_IN && !one->is_signature &&
        (error->code == DX_ERROR_SHAPE || error->code == DX_ERROR_RANK))
        note("an --in that names an axis, such as batch,3,224,224, declares the input anew");
    return false;
}

static bool is_set_by(const options *given, dx_text name)
{
    for (const clause *one = given->clauses; one < given->clauses + given->clause_count; one++)
        if (one->kind == OPTION_SET && one->name.length == name.length &&
            memcmp(one->name.data, name.data, name.length) == 0)
            return true;
    return false;
}

static bool refuse_setting(const options *given, const clause *setting, dx_scope *scope)
{
    dx_context *cx = dx_scope_context(scope);
    buffer names = {0};
    size_t listed = 0;

    complain("--set names '%s', which is no size or parameter of the program", setting->name.data);
    for (size_t i = 0; i < dx_variable_count(scope) && listed <= MOST_LISTED_SIZES; i++) {
        dx_text name;

        if (!dx_get_name(cx, dx_get_variable(scope, i), &name) || is_set_by(given, name))
            continue;
        append(&names, listed == 0 ? "it can set " : ", ");
        append_text(&names, listed++ < MOST_LISTED_SIZES ? name : dx_string("..."));
    }
    if (listed > 0)
        note(names.data);
    free(names.data);
    return false;
}

/* Says whether what an option did to the scope went well. */
static bool check_clause(const clause *one, dx_scope *scope)
{
    dx_error error;

    return dx_take_error(dx_scope_context(scope), &error) == DX_OK || refuse_clause(one, &error);
}

/* Says whether a value passes the guards. One that it breaks is told as a run would tell it, and
 * any other fault is left for fixing it to find. */
static bool check_guards(const options *given, const clause *one, dx_scope *scope, dx_expr variable,
                         dx_expr value)
{
    dx_context *cx = dx_scope_context(scope);
    dx_error error;

    dx_evaluate_at(scope, dx_constant(cx, 0), &variable, &value, 1);
    if (dx_take_error(cx, &error) == DX_OK || error.guard < 0)
        return true;
    complain("%s '%s': %s", one->option, one->text, error.message);
    if (given->plans)
        note("dimexpr sizes lists the sizes that the model accepts");
    return false;
}

static dx_expr signature_of(const clause *input, dx_context *cx)
{
    dx_expr *axes = allocate(input->rank, sizeof *axes);

    for (size_t i = 0; i < input->rank; i++) {
        if (input->axis_names[i].length > 0)
            axes[i] = dx_symbol(cx, text_of(&input->axis_names[i]));
        else
            axes[i] =
                input->sizes[i] == DX_DYNAMIC ? dx_hole(cx) : dx_constant(cx, input->sizes[i]);
    }
    dx_expr signature = dx_list(cx, axes, input->rank);
    free(axes);
    return signature;
}

/* As the language reads it, `in2` is a place. */
static dx_expr input_of(const clause *input, dx_context *cx)
{
    const char *name = input->name.data;

    if (input->name.length == 0)
        return dx_input(cx, input->position);
    if (strncmp(input->text, "in", 2) == 0 && name[2] && !name[2 + strspn(name + 2, "0123456789")])
        return dx_input(cx, strtoul(name + 2, NULL, 10));
    return dx_symbol(cx, text_of(&input->name));
}

static dx_status parse_with_signatures(const options *given, dx_scope *scope, dx_text source)
{
    dx_context *cx = dx_scope_context(scope);
    dx_expr *inputs = allocate(2 * given->clause_count, sizeof *inputs);
    dx_expr *signatures = inputs + given->clause_count;
    size_t count = 0;

    for (size_t i = 0; i < given->clause_count; i++)
        if (given->clauses[i].is_signature) {
            inputs[count] = input_of(&given->clauses[i], cx);
            signatures[count++] = signature_of(&given->clauses[i], cx);
        }
    dx_status status = dx_parse_redeclaring(scope, source, inputs, signatures, count);
    free(inputs);
    return status;
}

static dx_text name_in_scope(const void *scope, size_t index)
{
    return dx_get_input_name((dx_scope *)scope, index);
}

static bool fix_shape(const options *given, const clause *shape, dx_scope *scope, size_t index)
{
    dx_context *cx = dx_scope_context(scope);

    if (!check_guards(given, shape, scope, dx_input(cx, index), signature_of(shape, cx)))
        return false;
    dx_fix_input(scope, index, (dx_dims){shape->sizes, shape->rank});
    return check_clause(shape, scope);
}

static bool fix_inputs_of_scope(const options *given, dx_scope *scope)
{
    input_list inputs = {name_in_scope, scope, dx_scope_input_count(scope)};
    const clause **shapes = match_inputs(given, inputs);
    bool is_fixed = shapes != NULL;

    for (size_t i = 0; is_fixed && i < inputs.count; i++)
        is_fixed = !shapes[i] || shapes[i]->is_signature || fix_shape(given, shapes[i], scope, i);
    free((void *)shapes);
    return is_fixed;
}

bool fix_sizes_of_scope(const options *given, dx_scope *scope)
{
    dx_context *cx = dx_scope_context(scope);

    if (!fixes_sizes(given))
        return true;
    for (size_t i = 0; i < given->clause_count; i++) {
        const clause *setting = &given->clauses[i];

        if (setting->kind != OPTION_SET)
            continue;
        dx_expr symbol = dx_find_name(scope, text_of(&setting->name), NULL);
        if (!dx_is_same(symbol, dx_symbol(cx, text_of(&setting->name))) || !dx_is_valid(symbol))
            return refuse_setting(given, setting, scope);
        if (!check_guards(given, setting, scope, symbol, dx_constant(cx, setting->value)))
            return false;
        dx_bind_symbol(scope, symbol, setting->value);
        if (!check_clause(setting, scope))
            return false;
    }
    return fix_inputs_of_scope(given, scope);
}

/* The size that `batch@past` stands in for, or an invalid handle for any other variable. */
static dx_expr shared_size_of(dx_scope *scope, dx_expr axis)
{
    dx_context *cx = dx_scope_context(scope);
    dx_text name;
    const char *mark = dx_get_name(cx, axis, &name) ? memchr(name.data, '@', name.length) : NULL;

    if (!mark)
        return (dx_expr){0};

    dx_expr shared = dx_find_name(scope, (dx_text){name.data, (size_t)(mark - name.data)}, NULL);

    return dx_kind_of(cx, shared) == DX_KIND_SYMBOL ? shared : (dx_expr){0};
}

void tie_branch_axes(const options *given, dx_scope *scope)
{
    dx_context *cx = dx_scope_context(scope);

    for (size_t i = 0; i < dx_variable_count(scope); i++) {
        dx_expr axis = dx_get_variable(scope, i), shared = shared_size_of(scope, axis);
        int64_t value;

        if (!dx_is_valid(shared) || dx_get_constant(cx, dx_lower(scope, axis), &value))
            continue;
        if (dx_get_constant(cx, dx_lower(scope, shared), &value))
            dx_bind_symbol(scope, axis, value);
        else if (shows_memory(given))
            dx_assume(scope, dx_eq(cx, axis, shared));
    }
}

bool read_source_with_sizes(const options *given, dx_scope *scope, dx_text source)
{
    return parse_with_signatures(given, scope, source) != DX_OK || fix_sizes_of_scope(given, scope);
}

#ifdef DX_HAS_ONNX

static bool bind_before_inference(const clause *setting, dx_scope *scope)
{
    dx_text name = text_of(&setting->name);

    /* Inference refuses it for an axis. */
    if (setting->value < 0 && !dx_is_valid(dx_find_name(scope, name, NULL)))
        dx_add_parameter(scope, name, true);
    dx_bind_symbol(scope, dx_symbol(dx_scope_context(scope), name), setting->value);
    return check_clause(setting, scope);
}

static dx_text name_in_model(const void *model, size_t index)
{
    return dx_onnx_input_name(model, index);
}

static bool change_input(const clause *input, dx_onnx_model *model, dx_text name)
{
    dx_onnx_axis *axes = allocate(input->rank, sizeof *axes);
    dx_error error;

    for (size_t i = 0; i < input->rank; i++)
        axes[i] = (dx_onnx_axis){input->sizes[i], text_of(&input->axis_names[i])};
    dx_status status =
        input->is_signature
            ? dx_onnx_declare_input(model, name, axes, input->rank, &error)
            : dx_onnx_fix_input(model, name, (dx_dims){input->sizes, input->rank}, &error);
    free(axes);
    return status == DX_OK || refuse_clause(input, &error);
}

static bool change_inputs(const options *given, dx_onnx_model *model)
{
    input_list inputs = {name_in_model, model, 0};

    while (name_in_model(model, inputs.count).length > 0)
        inputs.count++;

    const clause **shapes = match_inputs(given, inputs);
    bool is_changed = shapes != NULL;

    for (size_t i = 0; is_changed && i < inputs.count; i++)
        is_changed = !shapes[i] || (given->plans && !shapes[i]->is_signature) ||
                     change_input(shapes[i], model, name_in_model(model, i));
    free((void *)shapes);
    return is_changed;
}

/* A program takes --given after the nodes, so that it can speak of their sizes. A model that is
 * written again needs it before them. */
bool fix_sizes_of_model(const options *given, dx_onnx_model *model, dx_scope *scope)
{
    dx_error error;

    if (!fixes_sizes(given))
        return true;
    for (size_t i = 0; i < given->clause_count; i++) {
        const clause *one = &given->clauses[i];

        if (one->kind == OPTION_SET && !given->plans && !bind_before_inference(one, scope))
            return false;
        if (one->kind == OPTION_GIVEN && given->emits_onnx &&
            dx_onnx_assume(model, dx_string(one->text), &error) != DX_OK)
            return refuse_clause(one, &error);
    }
    return change_inputs(given, model);
}

bool check_sizes_of_model(const options *given, const dx_onnx_model *model, dx_scope *scope)
{
    for (size_t i = 0; fixes_sizes(given) && i < given->clause_count; i++)
        if (given->clauses[i].kind == OPTION_SET &&
            !dx_onnx_has_size(model, text_of(&given->clauses[i].name)))
            return refuse_setting(given, &given->clauses[i], scope);
    return true;
}

#endif
