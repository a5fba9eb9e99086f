/* Proves an image safe to run, in one pass over each table. Nothing after this checks an index. */
#include "base/error.h"
#include "runtime/image.h"

typedef struct verifier {
    dx_image *image;
    uint32_t version;
    dx_error *error;
    const char *table; /* with `index`, the record that is being read */
    uint32_t index;
    bool *is_condition; /* whether each step's value can only be 0 or 1 */
} verifier;

static DX_COLD bool refuse_record(const verifier *v, const char *field, uint64_t value,
                                  const char *fault)
{
    dx_set_error(v->error, DX_ERROR_FORMAT,
                 "the compiled program is damaged: in %s %" PRIu32 ", the %s %" PRIu64 " %s",
                 v->table, v->index, field, value, fault);
    return false;
}

static bool verify_below(const verifier *v, const char *field, uint64_t value, uint64_t limit)
{
    char fault[sizeof "is not below 18446744073709551615"];

    if (value < limit)
        return true;
    dx_writer writer = dx_writer_on(fault, sizeof fault);
    dx_write_format(&writer, "is not below %" PRIu64, limit);
    return refuse_record(v, field, value, fault);
}

static bool verify_that(const verifier *v, bool holds, const char *field, uint64_t value)
{
    return holds || refuse_record(v, field, value, "is not allowed there");
}

static bool verify_string(const verifier *v, dx_image_string string, const char *bytes,
                          uint32_t count)
{
    uint64_t end = (uint64_t)string.offset + string.length;

    return string.length == 0 || (verify_below(v, "end of text", end, count) &&
                                  verify_that(v, bytes[end] == '\0', "end of text", end));
}

static bool verify_name(const verifier *v, dx_image_string name)
{
    return verify_string(v, name, v->image->names.items, v->image->names.count);
}

static bool verify_register(const verifier *v, uint32_t reg)
{
    return verify_below(v, "register", reg, dx_register_count(v->image));
}

static bool holds_condition(const verifier *v, uint32_t reg)
{
    return reg >= v->image->first_step && v->is_condition[reg - v->image->first_step];
}

static bool verify_condition(const verifier *v, uint32_t reg)
{
    return verify_register(v, reg) &&
           (holds_condition(v, reg) || refuse_record(v, "register", reg, "is no condition"));
}

/* Only an input whose rank and sizes get checked may be read. */
static bool verify_readable(const verifier *v, uint32_t input)
{
    return verify_below(v, "input", input, v->image->inputs.count) &&
           verify_that(v, v->image->inputs.items[input].rule != DX_INPUT_IGNORED, "input", input);
}

static bool verify_input(verifier *v)
{
    const dx_image_input *input = &v->image->inputs.items[v->index];

    v->image->first_step += input->rank;
    return verify_below(v, "index", v->index, DX_MAX_INPUTS) && verify_name(v, input->name) &&
           verify_below(v, "rule", input->rule, DX_INPUT_EXACT_RANK + 1) &&
           verify_below(v, "rank", input->rank,
                        input->rule == DX_INPUT_IGNORED ? 1 : DX_MAX_RANK + 1);
}

static bool verify_parameter(verifier *v)
{
    const dx_image_parameter *parameter = &v->image->parameters.items[v->index];

    return verify_name(v, parameter->name) &&
           verify_below(v, "flag", parameter->flags, v->version < 2 ? 2 : 4) &&
           verify_below(v, "flag", parameter->is_read, 2);
}

static bool verify_operands(const verifier *v, const dx_image_step *step)
{
    const dx_operator *row = &dx_steps[step->opcode];
    uint32_t used = step->opcode == DX_OP_CONSTANT ? 2 : row->arity;

    for (uint32_t i = 0; i < dx_step_arity(step); i++) {
        bool needs_condition =
            row->takes == DX_TAKES_CONDITIONS || (row->takes == DX_TAKES_BRANCHES && i == 0);
        if (!verify_below(v, "register", step->operands[i], v->image->first_step + v->index) ||
            (needs_condition && !verify_condition(v, step->operands[i])))
            return false;
    }
    for (uint32_t i = used; i < DX_COUNT(step->operands); i++)
        if (!verify_below(v, "unused operand", step->operands[i], 1))
            return false;
    for (uint32_t i = 0; row->takes == DX_TAKES_LISTS && i < row->arity; i++)
        if (!verify_below(v, "run", step->operands[i], v->image->runs.count))
            return false;
    return row->takes != DX_TAKES_SHAPE || verify_readable(v, step->operands[0]);
}

static bool gives_condition(const verifier *v, const dx_image_step *step)
{
    if (step->opcode == DX_OP_CONSTANT)
        return (uint64_t)dx_step_constant(step) <= 1;
    if (step->opcode == DX_OP_SELECT)
        return holds_condition(v, step->operands[1]) && holds_condition(v, step->operands[2]);
    return dx_steps[step->opcode].gives == DX_GIVES_CONDITION;
}

static bool verify_step(verifier *v)
{
    const dx_image_step *step = &v->image->steps.items[v->index];
    const uint32_t *operands = step->operands;
    uint32_t version = dx_opcode_version(step->opcode);

    if (!verify_that(v, version > 0 && version <= v->version, "opcode", step->opcode) ||
        !verify_operands(v, step))
        return false;
    v->is_condition[v->index] = gives_condition(v, step);
    return step->opcode != DX_OP_LAST_AXIS ||
           verify_that(v, operands[1] - 1 < v->image->inputs.items[operands[0]].rank, "axis",
                       operands[1]);
}

static bool verify_check(verifier *v)
{
    const dx_image_check *check = &v->image->checks.items[v->index];
    bool counts_from_end = v->version >= 2 && check->input >= 0 && check->axis >= -DX_MAX_RANK;

    return verify_condition(v, check->condition) &&
           verify_that(v, check->code >= DX_MISS && check->code <= DX_ERROR_DYNAMIC, "code",
                       check->code) &&
           verify_that(v, check->guard >= -1, "guard", (uint32_t)check->guard) &&
           verify_that(v, check->axis >= -1 || counts_from_end, "axis", (uint32_t)check->axis) &&
           (check->input == -1 || verify_readable(v, (uint32_t)check->input));
}

static bool verify_reason(verifier *v)
{
    const dx_image_reason *reason = &v->image->reasons.items[v->index];

    return verify_below(v, "check", reason->check, v->image->checks.count) &&
           verify_condition(v, reason->condition) && verify_register(v, reason->values[0]) &&
           verify_register(v, reason->values[1]);
}

static bool verify_result(verifier *v)
{
    return verify_register(v, v->image->results.items[v->index]);
}

/* A copy is a small record that takes much memory, so there are no more of them than inputs. */
static bool verify_copy(verifier *v)
{
    return verify_below(v, "index", v->index, v->image->inputs.count) &&
           verify_readable(v, v->image->copies.items[v->index]);
}

static bool verify_run(verifier *v)
{
    const dx_image_run *run = &v->image->runs.items[v->index];

    return verify_readable(v, run->input) && verify_that(v, run->step != 0, "step", 0);
}

static bool verify_piece(verifier *v)
{
    const dx_image *image = v->image;
    const dx_image_piece *piece = &image->pieces.items[v->index];
    uint32_t previous = v->index > 0 ? piece[-1].list : 0, condition = (uint32_t)piece->condition;

    /* A list takes much memory, so there are no more of them than outputs. */
    return verify_that(v, piece->list - previous <= (v->index > 0), "list", piece->list) &&
           verify_below(v, "list", piece->list, image->outputs.count) &&
           (piece->condition == -1 || (verify_below(v, "result", condition, image->results.count) &&
                                       verify_condition(v, image->results.items[condition]))) &&
           verify_below(v, "flag", piece->is_run, 2) &&
           verify_below(v, "source", piece->source,
                        piece->is_run ? image->runs.count : image->results.count);
}

static bool verify_output(verifier *v)
{
    const dx_image *image = v->image;
    const dx_image_output *output = &image->outputs.items[v->index];
    uint32_t offset = output->offset, rank = (uint32_t)output->rank, results = image->results.count;

    if (!verify_name(v, output->name))
        return false;
    if (output->type == DX_TYPE_LIST && output->rank == DX_DYNAMIC)
        return verify_below(v, "offset", offset, dx_output_words(image)) &&
               verify_that(v, offset >= results && (offset - results) % DX_COPY_WORDS == 0,
                           "offset", offset);
    if (output->type == DX_TYPE_LIST)
        return verify_below(v, "rank", rank, DX_MAX_RANK + 1) &&
               verify_below(v, "end", (uint64_t)offset + rank, (uint64_t)results + 1);
    if (!verify_below(v, "rank", rank, 1) || !verify_below(v, "offset", offset, results))
        return false;
    if (output->type == DX_TYPE_CONDITION)
        return verify_condition(v, image->results.items[offset]);
    return verify_that(v, output->type == DX_TYPE_INTEGER, "type", output->type);
}

static bool verify_note(verifier *v)
{
    const dx_image *image = v->image;
    const dx_image_note *note = &image->notes.items[v->index];
    uint32_t subjects = note->topic == DX_NOTE_REASON  ? image->reasons.count
                        : note->topic == DX_NOTE_CHECK ? image->checks.count
                                                       : dx_register_count(image);

    return verify_below(v, "topic", note->topic, DX_NOTE_REASON + 1) &&
           verify_below(v, "subject", note->subject, subjects) &&
           verify_below(v, "length", note->text.length, DX_MAX_MESSAGE) &&
           verify_string(v, note->text, image->texts.items, image->texts.count);
}

static DX_NOINLINE bool verify_table(verifier *v, const char *table, uint32_t count,
                                     bool (*verify)(verifier *))
{
    v->table = table;
    for (v->index = 0; v->index < count; v->index++)
        if (!verify(v))
            return false;
    return true;
}

bool dx_verify(dx_image *image, uint32_t version, dx_arena *arena, dx_error *error)
{
    verifier v = {image, version, error, "header word", 4, DX_NEW(arena, bool, image->steps.count)};

    image->first_step = image->parameters.count;
    return v.is_condition && verify_below(&v, "flag", image->takes_more_inputs, 2) &&
           verify_table(&v, "input", image->inputs.count, verify_input) &&
           verify_table(&v, "parameter", image->parameters.count, verify_parameter) &&
           verify_table(&v, "step", image->steps.count, verify_step) &&
           verify_table(&v, "check", image->checks.count, verify_check) &&
           verify_table(&v, "reason", image->reasons.count, verify_reason) &&
           verify_table(&v, "result", image->results.count, verify_result) &&
           verify_table(&v, "copy", image->copies.count, verify_copy) &&
           verify_table(&v, "run", image->runs.count, verify_run) &&
           verify_table(&v, "piece", image->pieces.count, verify_piece) &&
           verify_table(&v, "output", image->outputs.count, verify_output) &&
           verify_table(&v, "note", image->notes.count, verify_note);
}
