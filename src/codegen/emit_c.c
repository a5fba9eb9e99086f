/* A program as a C file: its introduction, its outputs' offsets, and its function. */
#include <dimexpr/compile.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "codegen/emitter.h"
#include "runtime/program.h"

enum { LONGEST_C_NAME = 128 };

static const char c_convention[] =
    "/*\n"
    " * @: a shape program compiled by dimexpr. It keeps no state and allocates nothing.\n"
    " *\n"
    " * Input i has the ranks[i] sizes at dims[i]. `out` has room for `out_count` words,\n"
    " * at least @_words, and overlaps no other array. Each output starts at its\n"
    " * @_at_ constant; equal outputs share their words.\n"
    " *\n"
    " * Returns 0, or a dx_status: 1 a traced decision does not hold, 5 a count is wrong,\n"
    " * 7 overflow, 8 division by zero, 9 not whole or out of domain, 10 a wrong rank,\n"
    " * 12 a wrong size, 14 a requirement does not hold, or another of a shape function.\n"
    " * `*why` then gets a static text, unless `why` is NULL.\n";

static const char c_prototype[] =
    "int @(\n"
    "    const int64_t *const *dims, const size_t *ranks, size_t input_count,\n"
    "    const int64_t *parameters, size_t parameter_count,\n"
    "    int64_t *out, size_t out_count, const char **why)";

/* A space and a port's name in quotes, if it has one. */
static void emit_name(dx_emitter *e, dx_image_string name)
{
    dx_text text = dx_image_name(e->image, name);

    if (text.length == 0)
        return;
    dx_emit(e, " ");
    dx_write_c_string(&e->writer, (dx_text){text.data, (size_t)dx_shown_length(text)});
}

static void emit_introduction(dx_emitter *e)
{
    static const char rules[][16] = {"is not read", "least rank", "rank"};
    const dx_image *image = e->image;

    dx_emit_code(e, c_convention);
    if (image->inputs.count + image->parameters.count > 0)
        dx_emit(e, " *\n");
    for (uint32_t i = 0; i < image->inputs.count; i++) {
        const dx_image_input *input = &image->inputs.items[i];
        dx_emit(e, " * input %" PRIu32, i);
        emit_name(e, input->name);
        dx_emit(e, ": %s", rules[input->rule]);
        if (input->rule != DX_INPUT_IGNORED)
            dx_emit(e, " %" PRIu32, input->rank);
        dx_emit(e, "\n");
    }
    for (uint32_t i = 0; i < image->parameters.count; i++) {
        dx_emit(e, " * parameter %" PRIu32, i);
        emit_name(e, image->parameters.items[i].name);
        dx_emit(e, ": %s\n", dx_parameter_is(image, i, DX_PARAMETER_SIGNED) ? "signed" : "a size");
    }
    dx_emit(e, " */\n#include <stddef.h>\n#include <stdint.h>\n\n");
}

/* Whether an output's name can end an identifier. A file made by other means may repeat a name. */
static bool claim_c_name(dx_emitter *e, dx_map *owners, uint32_t output)
{
    const dx_image_output *outputs = e->image->outputs.items;
    dx_text name = dx_image_name(e->image, outputs[output].name);
    uint64_t hash = 0;

    if (name.length > LONGEST_C_NAME || !dx_is_c_identifier(name))
        return false;
    for (size_t i = 0; i < name.length; i++)
        hash = dx_mix(hash, (unsigned char)name.data[i]);
    for (uint32_t key = (uint32_t)hash | 1;; key += 2) {
        uint32_t owner = dx_map_get_index(owners, key);
        if (owner == DX_NO_INDEX)
            return dx_map_set_index(&e->arena, owners, key, output);
        if (dx_is_same_text(name, dx_image_name(e->image, outputs[owner].name)))
            return false;
    }
}

static void emit_offsets(dx_emitter *e)
{
    dx_map owners = {0};

    dx_emit(e, "enum {\n");
    for (uint32_t i = 0; i < e->image->outputs.count; i++) {
        const dx_image_output *output = &e->image->outputs.items[i];
        bool is_named = claim_c_name(e, &owners, i);
        if (is_named)
            dx_emit(e, "    @_at_%s", dx_image_name(e->image, output->name).data);
        else
            dx_emit(e, "    @_at_%" PRIu32, i);
        dx_emit(e, " = %" PRIu32 ", /*", output->offset);
        if (!is_named)
            emit_name(e, output->name);
        if (output->type != DX_TYPE_LIST)
            dx_emit(e, " %s */\n", output->type == DX_TYPE_INTEGER ? "an integer" : "0 or 1");
        else if (output->rank == DX_DYNAMIC)
            dx_emit(e, " a rank, then that many sizes */\n");
        else
            dx_emit(e, " a list of %" PRId32 " */\n", output->rank);
    }
    dx_emit(e, "    @_words = %" PRIu32 "\n};\n\n", dx_output_words(e->image));
}

static dx_status check_c_arguments(const dx_program *program, dx_text name, dx_error *error)
{
    if (!program)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "the program to write as C is NULL");
    if (name.length > LONGEST_C_NAME || !dx_is_c_identifier(name))
        return dx_set_error(
            error, DX_ERROR_NAME,
            "a C function's name is up to %d ASCII letters, digits and underscores, "
            "and does not start with a digit",
            LONGEST_C_NAME);
    if (dx_is_taken_in_c(name))
        return dx_set_error(error, DX_ERROR_NAME,
                            "`%.*s` cannot be a function's name: C or its library reserves it",
                            DX_SHOW(name));
    return DX_OK;
}

size_t dx_emit_c(const dx_program *program, dx_text function_name, char *buffer, size_t capacity,
                 dx_error *error)
{
    dx_writer writer = dx_writer_on(buffer, capacity);
    dx_error failure = {.code = DX_OK};

    if (check_c_arguments(program, function_name, error) != DX_OK)
        return 0;
    dx_memory memory = dx_memory_on(&program->allocator, &failure);
    dx_emitter e = {
        .image = &program->image, .function = function_name, .arena = dx_arena_on(&memory)};

    /* A first pass writes nowhere, and finds the helpers that must come before the function. */
    dx_emit_body(&e);
    e.writer = writer;
    emit_introduction(&e);
    emit_offsets(&e);
    dx_emit_code(&e, c_prototype);
    dx_emit(&e, ";\n\n");
    dx_emit_helpers(&e);
    dx_emit_code(&e, c_prototype);
    dx_emit_body(&e);
    dx_arena_free(&e.arena);

    if (e.writer.length > DX_MAX_PRINTED)
        dx_set_error(&failure, DX_ERROR_LIMIT,
                     "the C would be longer than %d bytes (DX_MAX_PRINTED)", DX_MAX_PRINTED);
    if (failure.code == DX_OK)
        return e.writer.length;
    if (error)
        *error = failure;
    return dx_writer_on(buffer, capacity).length;
}
