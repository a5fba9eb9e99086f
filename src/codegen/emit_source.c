/* A scope as `.dx` source. */
#include <dimexpr/compile.h>

#include "codegen/generator.h"
#include "expr/lets.h"
#include "expr/print.h"
#include "expr/walk.h"
#include "policy/before_data.h"
#include "policy/explain.h"
#include "policy/guard_errors.h"
#include "policy/guards.h"
#include "prover/facts.h"
#include "scope/lower.h"
#include "scope/lower_lists.h"
#include "simplifier/float_spelling.h"

enum { LONGEST_REPEATED_TEXT = 24 };

typedef struct source_printer {
    dx_scope *scope;
    dx_context *cx;
    dx_arena arena;
    dx_writer writer;
    dx_lets lets;
    dx_checks checks;
    dx_map unbound;   /* from a node to itself with the bindings put in */
    dx_map restored;  /* see dx_restore_floats */
    dx_id *outputs;   /* simplified */
    dx_ids late_axes; /* equalities that a signature cannot hold */
} source_printer;

/* The arguments of a check's `else` line, after any message: the message's values, or the guard as
 * the user wrote it. There are none if the check reads just so itself. */
static uint32_t shown_count(const source_printer *printer, dx_check check)
{
    const dx_guard *guard = &printer->scope->guards.items[check.guard];

    return guard->message.length > 0 ? guard->value_count : dx_wording(guard) != check.condition;
}

static dx_id shown_value(source_printer *printer, dx_check check, uint32_t index)
{
    const dx_guard *guard = &printer->scope->guards.items[check.guard];
    dx_id value = guard->message.length > 0 ? guard->values[index] : dx_wording(guard);

    return dx_replace(printer->cx, &printer->arena, &printer->unbound, value);
}

static dx_id with_written_floats(source_printer *printer, dx_id lowered)
{
    return dx_restore_floats(printer->cx, &printer->arena, &printer->restored, lowered);
}

static void simplify_outputs_that_can_run(dx_scope *scope, dx_id *outputs)
{
    dx_generator g;

    dx_open_generator(&g, scope);
    dx_simplify_outputs(scope, outputs, scope->outputs.count, &g.origins);
    dx_check_can_run(&g);
    dx_arena_free(&g.arena);
}

/* Simplifying may show that no input passes the checks. Reading them back would refuse that, so
 * this does as reading would. */
static void refuse_impossible_checks(source_printer *printer)
{
    dx_scope *trial = printer->checks.count > 0 ? dx_scope_without_guards(printer->scope) : NULL;

    for (uint32_t i = 0; trial && i < printer->checks.count && !dx_failed(printer->cx); i++) {
        dx_check check = printer->checks.items[i];
        dx_guard guard = printer->scope->guards.items[check.guard];
        if (dx_is_boolean(printer->cx, check.condition, false)) {
            dx_refuse_guard(trial, &guard);
        } else {
            guard.condition = check.condition;
            dx_add_guard(trial, guard);
        }
    }
    dx_scope_free(trial);
}

/* Simplifies all that will be written, and finds which nodes are shared and which names taken. */
static bool prepare_source(source_printer *printer)
{
    dx_scope *scope = printer->scope;

    printer->outputs = DX_NEW(&printer->arena, dx_id, scope->outputs.count);
    if (!printer->outputs || !dx_prune_guards(scope, &printer->arena, &printer->checks))
        return false;
    for (uint32_t i = 0; i < scope->outputs.count; i++)
        printer->outputs[i] = scope->outputs.items[i].value;
    simplify_outputs_that_can_run(scope, printer->outputs);

    for (uint32_t i = 0; i < scope->records.count; i++)
        if (scope->records.items[i].binding)
            dx_map_set(&printer->arena, &printer->unbound, scope->records.items[i].node,
                       scope->records.items[i].binding);
    for (uint32_t i = 0; i < printer->checks.count; i++) {
        dx_check check = printer->checks.items[i];
        printer->checks.items[i].condition = with_written_floats(printer, check.condition);
        dx_count_uses(&printer->lets, printer->checks.items[i].condition);
        for (uint32_t j = 0; j < shown_count(printer, check); j++)
            dx_count_uses(&printer->lets, shown_value(printer, check, j));
    }
    refuse_impossible_checks(printer);
    for (uint32_t i = 0; i < scope->outputs.count; i++) {
        printer->outputs[i] = with_written_floats(printer, printer->outputs[i]);
        dx_count_uses(&printer->lets, printer->outputs[i]);
        dx_reserve_name(&printer->lets,
                        dx_make_symbol_if_named(printer->cx, scope->outputs.items[i].name));
    }
    for (uint32_t i = 0; i < scope->records.count; i++) {
        const dx_record *record = &scope->records.items[i];
        dx_reserve_name(&printer->lets, record->run_name);
        dx_reserve_name(&printer->lets, dx_node_kind(printer->cx, record->node) == DX_KIND_SYMBOL
                                            ? record->node
                                            : dx_make_symbol_if_named(printer->cx, record->name));
    }
    return !dx_failed(printer->cx);
}

static void write_parameters(source_printer *printer)
{
    for (uint32_t i = 0; i < printer->scope->records.count; i++) {
        const dx_record *record = &printer->scope->records.items[i];
        if (!dx_is_parameter(printer->scope, record))
            continue;
        dx_write(&printer->writer, record->is_signed ? "param signed " : "param ");
        dx_write(&printer->writer, record->is_data_size ? "data " : "");
        dx_write_node(printer->cx, &printer->writer, record->node);
        dx_write(&printer->writer, "\n");
    }
}

/* In text, a signature can read only earlier inputs. An axis that reads another is required later.
 */
static bool put_off_axis(source_printer *printer, dx_id input, dx_id axis, dx_id size)
{
    dx_context *cx = printer->cx;

    if (!dx_node_has(cx, size, DX_HAS_INPUT) ||
        dx_highest_input(cx, dx_wrap(cx, size)) < dx_node_value(cx, input))
        return false;
    for (uint32_t i = 0; i < printer->scope->solutions.count; i++) {
        const dx_solution *solution = &printer->scope->solutions.items[i];
        if (solution->input == dx_node_value(cx, input) &&
            dx_is_open_solution(printer->scope, solution) &&
            axis == dx_make_dim(cx, input, solution->axis))
            return dx_fail(cx, DX_ERROR_NAME,
                           "`%s` cannot be written as a signature: it solves for a name, and reads "
                           "an input that is not declared before it",
                           dx_brief(cx, size).text);
    }
    dx_id equality = dx_make_binary(cx, DX_KIND_EQ, axis, size);
    return DX_PUSH(&printer->arena, &printer->late_axes, equality);
}

static void write_signature(source_printer *printer, dx_id input)
{
    dx_context *cx = printer->cx;
    dx_id list = dx_lower_node(printer->scope, input), sizes[DX_MAX_RANK];
    uint32_t rank = dx_node_count(cx, list);

    for (uint32_t axis = 0; axis < rank; axis++) {
        dx_id own = dx_make_dim(cx, input, axis);
        sizes[axis] = dx_node_operand(cx, list, axis);
        if (!dx_node_has(cx, sizes[axis], DX_HAS_VARIABLE)) /* as `2 * n` is once `n` is bound */
            sizes[axis] = dx_simplify_node(printer->scope, sizes[axis]);
        if (sizes[axis] == own || put_off_axis(printer, input, own, sizes[axis]))
            sizes[axis] = dx_make_leaf(cx, DX_KIND_HOLE, 0);
    }
    list = with_written_floats(printer, dx_make(cx, DX_KIND_LIST, rank ? sizes : NULL, rank));
    dx_write(&printer->writer, ": ");
    dx_write_node(cx, &printer->writer, list);
}

/* The name of an input's own run, if the text has no other use for it. */
static dx_id name_of_run(source_printer *printer, const dx_record *input)
{
    return input->run_name && !dx_find_record(printer->scope, input->run_name) ? input->run_name
                                                                               : 0;
}

static void write_signature_with_run(source_printer *printer, const dx_record *input)
{
    dx_context *cx = printer->cx;
    dx_id run_name = name_of_run(printer, input);
    dx_items items;

    if (!dx_read_items(cx, input->signature ? input->signature : input->node, &items))
        return;
    for (uint32_t i = 0; i < items.count; i++) {
        dx_id own = dx_make_dim(cx, input->node, dx_axis_of_item(cx, &items, i));
        dx_id size = dx_lower_node(printer->scope, items.at[i]);

        dx_write(&printer->writer, i == 0 ? ": [" : ", ");
        if (dx_sliced_list(cx, items.at[i]) == input->node) {
            dx_write(&printer->writer, run_name ? "*" : "...");
            dx_write_node(cx, &printer->writer, run_name);
        } else if (dx_has_list_type(cx, size)) {
            bool is_choice = dx_node_kind(cx, size) == DX_KIND_SELECT;

            dx_write(&printer->writer, is_choice ? "*(" : "*");
            dx_write_use(&printer->lets, &printer->writer, size);
            dx_write(&printer->writer, is_choice ? ")" : "");
        } else if (size == own || put_off_axis(printer, input->node, own, size)) {
            dx_write(&printer->writer, "?");
        } else {
            dx_write_use(&printer->lets, &printer->writer, size);
        }
    }
    dx_write(&printer->writer, "]");
    if (run_name && input->signature)
        dx_map_set(&printer->arena, &printer->lets.names, dx_run_of_signature(cx, input), run_name);
}

/* Whether a later input gives a symbol its value from inside a formula, such as `2 * n`. There,
 * an earlier input of that name would be read in its place. */
static bool is_solved_in_later_formula(const source_printer *printer, dx_id symbol, dx_id input)
{
    const dx_scope *scope = printer->scope;

    for (uint32_t i = 0; i < scope->solutions.count; i++) {
        const dx_solution *solution = &scope->solutions.items[i];
        if (solution->symbol == symbol && solution->input > dx_node_value(printer->cx, input))
            return solution->factor != 1 || solution->known != dx_make_constant(printer->cx, 0);
    }
    return false;
}

/* An input that shares its name with a size is read as `in0`, since the name means the size. */
static void write_input(source_printer *printer, dx_id input)
{
    dx_context *cx = printer->cx;
    const dx_record *found = dx_find_record(printer->scope, input);
    dx_record record = found ? *found : (dx_record){0};
    dx_id name = dx_make_symbol_if_named(printer->cx, record.name);
    bool is_shared = name && dx_find_record(printer->scope, name);

    if (!name || (is_shared && is_solved_in_later_formula(printer, name, input)))
        name = input;
    dx_write(&printer->writer, "input ");
    dx_write_node(cx, &printer->writer, name);
    name = is_shared ? input : name;
    if (record.shape)
        write_signature(printer, input);
    else if (record.signature || record.run_name)
        write_signature_with_run(printer, &record);
    dx_write(&printer->writer, "\n");
    dx_map_set(&printer->arena, &printer->lets.names, input, name);

    dx_items items;
    bool has_signature = dx_read_items(cx, record.signature, &items);
    if (!record.shape && record.least_rank > (has_signature ? items.count - 1 : 0)) {
        dx_id unused = dx_fresh_name(&printer->lets, "t", &printer->lets.next_number);
        dx_write_format(&printer->writer, "let %s = ", dx_brief(cx, unused).text);
        dx_write_node(cx, &printer->writer, name);
        dx_write_format(&printer->writer, ".d%" PRIu32 "  # its rank is at least %" PRIu32 "\n",
                        record.least_rank - 1, record.least_rank);
    }
}

static void write_string(dx_writer *writer, dx_text text)
{
    dx_write(writer, "\"");
    dx_write_with_escapes(writer, text, DX_UPPER_HEX);
    dx_write(writer, "\"");
}

static void write_else_line(source_printer *printer, dx_check check)
{
    const dx_guard *guard = &printer->scope->guards.items[check.guard];
    const char *function = dx_error_function(guard->code);
    bool has_message = guard->message.length > 0;

    dx_write_format(&printer->writer, "    else %s(",
                    !has_message ? "explain"
                    : function   ? function
                                 : "error");
    if (has_message)
        write_string(&printer->writer, guard->message);
    for (uint32_t i = 0; i < shown_count(printer, check); i++) {
        dx_write(&printer->writer, has_message ? ", " : "");
        dx_write_use(&printer->lets, &printer->writer, shown_value(printer, check, i));
    }
    dx_write(&printer->writer, ")\n");
}

static void write_check(source_printer *printer, dx_check check)
{
    const dx_guard *guard = &printer->scope->guards.items[check.guard];

    dx_write_lets(&printer->lets, &printer->writer, check.condition);
    for (uint32_t i = 0; i < shown_count(printer, check); i++)
        dx_write_lets(&printer->lets, &printer->writer, shown_value(printer, check, i));
    dx_write(&printer->writer, guard->kind == DX_GUARD_DECISION ? "guard " : "require ");
    dx_write_use(&printer->lets, &printer->writer, check.condition);
    if (guard->origin.length > 0) {
        dx_write(&printer->writer, ", ");
        write_string(&printer->writer, guard->origin);
    }
    dx_write(&printer->writer, "\n");
    if (guard->message.length > 0 || shown_count(printer, check) > 0)
        write_else_line(printer, check);
}

static void write_output(source_printer *printer, uint32_t index, uint32_t *next_number)
{
    dx_id name = dx_make_symbol_if_named(printer->cx, printer->scope->outputs.items[index].name);

    if (!name)
        name = dx_fresh_name(&printer->lets, "out", next_number);
    dx_write_lets(&printer->lets, &printer->writer, printer->outputs[index]);
    dx_write(&printer->writer, "output ");
    dx_write_node(printer->cx, &printer->writer, name);
    dx_write(&printer->writer, " = ");
    dx_write_use(&printer->lets, &printer->writer, printer->outputs[index]);
    dx_write(&printer->writer, "\n");
}

static void write_source(source_printer *printer)
{
    dx_context *cx = printer->cx;
    uint32_t next_output = 0;

    write_parameters(printer);
    for (uint32_t i = 0; i < printer->scope->input_count && !dx_failed(cx); i++)
        write_input(printer, dx_make_leaf(cx, DX_KIND_INPUT, i));
    for (uint32_t i = 0; i < printer->late_axes.count; i++) {
        dx_write(&printer->writer, "require ");
        dx_write_node(cx, &printer->writer, printer->late_axes.items[i]);
        dx_write(&printer->writer, "\n");
    }
    for (uint32_t i = 0; i < printer->checks.count && !dx_failed(cx); i++)
        write_check(printer, printer->checks.items[i]);
    for (uint32_t i = 0; i < printer->scope->outputs.count && !dx_failed(cx); i++)
        write_output(printer, i, &next_output);
    /* A length of 0 would mean failure. */
    if (printer->writer.length == 0)
        dx_write(&printer->writer, "\n");
}

size_t dx_print_scope(dx_scope *scope, char *buffer, size_t capacity)
{
    source_printer printer = {.scope = scope, .writer = dx_writer_on(buffer, capacity)};

    if (!dx_scope_is_usable(scope))
        return 0;
    printer.cx = scope->cx;
    printer.arena = dx_arena_on(&scope->cx->memory);
    printer.lets = (dx_lets){
        .cx = scope->cx, .arena = &printer.arena, .longest_repeat = LONGEST_REPEATED_TEXT};
    if (prepare_source(&printer))
        write_source(&printer);
    dx_arena_free(&printer.arena);
    return dx_finish_printing(scope->cx, &printer.writer);
}
