/*
 * Working out the inputs that a host leaves out. A signature is stored as checks of
 * `axis == expected`, so this runs their steps on what is known, and reads each check as an
 * assignment to the side that is not. A size reads only earlier ones, so one pass is enough.
 */
#include "base/error.h"
#include "runtime/careful.h"
#include "runtime/program.h"

enum { MOST_LISTED_NAMES = 10 };

typedef struct completion {
    const dx_program *program;
    const dx_image *image;
    dx_careful_run run;
    uint32_t name_count; /* of the first notes, each of which names a register */
    dx_error *error;
} completion;

static dx_text name_in_note(const dx_image *image, uint32_t note)
{
    return dx_image_text(image, image->notes.items[note].text);
}

dx_text dx_axis_name(const dx_program *program, size_t index)
{
    return program && index < program->names.counts[DX_NAME_OF_AXIS]
               ? name_in_note(&program->image, (uint32_t)index)
               : (dx_text){"", 0};
}

/* The register of a parameter or of an axis's name, or DX_NO_INDEX. */
static uint32_t register_named(const completion *job, dx_text name)
{
    size_t parameter;

    if (dx_find_parameter(job->program, name, &parameter))
        return (uint32_t)parameter;
    uint32_t note = dx_look_up_name(job->image, &job->program->names, DX_NAME_OF_AXIS, name);
    return note == DX_NO_INDEX ? DX_NO_INDEX : job->image->notes.items[note].subject;
}

/* That of `batch`, for the size `batch@past`. DX_NO_INDEX for a size without a default. */
static uint32_t register_of_default(const completion *job, dx_text name)
{
    const char *at = name.data ? memchr(name.data, '@', name.length) : NULL;

    return at ? register_named(job, (dx_text){name.data, (size_t)(at - name.data)}) : DX_NO_INDEX;
}

static bool is_left_out(const completion *job, uint32_t input)
{
    return job->run.inputs[input].rank == DX_LEFT_OUT;
}

static bool is_unknown(const completion *job, uint32_t reg)
{
    return dx_is_faulty(&job->run, reg);
}

/* Gives one register the value of another, if only that one has any. */
static void pass_value(const completion *job, uint32_t from, uint32_t to)
{
    if (is_unknown(job, to) && !is_unknown(job, from))
        dx_set_value(&job->run, to, job->run.registers[from]);
}

/* Whether a reason's values are an axis, and what its signature expects there. */
static bool is_of_signature(const dx_image *image, const dx_image_reason *reason)
{
    return image->checks.items[reason->check].input >= 0;
}

/* Names for a message, as in "`a`, `b` and 7 more". */
typedef struct name_list {
    dx_writer writer;
    uint32_t count;
} name_list;

/* Starts an item, and says whether there is room to show it. */
static bool begin_item(name_list *list)
{
    if (++list->count <= MOST_LISTED_NAMES && list->count > 1)
        dx_write(&list->writer, ", ");
    return list->count <= MOST_LISTED_NAMES;
}

static void list_name(name_list *list, dx_text name)
{
    if (begin_item(list))
        dx_write_format(&list->writer, "`%.*s`", DX_SHOW(name));
}

static void end_list(name_list *list)
{
    if (list->count > MOST_LISTED_NAMES)
        dx_write_format(&list->writer, " and %" PRIu32 " more", list->count - MOST_LISTED_NAMES);
    list->count = 0;
}

DX_COLD static dx_status refuse_size_name(const completion *job, dx_text name)
{
    const dx_image *image = job->image;
    name_list list = {dx_begin_error(job->error, DX_ERROR_ARGUMENT), 0};

    dx_write_format(&list.writer, "the program has no size named `%.*s`%s", DX_SHOW(name),
                    job->name_count + image->parameters.count > 0 ? ", only " : "");
    for (uint32_t i = 0; i < job->name_count; i++)
        if (register_of_default(job, name_in_note(image, i)) == DX_NO_INDEX)
            list_name(&list, name_in_note(image, i));
    for (uint32_t i = 0; i < image->parameters.count; i++)
        list_name(&list, dx_image_name(image, image->parameters.items[i].name));
    end_list(&list);
    dx_end_line(&list.writer);
    return DX_ERROR_ARGUMENT;
}

static dx_status take_named_value(const completion *job, dx_named_value given)
{
    uint32_t reg = register_named(job, given.name);

    if (reg == DX_NO_INDEX)
        return refuse_size_name(job, given.name);
    if (!is_unknown(job, reg) && job->run.registers[reg] != given.value)
        return dx_set_error(job->error, DX_ERROR_ARGUMENT,
                            "`%.*s` is given two values: %" PRId64 " and %" PRId64,
                            DX_SHOW(given.name), job->run.registers[reg], given.value);
    if (reg < job->image->parameters.count)
        return dx_take_parameter(&job->run, reg, given.value, job->error);
    dx_set_value(&job->run, reg, given.value);
    return given.value >= 0 ? DX_OK
                            : dx_set_error(job->error, DX_ERROR_SHAPE,
                                           "`%.*s` is %" PRId64 ", but a size cannot be negative",
                                           DX_SHOW(given.name), given.value);
}

static dx_status take_given_inputs(const completion *job)
{
    const dx_image *image = job->image;
    uint32_t first_axis = image->parameters.count;
    dx_status status = DX_OK;

    for (uint32_t i = 0; i < image->inputs.count && status == DX_OK; i++) {
        if (!is_left_out(job, i))
            status = dx_take_input(&job->run, i, first_axis, job->error);
        first_axis += image->inputs.items[i].rank;
    }
    return status;
}

static bool reads_input_left_out(const completion *job, const dx_image_step *step)
{
    const dx_operator *row = &dx_steps[step->opcode];

    if (row->takes == DX_TAKES_SHAPE)
        return is_left_out(job, step->operands[0]);
    for (uint32_t i = 0; row->takes == DX_TAKES_LISTS && i < row->arity; i++)
        if (is_left_out(job, job->image->runs.items[step->operands[i]].input))
            return true;
    return false;
}

/* One past the last register that an axis or its name may need. Guards and outputs come later. */
static uint32_t end_of_signature(const completion *job)
{
    const dx_image *image = job->image;
    int64_t last = -1;

    for (uint32_t i = 0; i < image->reasons.count; i++) {
        const dx_image_reason *reason = &image->reasons.items[i];

        if (is_of_signature(image, reason))
            last = dx_greater(last, dx_greater(reason->values[0], reason->values[1]));
    }
    for (uint32_t i = 0; i < job->name_count; i++)
        last = dx_greater(last, image->notes.items[i].subject);
    return (uint32_t)(last + 1);
}

/* A step whose operands are not known keeps any value that its register was given. */
static void take_known_steps(const completion *job)
{
    uint32_t end = end_of_signature(job);

    for (uint32_t reg = job->image->first_step; reg < end; reg++) {
        bool had_value = !is_unknown(job, reg);
        int64_t value = job->run.registers[reg];

        if (!reads_input_left_out(job, dx_step_of(job->image, reg)))
            dx_take_step(&job->run, reg);
        if (had_value && dx_fault_of(&job->run, reg).code == DX_ERROR_UNDECIDED)
            dx_set_value(&job->run, reg, value);
    }
}

static void solve_signature(const completion *job)
{
    const dx_image *image = job->image;
    const dx_image_reason *reasons = image->reasons.items;

    for (uint32_t i = 0; i < image->reasons.count; i++)
        if (is_of_signature(image, &reasons[i]) && reasons[i].values[1] >= image->parameters.count)
            pass_value(job, reasons[i].values[0], reasons[i].values[1]);
    for (uint32_t i = 0; i < job->name_count; i++) {
        uint32_t fallback = register_of_default(job, name_in_note(image, i));

        if (fallback != DX_NO_INDEX)
            pass_value(job, fallback, image->notes.items[i].subject);
    }
    take_known_steps(job);
    for (uint32_t i = 0; i < image->reasons.count; i++) {
        uint32_t axis = reasons[i].values[0], expected = reasons[i].values[1];

        if (!is_of_signature(image, &reasons[i]) || !is_unknown(job, axis))
            continue;
        if (is_unknown(job, expected))
            dx_set_fault(&job->run, axis, dx_fault_of(&job->run, expected));
        pass_value(job, expected, axis);
    }
}

static dx_status check_named_value(const completion *job, dx_named_value given)
{
    uint32_t reg = register_named(job, given.name);

    if (is_unknown(job, reg) || job->run.registers[reg] == given.value)
        return DX_OK;
    return dx_set_error(job->error, DX_ERROR_SHAPE,
                        "`%.*s` is given as %" PRId64 ", but the inputs make it %" PRId64,
                        DX_SHOW(given.name), given.value, job->run.registers[reg]);
}

/* Points each input that has become known at its registers. A step that failed is an error. */
static dx_status fill_in_inputs(const completion *job, dx_dims *inputs)
{
    const dx_image *image = job->image;
    uint32_t reg = image->parameters.count;

    for (uint32_t i = 0; i < image->inputs.count; i++) {
        const dx_image_input *input = &image->inputs.items[i];
        dx_dims sizes = {job->run.registers + reg, input->rank};
        bool is_known = input->rule != DX_INPUT_LEAST_RANK;

        for (uint32_t axis = 0; axis < input->rank; axis++, reg++) {
            dx_status code = (dx_status)dx_fault_of(&job->run, reg).code;

            if (code != DX_OK && code != DX_ERROR_UNDECIDED)
                return dx_set_error(
                    job->error, code, "axis %" PRIu32 " of in%" PRIu32 " %s", axis, i,
                    code == DX_ERROR_OVERFLOW ? "overflows 64 bits" : "has no value");
            is_known &= code == DX_OK;
        }
        if (is_known && is_left_out(job, i))
            inputs[i] = sizes;
    }
    return DX_OK;
}

static bool lacks_parameter(const completion *job, uint32_t index)
{
    return is_unknown(job, index) && !dx_parameter_is(job->image, index, DX_PARAMETER_DATA);
}

static bool lacks_anything(const completion *job)
{
    for (uint32_t i = 0; i < job->image->parameters.count; i++)
        if (lacks_parameter(job, i))
            return true;
    for (uint32_t i = 0; i < job->image->inputs.count; i++)
        if (is_left_out(job, i))
            return true;
    return false;
}

static void list_missing_values(const completion *job, name_list *list)
{
    const dx_image *image = job->image;

    for (uint32_t i = 0; i < job->name_count; i++)
        if (is_unknown(job, image->notes.items[i].subject) &&
            register_of_default(job, name_in_note(image, i)) == DX_NO_INDEX)
            list_name(list, name_in_note(image, i));
    for (uint32_t i = 0; i < image->parameters.count; i++)
        if (lacks_parameter(job, i))
            list_name(list, dx_image_name(image, image->parameters.items[i].name));
}

static void list_missing_inputs(const completion *job, name_list *list)
{
    for (uint32_t i = 0; i < job->image->inputs.count; i++) {
        dx_text name = dx_input_port(job->program, i).name;

        if (!is_left_out(job, i))
            continue;
        if (list->count == 0)
            dx_write(&list->writer, "the shape of ");
        if (name.length > 0)
            list_name(list, name);
        else if (begin_item(list))
            dx_write_format(&list->writer, "`in%" PRIu32 "`", i);
    }
}

DX_COLD static dx_status refuse_incomplete(const completion *job)
{
    name_list values = {dx_writer_on(NULL, 0), 0}, inputs = values;
    name_list list = {dx_begin_error(job->error, DX_ERROR_ARGUMENT), 0};

    list_missing_values(job, &values);
    list_missing_inputs(job, &inputs);
    dx_write(&list.writer,
             values.count > 0 ? "the program needs a value for " : "the program needs ");
    list_missing_values(job, &list);
    end_list(&list);
    dx_write(&list.writer, values.count > 0 && inputs.count > 0 ? "; it lacks " : "");
    list_missing_inputs(job, &list);
    end_list(&list);
    dx_end_line(&list.writer);
    return DX_ERROR_ARGUMENT;
}

dx_status dx_complete_inputs(const dx_program *program, dx_dims *inputs, size_t input_count,
                             const dx_named_value *values, size_t value_count, int64_t *sizes,
                             size_t size_count, dx_error *error)
{
    if (program && program->image.takes_more_inputs && input_count > program->input_count)
        input_count = program->input_count;
    if (!program || input_count != program->input_count || size_count < program->work_count)
        return dx_report_counts(program, input_count, dx_parameter_count(program), size_count,
                                error);

    const dx_image *image = &program->image;
    const completion job = {program, image, dx_careful_run_in(image, inputs, sizes),
                            program->names.counts[DX_NAME_OF_AXIS], error};
    dx_status status = DX_OK;

    for (uint32_t reg = 0; reg < dx_register_count(image); reg += 64)
        job.run.faulty[reg / 64] = 0;
    for (uint32_t reg = 0; reg < dx_register_count(image); reg++)
        dx_set_unknown(&job.run, reg);
    for (size_t i = 0; i < value_count && status == DX_OK; i++)
        status = take_named_value(&job, values[i]);
    if (status == DX_OK)
        status = take_given_inputs(&job);
    if (status == DX_OK)
        solve_signature(&job);
    for (size_t i = 0; i < value_count && status == DX_OK; i++)
        status = check_named_value(&job, values[i]);
    if (status == DX_OK)
        status = fill_in_inputs(&job, inputs);
    return status == DX_OK && lacks_anything(&job) ? refuse_incomplete(&job) : status;
}
