/* What a program holds true: its `require` and `guard` lines, and its `given` clauses. */
#include "policy/explain.h"
#include "policy/guards.h"
#include "syntax/builder.h"
#include "syntax/literal.h"

/* The code that the function of an `else` line gives, or DX_OK if it is no such function. */
static dx_status code_of_function(dx_text name)
{
    for (int code = DX_MISS; code <= DX_ERROR_DYNAMIC; code++) {
        const char *function = dx_error_function((dx_status)code);
        if (function && dx_is_same_text(name, dx_string(function)))
            return (dx_status)code;
    }
    return DX_OK;
}

static void check_fields(dx_context *cx, const dx_value *message, uint32_t value_count)
{
    dx_template reader = {.rest = message->text};
    dx_writer nowhere = dx_writer_on(NULL, 0);

    while (dx_next_field(&reader, &nowhere, dx_write_text))
        if (reader.letter || reader.number >= value_count)
            dx_fail_at(cx, message->span, DX_ERROR_TYPE,
                       "the field %.*s has no value: the message has %" PRIu32
                       " value%s, and a brace is written {{",
                       DX_SHOW(reader.field), value_count, dx_plural(value_count));
}

/* Gives the guard the values of an `else` line: one condition, or numbers and shapes. */
static void take_values(dx_builder *builder, const dx_value *arguments, dx_guard *guard)
{
    dx_context *cx = builder->cx;
    dx_id *values = DX_NEW(builder->arena, dx_id, guard->value_count);
    bool wants_condition = guard->message.length == 0;

    for (uint32_t i = 0; values && i < guard->value_count; i++) {
        values[i] = arguments[i].node;
        if (arguments[i].form != DX_WRITTEN_EXPRESSION ||
            (dx_node_type(cx, values[i]) == DX_TYPE_CONDITION) != wants_condition)
            dx_fail_at(cx, arguments[i].span, DX_ERROR_TYPE, "expected %s",
                       wants_condition ? "a condition" : "a number or a shape");
    }
    guard->values = values;
}

/* `else explain(condition)`, or `else error("message", values...)` and its kin. Nothing in it is
 * admitted, since it is read only once the guard has failed. */
static void run_else(dx_builder *builder, const dx_statement *statement, dx_guard *guard)
{
    dx_text name = dx_text_at(builder->syntax->source, statement->label);
    dx_status code = code_of_function(name);
    const dx_value *arguments = dx_build_values(builder, statement);

    if (!arguments)
        return;
    guard->value_count = statement->value_count;
    if (code != DX_OK && arguments->form == DX_WRITTEN_STRING && arguments->text.length > 0) {
        guard->code = guard->kind == DX_GUARD_DECISION ? DX_MISS : code;
        guard->message = arguments->text;
        check_fields(builder->cx, arguments++, --guard->value_count);
    } else if (!dx_is_same_text(name, dx_string("explain")) || guard->value_count != 1) {
        dx_fail_at(builder->cx, statement->span, DX_ERROR_SYNTAX,
                   "expected explain(condition), or error(\"message\", values...) or one of its "
                   "kin, such as shape_error");
    }
    take_values(builder, arguments, guard);
}

void dx_run_guard(dx_builder *builder, const dx_statement *statement)
{
    const dx_syntax *syntax = builder->syntax;
    const dx_statement *next = statement + 1;
    bool is_decision = statement->kind == DX_IS_GUARD;
    dx_guard guard = {.kind = is_decision ? DX_GUARD_DECISION : DX_GUARD_REQUIREMENT,
                      .code = is_decision ? DX_MISS : DX_ERROR_REQUIREMENT,
                      .axis = -1};

    if (statement->label.length > 0) {
        guard.origin = dx_read_string(builder->cx, builder->arena,
                                      dx_text_at(syntax->source, statement->label));
        dx_place_error(builder->cx, statement->label);
    }
    if (next < syntax->statements.items + syntax->statements.count && next->kind == DX_IS_ELSE &&
        !dx_failed(builder->cx))
        run_else(builder, next, &guard);
    if (dx_failed(builder->cx))
        return;
    guard.condition = dx_unwrap(builder->cx, dx_build_condition(builder, statement));
    dx_add_guard(builder->scope, guard);
}

bool dx_has_its_names(dx_builder *builder, const dx_statement *statement, uint32_t *checked)
{
    if (*checked < statement->first_step)
        *checked = statement->first_step;
    for (; *checked < statement->end_step; ++*checked) {
        const dx_syntax_step *step = &builder->syntax->steps.items[*checked];
        if (step->action == DX_STEP_NAME && !dx_is_declared(builder, step->node))
            return false;
        if (step->action == DX_STEP_NODE &&
            dx_node_kind(builder->cx, step->node) == DX_KIND_INPUT &&
            dx_node_value(builder->cx, step->node) >= builder->scope->declared_input_count)
            return false;
    }
    return true;
}

static void bind_program_input(dx_builder *builder, dx_id input, const dx_value *list)
{
    dx_context *cx = builder->cx;
    int64_t sizes[DX_MAX_RANK];
    uint32_t rank = dx_node_count(cx, list->node);

    for (uint32_t axis = 0; axis < rank; axis++) {
        dx_value size = {.node = dx_node_operand(cx, list->node, axis), .span = list->span};
        if (dx_node_kind(cx, size.node) == DX_KIND_HOLE)
            sizes[axis] = DX_DYNAMIC;
        else if ((sizes[axis] =
                      dx_node_value(cx, dx_constant_of(builder->scope, &size, "a size"))) < 0)
            dx_fail_at(cx, list->span, DX_ERROR_SHAPE,
                       "axis %" PRIu32 " has the negative size %" PRId64, axis, sizes[axis]);
    }
    dx_bind_input(builder->scope, (size_t)dx_node_value(cx, input), (dx_dims){sizes, rank});
}

/* `=` takes a parameter away. Any other size still comes from an input, so there it is a fact. */
void dx_run_program_clause(dx_builder *builder, const dx_statement *statement)
{
    dx_context *cx = builder->cx;
    dx_scope *scope = builder->scope;

    if (statement->kind == DX_IS_ASSUME) {
        dx_assume(scope, dx_build_condition(builder, statement));
        return;
    }
    const dx_value *sides = dx_build_values(builder, statement);
    if (!sides)
        return;
    const dx_record *record = dx_find_record(scope, sides[0].node);
    bool is_parameter = record && dx_is_parameter(scope, record);
    if (dx_node_kind(cx, sides[0].node) == DX_KIND_INPUT && dx_is_list_node(cx, sides[1].node)) {
        bind_program_input(builder, sides[0].node, &sides[1]);
        return;
    }
    dx_id value = dx_constant_of(scope, &sides[1], "what '=' gives");
    if (is_parameter)
        dx_bind_symbol(scope, dx_wrap(cx, sides[0].node), dx_node_value(cx, value));
    else
        dx_assume(scope, dx_wrap(cx, dx_make_binary(cx, DX_KIND_EQ, sides[0].node, value)));
}
