/* The errors of a run. Without notes they keep their codes and numbers, and say less. */
#include "base/error.h"
#include "runtime/careful.h"
#include "runtime/program.h"

typedef struct run_report {
    const dx_careful_run *run;
    const dx_image *image;
    dx_error *error;
    dx_writer writer;
} run_report;

static run_report begin_report(const dx_careful_run *run, dx_error *error, dx_status code)
{
    return (run_report){run, run->image, error, dx_begin_error(error, code)};
}

static dx_status end_report(run_report *report)
{
    char *message = report->error->message;

    for (size_t i = 0; i < report->writer.length && i < DX_MAX_MESSAGE - 1; i++)
        if ((unsigned char)message[i] < ' ' || message[i] == 0x7F)
            message[i] = ' ';
    dx_mark_cut(&report->writer);
    return report->error->code;
}

static void set_values(run_report *report, int64_t first, int64_t second)
{
    report->error->values[0] = first;
    report->error->values[1] = second;
}

static void write_input_name(run_report *report, uint32_t input)
{
    dx_text name = dx_image_name(report->image, report->image->inputs.items[input].name);

    if (name.length > 0)
        dx_write_format(&report->writer, "input `%.*s`", DX_SHOW(name));
    else
        dx_write_format(&report->writer, "in%" PRIu32, input);
}

static void write_axis_size(run_report *report, uint32_t input, int32_t axis, int64_t size)
{
    report->error->input = (int32_t)input;
    report->error->axis = axis;
    dx_write_format(&report->writer, "axis %" PRId32 " of ", axis);
    write_input_name(report, input);
    dx_write_format(&report->writer, " has size %" PRId64, size);
}

static dx_status report_count(dx_error *error, const char *quantity, size_t needed,
                              const char *noun, size_t given)
{
    dx_set_error(error, DX_ERROR_ARGUMENT, "the program takes %s%zu %s%s, but was given %zu",
                 quantity, needed, noun, dx_plural(needed), given);
    if (error) {
        error->values[0] = (int64_t)given;
        error->values[1] = (int64_t)needed;
    }
    return DX_ERROR_ARGUMENT;
}

dx_status dx_report_counts(const dx_program *program, size_t input_count, size_t parameter_count,
                           size_t work_count, dx_error *error)
{
    if (!program)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "the program to run is NULL");
    if (input_count != program->input_count)
        return report_count(error, program->image.takes_more_inputs ? "at least " : "",
                            program->input_count, "input", input_count);
    if (parameter_count != program->parameter_count)
        return report_count(error, "", program->parameter_count, "parameter", parameter_count);
    return report_count(error, "working memory of ", program->work_count, "word", work_count);
}

dx_status dx_report_rank(const dx_careful_run *run, uint32_t input, dx_error *error)
{
    if (!error)
        return DX_ERROR_RANK;
    run_report report = begin_report(run, error, DX_ERROR_RANK);
    const dx_image_input *wanted = &run->image->inputs.items[input];
    size_t rank = run->inputs[input].rank;
    bool is_exact = wanted->rule == DX_INPUT_EXACT_RANK, is_low = rank < wanted->rank;
    uint32_t bound = is_exact || is_low ? wanted->rank : DX_MAX_RANK;

    error->input = (int32_t)input;
    set_values(&report, (int64_t)rank, bound);
    write_input_name(&report, input);
    dx_write_format(&report.writer, " has rank %zu, but %s %" PRIu32, rank,
                    is_exact ? "must have rank"
                    : is_low ? "the axes that are read need a rank of at least"
                             : "the limit (DX_MAX_RANK) is",
                    bound);
    return end_report(&report);
}

dx_status dx_report_size(const dx_careful_run *run, uint32_t input, size_t axis, dx_error *error)
{
    if (!error)
        return DX_ERROR_SHAPE;
    run_report report = begin_report(run, error, DX_ERROR_SHAPE);

    set_values(&report, run->inputs[input].dims[axis], 0);
    write_axis_size(&report, input, (int32_t)axis, error->values[0]);
    dx_write(&report.writer, ", but a size cannot be negative");
    return end_report(&report);
}

dx_status dx_report_parameter(const dx_careful_run *run, uint32_t parameter, dx_error *error)
{
    if (!error)
        return DX_ERROR_SHAPE;
    run_report report = begin_report(run, error, DX_ERROR_SHAPE);
    dx_text name = dx_image_name(run->image, run->image->parameters.items[parameter].name);

    set_values(&report, run->registers[parameter], 0);
    dx_write_format(&report.writer,
                    "`%.*s` is %" PRId64 ", but a size cannot be negative; declare it signed to "
                    "allow that",
                    DX_SHOW(name), error->values[0]);
    return end_report(&report);
}

/* Writes a step that failed with the values of its operands, and gives those to the error. */
static void write_failed_operation(run_report *report, const dx_image_step *step)
{
    const dx_operator *row = &dx_steps[step->opcode];
    const int64_t *registers = report->run->registers, *values = report->error->values;
    dx_writer *writer = &report->writer;
    uint32_t arity = dx_step_arity(step);

    for (uint32_t i = 0; i < arity; i++)
        report->error->values[i] = registers[step->operands[i]];
    if (step->opcode == DX_OP_NUMEL) {
        report->error->input = (int32_t)step->operands[0];
        dx_write(writer, "the element count of ");
        dx_write_dims(writer, report->run->inputs[step->operands[0]]);
    } else if (step->opcode == DX_OP_SIZE) {
        dx_write_integer(writer, values[0]);
    } else if (arity == 1) {
        dx_write_format(writer, "%s(%" PRId64 "%s", row->name, values[0],
                        row->notation == DX_AS_CALLS ? "))" : ")");
    } else if (row->notation == DX_AS_CALL) {
        dx_write_format(writer, "%s(%" PRId64 ", %" PRId64 ")", row->name, values[0], values[1]);
    } else {
        bool is_bracketed = step->opcode == DX_OP_POW && values[0] < 0;
        dx_write_format(writer, "%s%" PRId64 "%s %s %" PRId64, is_bracketed ? "(" : "", values[0],
                        is_bracketed ? ")" : "", row->name, values[1]);
    }
}

static const char *describe_fault(dx_fault fault, uint32_t opcode)
{
    if (fault.code == DX_ERROR_OVERFLOW)
        return " overflows 64 bits";
    return dx_domains[dx_steps[opcode].domain].complaint;
}

static void write_fault(run_report *report, dx_fault fault)
{
    const dx_image_step *step = dx_step_of(report->image, fault.culprit);
    const dx_image_note *note = dx_find_note(report->image, DX_NOTE_STEP, fault.culprit);

    if (fault.code == DX_ERROR_DIVISION_BY_ZERO) {
        const dx_image_note *divisor = dx_find_note(report->image, DX_NOTE_DIVISOR, fault.culprit);
        dx_write(&report->writer, "division by zero: ");
        if (divisor) {
            note = divisor;
            dx_write_text(&report->writer, dx_image_text(report->image, divisor->text));
            dx_write(&report->writer, " is zero, in ");
        }
        write_failed_operation(report, step);
    } else {
        write_failed_operation(report, step);
        dx_write(&report->writer, describe_fault(fault, step->opcode));
    }
    if (note && note->span.line > 0)
        report->error->span = note->span;
}

static void write_register(run_report *report, uint32_t reg)
{
    if (dx_is_faulty(report->run, reg))
        dx_write(&report->writer, "?");
    else
        dx_write_integer(&report->writer, report->run->registers[reg]);
}

static void write_filled_in(run_report *report, dx_text text)
{
    while (text.length > 0) {
        dx_text_piece piece = dx_next_piece(report->image, &text);
        if (piece.kind == DX_PIECE_REGISTER)
            write_register(report, piece.number);
        else if (piece.kind == DX_PIECE_INPUT)
            dx_write_dims(&report->writer, report->run->inputs[piece.number]);
        else
            dx_write_text(&report->writer, piece.text);
    }
}

static const dx_image_reason *find_reason(const dx_careful_run *run, uint32_t check)
{
    const dx_image_reason *reasons = run->image->reasons.items;

    for (uint32_t i = 0; i < run->image->reasons.count; i++)
        if (reasons[i].check == check && !dx_register_is(run, reasons[i].condition, 1))
            return &reasons[i];
    return NULL;
}

static void write_false_check(run_report *report, uint32_t index, const dx_image_note *start)
{
    const dx_image *image = report->image;
    const dx_image_check *check = &image->checks.items[index];
    const dx_image_reason *reason = find_reason(report->run, index);
    const dx_image_note *end =
        reason ? dx_find_note(image, DX_NOTE_REASON, (uint32_t)(reason - image->reasons.items))
               : NULL;
    int64_t *values = report->error->values;

    if (start && start->text.length == 0)
        start = NULL;
    for (uint32_t i = 0; reason && i < 2; i++)
        if (!dx_is_faulty(report->run, reason->values[i]))
            values[i] = report->run->registers[reason->values[i]];
    if (check->input >= 0)
        write_axis_size(report, (uint32_t)check->input, check->axis, values[0]);
    else if (start)
        write_filled_in(report, dx_image_text(image, start->text));
    else
        dx_write_format(&report->writer, "guard %" PRId32 " does not hold", check->guard);

    if (end)
        write_filled_in(report, dx_image_text(image, end->text));
    else if (check->input >= 0)
        dx_write_format(&report->writer, ", but must have size %" PRId64, values[1]);
    else if (!start)
        dx_write_format(&report->writer, ": the values are %" PRId64 " and %" PRId64, values[0],
                        values[1]);
    if (reason && dx_is_faulty(report->run, reason->condition)) {
        dx_write(&report->writer, "; ");
        write_fault(report, dx_fault_of(report->run, reason->condition));
    }
}

dx_status dx_report_check(const dx_careful_run *run, uint32_t check, dx_error *error)
{
    const dx_image_check *failed = &run->image->checks.items[check];
    dx_fault fault = dx_fault_of(run, failed->condition);
    dx_status code = (dx_status)(fault.code != DX_OK ? fault.code : failed->code);

    if (!error)
        return code;
    run_report report = begin_report(run, error, code);
    const dx_image_note *note = dx_find_note(run->image, DX_NOTE_CHECK, check);
    if (note)
        error->span = note->span;
    error->guard = failed->guard;
    error->input = failed->input;
    error->axis = failed->axis;
    if (fault.code != DX_OK)
        write_fault(&report, fault);
    else
        write_false_check(&report, check, note);
    return end_report(&report);
}

/* Starts the message for a negative element of the first list that has this result. */
static void write_output_axis(run_report *report, uint32_t result)
{
    for (uint32_t i = 0; i < report->image->outputs.count; i++) {
        const dx_image_output *output = &report->image->outputs.items[i];
        if (output->rank <= 0 || result - output->offset >= (uint32_t)output->rank)
            continue;
        dx_text name = dx_image_name(report->image, output->name);
        report->error->axis = (int32_t)(result - output->offset);
        dx_write_format(&report->writer, "axis %" PRId32 " of ", report->error->axis);
        if (name.length > 0)
            dx_write_format(&report->writer, "output `%.*s`", DX_SHOW(name));
        else if (report->image->outputs.count > 1)
            dx_write_format(&report->writer, "output %" PRIu32, i);
        else
            dx_write(&report->writer, "the result");
        dx_write(&report->writer, " has size ");
        return;
    }
}

dx_status dx_report_result(const dx_careful_run *run, uint32_t result, dx_error *error)
{
    dx_fault fault = dx_fault_of(run, run->image->results.items[result]);

    if (!error)
        return (dx_status)fault.code;
    run_report report = begin_report(run, error, (dx_status)fault.code);
    if (fault.code == DX_ERROR_SHAPE)
        write_output_axis(&report, result);
    write_fault(&report, fault);
    return end_report(&report);
}
