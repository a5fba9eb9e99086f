/* The errors of a run. Without notes they keep their codes and numbers, and say less. */
#include "base/error.h"
#include "base/fault.h"
#include "base/template.h"
#include "runtime/careful.h"
#include "runtime/pieces.h"
#include "runtime/program.h"

typedef struct run_report {
    const dx_careful_run *run; /* NULL for a message that is written before any run */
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
    dx_end_line(&report->writer);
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

/* The size is to follow. */
static void write_input_axis(run_report *report, uint32_t input, int32_t axis)
{
    if (axis < 0 && report->run && axis + (int32_t)report->run->inputs[input].rank >= 0)
        axis += (int32_t)report->run->inputs[input].rank;
    report->error->input = (int32_t)input;
    report->error->axis = axis;
    dx_write_format(&report->writer, "axis %" PRId32 " of ", axis);
    write_input_name(report, input);
    dx_write(&report->writer, " has size ");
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
    write_input_axis(&report, input, (int32_t)axis);
    dx_write_format(&report.writer, "%" PRId64 ", but a size cannot be negative", error->values[0]);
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

static void write_run(run_report *report, uint32_t run)
{
    dx_run_sizes sizes = dx_read_run(report->image, report->run->inputs, run);

    for (int64_t i = 0; i < sizes.indices.count; i++)
        dx_write_format(&report->writer, "%s%" PRId64, i > 0 ? ", " : "",
                        dx_size_in_run(&sizes, i));
}

static void write_overflow_of_run(run_report *report, const dx_image_step *step)
{
    report->error->input = (int32_t)report->image->runs.items[step->operands[0]].input;
    dx_write_format(&report->writer, "%s([", dx_steps[step->opcode].name);
    write_run(report, step->operands[0]);
    dx_write(&report->writer, "]) overflows 64 bits");
}

/* Writes a step that failed with the values of its operands, and gives those to the error. */
static void write_fault(run_report *report, dx_fault fault)
{
    const dx_image *image = report->image;
    const dx_image_step *step = dx_step_of(image, fault.culprit);
    const dx_image_note *note = dx_find_note(image, DX_NOTE_STEP, fault.culprit);
    const dx_image_note *divisor = dx_find_note(image, DX_NOTE_DIVISOR, fault.culprit);
    dx_failed_operation failed = {.status = (dx_status)fault.code, .opcode = step->opcode};

    for (uint32_t i = 0; i < dx_step_arity(step); i++)
        report->error->values[i] = failed.operands[i] = report->run->registers[step->operands[i]];
    if (divisor && fault.code == DX_ERROR_DIVISION_BY_ZERO) {
        note = divisor;
        failed.divisor = dx_image_text(image, divisor->text);
    }
    if (note && note->span.line > 0)
        report->error->span = note->span;

    if (step->opcode == DX_OP_NUMEL) {
        report->error->input = (int32_t)step->operands[0];
        failed.counted = report->run->inputs[step->operands[0]];
    }
    if (dx_steps[step->opcode].takes == DX_TAKES_LISTS)
        write_overflow_of_run(report, step);
    else
        dx_write_fault(&report->writer, &failed);
}

static void write_register(run_report *report, uint32_t reg)
{
    const dx_image_step *step = dx_step_of(report->image, reg);

    if (step && step->opcode == DX_OP_CONSTANT)
        dx_write_integer(&report->writer, dx_step_constant(step));
    else if (report->run && !dx_is_faulty(report->run, reg))
        dx_write_integer(&report->writer, report->run->registers[reg]);
    else
        dx_write(&report->writer, "?");
}

/* A field that names nothing is only text. */
static void write_filled_in(run_report *report, const dx_image_note *note)
{
    const dx_image *image = report->image;
    dx_template text = {.rest = dx_image_text(image, note->text)};

    while (dx_next_field(&text, &report->writer, dx_write_text)) {
        bool is_input = text.letter == 'i' && text.number < image->inputs.count &&
                        image->inputs.items[text.number].rule != DX_INPUT_IGNORED;
        if (!text.letter && text.number < dx_register_count(image))
            write_register(report, text.number);
        else if (is_input && report->run)
            dx_write_dims(&report->writer, report->run->inputs[text.number]);
        else
            dx_write_text(&report->writer, is_input ? dx_string("?") : text.field);
    }
}

static const dx_image_reason *find_reason(const dx_careful_run *run, uint32_t check)
{
    const dx_image_reason *reasons = run->image->reasons.items;

    for (uint32_t i = 0; i < run->image->reasons.count; i++)
        if (reasons[i].check == check && dx_is_broken(run, reasons[i].condition))
            return &reasons[i];
    return NULL;
}

static void write_reason_value(run_report *report, const dx_image_reason *reason, size_t side)
{
    if (report->run)
        dx_write_integer(&report->writer, report->error->values[side]);
    else if (reason)
        write_register(report, reason->values[side]);
    else
        dx_write(&report->writer, "?");
}

static void write_check_message(run_report *report, const dx_check_message *message)
{
    const dx_image_check *check = message->check;
    bool has_opening = message->opening && message->opening->text.length > 0;

    if (check->input >= 0) {
        write_input_axis(report, (uint32_t)check->input, check->axis);
        write_reason_value(report, message->reason, 0);
    } else if (has_opening) {
        write_filled_in(report, message->opening);
    } else if (check->guard < 0) {
        dx_write(&report->writer, check->code == DX_ERROR_OVERFLOW
                                      ? "an integer is too large to meet a float"
                                      : "the inputs differ in axes that they must share");
        return;
    } else {
        dx_write_format(&report->writer, "guard %" PRId32 " does not hold", check->guard);
    }

    if (message->ending) {
        write_filled_in(report, message->ending);
    } else if (check->input >= 0) {
        dx_write(&report->writer, ", but must have size ");
        write_reason_value(report, message->reason, 1);
    } else if (!has_opening && report->run) {
        dx_write_format(&report->writer, ": the values are %" PRId64 " and %" PRId64,
                        report->error->values[0], report->error->values[1]);
    }
}

void dx_describe_check(const dx_image *image, const dx_check_message *message, dx_error *error)
{
    run_report report = {NULL, image, error,
                         dx_begin_error(error, (dx_status)message->check->code)};

    write_check_message(&report, message);
    dx_mark_cut(&report.writer);
}

static void write_false_check(run_report *report, uint32_t check, const dx_image_note *opening)
{
    const dx_image *image = report->image;
    const dx_image_reason *reason = find_reason(report->run, check);
    dx_check_message message = {&image->checks.items[check], reason, opening, NULL};

    if (reason)
        message.ending =
            dx_find_note(image, DX_NOTE_REASON, (uint32_t)(reason - image->reasons.items));
    for (uint32_t i = 0; reason && i < 2; i++)
        if (!dx_is_faulty(report->run, reason->values[i]))
            report->error->values[i] = report->run->registers[reason->values[i]];
    write_check_message(report, &message);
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
    dx_write(&report->writer, "an axis of an output has size ");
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
