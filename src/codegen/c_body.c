/* The body of the emitted function: a line for each step that a check or an output needs. */
#include "base/error.h"
#include "codegen/emitter.h"

/* Opens a call of a helper. */
static void emit_call(dx_emitter *e, const char *helper)
{
    dx_need_c_helper(e, dx_string(helper));
    dx_emit(e, "$%s(", helper);
}

static bool is_constant_step(const dx_image_step *step)
{
    return step && step->opcode == DX_OP_CONSTANT;
}

static void emit_constant(dx_emitter *e, const dx_image_step *step)
{
    if (dx_step_constant(step) == INT64_MIN)
        dx_emit(e, "INT64_MIN");
    else
        dx_write_integer(&e->writer, dx_step_constant(step));
}

static void emit_register(dx_emitter *e, uint32_t reg)
{
    const dx_image_step *step = dx_step_of(e->image, reg);

    if (is_constant_step(step)) {
        emit_call(e, "of");
        emit_constant(e, step);
        dx_emit(e, ")");
    } else {
        dx_emit(e, "r%" PRIu32, reg);
    }
}

/* Follows an `if`. */
static void emit_refusal(dx_emitter *e, uint32_t code, const char *text)
{
    dx_emit(e, "        return ");
    emit_call(e, "refuse");
    dx_emit(e, "why, %" PRIu32 ", ", code);
    dx_write_c_string(&e->writer, dx_string(text));
    dx_emit(e, ");\n");
}

/* A refusal whose text is about an input or parameter. */
static void emit_port_refusal(dx_emitter *e, uint32_t code, const char *role, uint32_t index,
                              dx_image_string name, const char *fault)
{
    char text[DX_MAX_MESSAGE];
    dx_writer writer = dx_writer_on(text, sizeof text);

    if (name.length > 0)
        dx_write_format(&writer, "%s `%.*s` %s", role, DX_SHOW(dx_image_name(e->image, name)),
                        fault);
    else
        dx_write_format(&writer, "%s %" PRIu32 " %s", role, index, fault);
    emit_refusal(e, code, text);
}

static void emit_count_checks(dx_emitter *e)
{
    const dx_image *image = e->image;

    dx_emit(e, "    (void)dims, (void)ranks, (void)input_count, (void)parameters, (void)out, "
               "(void)out_count;\n");
    if (image->inputs.count > 0 || !image->takes_more_inputs) {
        dx_emit(e, "    if (input_count %s %" PRIu32 ")\n",
                image->takes_more_inputs ? "<" : "!=", image->inputs.count);
        emit_refusal(e, DX_ERROR_ARGUMENT, "the count of inputs is wrong");
    }
    dx_emit(e, "    if (parameter_count != %" PRIu32 ")\n", image->parameters.count);
    emit_refusal(e, DX_ERROR_ARGUMENT, "the count of parameters is wrong");
    if (dx_output_words(image) > 0) {
        dx_emit(e, "    if (out_count < @_words)\n");
        emit_refusal(e, DX_ERROR_ARGUMENT, "there is too little room for the outputs");
    }
}

static void emit_definition(dx_emitter *e, uint32_t reg, const char *helper)
{
    dx_emit(e, "    const $number r%" PRIu32 " = ", reg);
    emit_call(e, helper);
}

static void emit_input(dx_emitter *e, uint32_t i, uint32_t first_axis)
{
    const dx_image_input *input = &e->image->inputs.items[i];

    dx_emit(e, "\n    if (ranks[%" PRIu32 "] ", i);
    if (input->rule == DX_INPUT_EXACT_RANK)
        dx_emit(e, "!= %" PRIu32 ")\n", input->rank);
    else if (input->rank > 0)
        dx_emit(e, "< %" PRIu32 " || ranks[%" PRIu32 "] > %d)\n", input->rank, i, DX_MAX_RANK);
    else
        dx_emit(e, "> %d)\n", DX_MAX_RANK);
    emit_port_refusal(e, DX_ERROR_RANK, "input", i, input->name, "has the wrong rank");
    dx_emit(e, "    if (");
    emit_call(e, "negative");
    dx_emit(e, "dims[%" PRIu32 "], ranks[%" PRIu32 "]))\n", i, i);
    emit_port_refusal(e, DX_ERROR_SHAPE, "input", i, input->name, "has a negative size");
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        if (e->readers[first_axis + axis] == 0)
            continue;
        emit_definition(e, first_axis + axis, "of");
        dx_emit(e, "dims[%" PRIu32 "][%" PRIu32 "]);\n", i, axis);
    }
}

static void emit_arguments(dx_emitter *e)
{
    const dx_image *image = e->image;

    for (uint32_t i = 0, axis = image->parameters.count; i < image->inputs.count; i++) {
        if (image->inputs.items[i].rule != DX_INPUT_IGNORED)
            emit_input(e, i, axis);
        axis += image->inputs.items[i].rank;
    }
    dx_emit(e, "\n");
    for (uint32_t i = 0; i < image->parameters.count; i++) {
        if (!dx_parameter_is(image, i, DX_PARAMETER_SIGNED)) {
            dx_emit(e, "    if (parameters[%" PRIu32 "] < 0)\n", i);
            emit_port_refusal(e, DX_ERROR_SHAPE, "parameter", i, image->parameters.items[i].name,
                              "is negative");
        }
        if (e->readers[i] > 0) {
            emit_definition(e, i, "of");
            dx_emit(e, "parameters[%" PRIu32 "]);\n", i);
        }
    }
}

/* Whether a register is a parameter, a constant, or an input's axis or rank, so never fails. */
static bool is_given(const dx_image_step *step)
{
    return !step || (dx_step_arity(step) == 0 && dx_steps[step->opcode].takes != DX_TAKES_LISTS &&
                     !dx_opcode_has(step->opcode, DX_OVERFLOWS));
}

static void emit_run(dx_emitter *e, uint32_t index)
{
    const dx_image_run *run = &e->image->runs.items[index];

    emit_call(e, "slice");
    dx_emit(e, "dims[%" PRIu32 "], ranks[%" PRIu32 "], %" PRId32 ", %" PRId32 ", %" PRId32 ")",
            run->input, run->input, run->start, run->stop, run->step);
}

static void emit_step(dx_emitter *e, uint32_t reg, const dx_image_step *step)
{
    uint32_t input = step->operands[0];
    bool takes_runs = dx_steps[step->opcode].takes == DX_TAKES_LISTS;

    if (!is_given(step) && !takes_runs)
        dx_need_c_step(e, step->opcode);
    emit_definition(e, reg,
                    is_given(step) ? "of"
                    : takes_runs   ? "on_runs"
                                   : dx_c_step_name(step->opcode).text);
    if (step->opcode == DX_OP_LAST_AXIS)
        dx_emit(e, "dims[%" PRIu32 "][ranks[%" PRIu32 "] - %" PRIu32 "]", input, input,
                step->operands[1]);
    else if (step->opcode == DX_OP_RANK)
        dx_emit(e, "(int64_t)ranks[%" PRIu32 "]", input);
    else if (step->opcode == DX_OP_NUMEL)
        dx_emit(e, "dims[%" PRIu32 "], ranks[%" PRIu32 "]", input, input);
    else if (takes_runs)
        dx_emit(e, "%" PRIu32 " /* %s */", step->opcode, dx_steps[step->opcode].name);
    for (uint32_t i = 0; takes_runs && i < 2; i++) {
        dx_emit(e, ", ");
        emit_run(e, step->operands[i % dx_steps[step->opcode].arity]);
    }
    for (uint32_t i = 0; i < dx_step_arity(step); i++) {
        dx_write(&e->writer, i > 0 ? ", " : "");
        emit_register(e, step->operands[i]);
    }
    dx_emit(e, ");\n");
}

static void emit_steps_before(dx_emitter *e, uint32_t end)
{
    for (; e->next_step < end; e->next_step++) {
        const dx_image_step *step = dx_step_of(e->image, e->next_step);
        if (e->readers[e->next_step] > 0 && !is_constant_step(step))
            emit_step(e, e->next_step, step);
    }
}

/* Ends the run if a register has no value. Once is enough. */
static void emit_need(dx_emitter *e, uint32_t reg)
{
    if (is_given(dx_step_of(e->image, reg)) || e->readers[reg] == 0)
        return;
    e->readers[reg] = 0;
    dx_emit(e, "    if (r%" PRIu32 ".error)\n        return ", reg);
    emit_call(e, "fail");
    dx_emit(e, "why, r%" PRIu32 ".error);\n", reg);
}

static void emit_value(dx_emitter *e, uint32_t reg)
{
    const dx_image_step *step = dx_step_of(e->image, reg);

    if (is_constant_step(step))
        emit_constant(e, step);
    else
        dx_emit(e, "r%" PRIu32 ".value", reg);
}

static void emit_check(dx_emitter *e, const dx_check_message *message)
{
    uint32_t condition = message->check->condition;
    dx_error error;

    emit_steps_before(e, condition + 1);
    emit_need(e, condition);
    dx_emit(e, "    if (!");
    emit_value(e, condition);
    dx_emit(e, ")\n");
    dx_describe_check(e->image, message, &error);
    emit_refusal(e, message->check->code, error.message);
}

/* Only a run can tell which of several reasons applies, so such a message has no ending. */
static void emit_checks(dx_emitter *e)
{
    const dx_image *image = e->image;
    dx_check_message *messages = DX_NEW(&e->arena, dx_check_message, image->checks.count);

    if (!messages)
        return;
    for (uint32_t i = 0; i < image->checks.count; i++)
        messages[i] = (dx_check_message){.check = &image->checks.items[i]};
    for (uint32_t i = 0; i < image->reasons.count; i++) {
        const dx_image_reason *reason = &image->reasons.items[i];
        bool follows_another = i > 0 && reason[-1].check == reason->check;
        messages[reason->check].reason = follows_another ? NULL : reason;
    }
    for (uint32_t i = image->notes.count; i-- > 0;) {
        const dx_image_note *note = &image->notes.items[i];
        const dx_image_reason *reason =
            note->topic == DX_NOTE_REASON ? &image->reasons.items[note->subject] : NULL;
        if (note->topic == DX_NOTE_CHECK)
            messages[note->subject].opening = note;
        else if (reason && messages[reason->check].reason == reason)
            messages[reason->check].ending = note;
    }
    for (uint32_t i = 0; i < image->checks.count; i++)
        emit_check(e, &messages[i]);
}

static void emit_outputs(dx_emitter *e)
{
    const dx_image *image = e->image;

    emit_steps_before(e, dx_register_count(image));
    for (uint32_t i = 0; i < image->results.count; i++)
        emit_need(e, image->results.items[i]);
    dx_emit(e, "\n");
    for (uint32_t i = 0; i < image->results.count; i++) {
        dx_emit(e, "    out[%" PRIu32 "] = ", i);
        emit_value(e, image->results.items[i]);
        dx_emit(e, ";\n");
    }
    for (uint32_t i = 0; i < image->copies.count; i++) {
        uint32_t input = image->copies.items[i], at = image->results.count + i * DX_COPY_WORDS;
        dx_emit(e,
                "    out[%" PRIu32 "] = (int64_t)ranks[%" PRIu32 "];\n"
                "    for (size_t i = 0; i < ranks[%" PRIu32 "]; i++)\n"
                "        out[%" PRIu32 " + i] = dims[%" PRIu32 "][i];\n",
                at, input, input, at + 1, input);
    }
}

static void emit_pieces(dx_emitter *e)
{
    for (uint32_t i = 0; i < e->image->pieces.count; i++) {
        const dx_image_piece *piece = &e->image->pieces.items[i];
        uint32_t at = dx_pieced_list_offset(e->image, piece->list);

        if (i == 0 || piece[-1].list != piece->list)
            dx_emit(e, "    out[%" PRIu32 "] = 0;\n", at);
        dx_emit(e, "    if (");
        if (piece->condition >= 0)
            dx_emit(e, "out[%" PRId32 "] && ", piece->condition);
        dx_emit(e, "!");
        emit_call(e, "append");
        dx_emit(e, "out + %" PRIu32 ", ", at);
        if (piece->is_run)
            emit_run(e, piece->source);
        else
            dx_emit(e, "($run_sizes){out, {%" PRIu32 ", 1, 1}}", piece->source);
        dx_emit(e, "))\n");
        emit_refusal(e, DX_ERROR_LIMIT, "an output would have more than 64 axes");
    }
}

void dx_emit_body(dx_emitter *e)
{
    e->readers = dx_count_readers(e->image, &e->arena);
    e->next_step = e->image->first_step;
    if (!e->readers)
        return;
    dx_emit(e, "\n{\n");
    emit_count_checks(e);
    emit_arguments(e);
    emit_checks(e);
    emit_outputs(e);
    emit_pieces(e);
    dx_emit(e, "    return 0;\n}\n");
}
