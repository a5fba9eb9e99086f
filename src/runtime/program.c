/* Making a program, and what it tells about itself. */
#include "runtime/program.h"

#include "runtime/data_search.h"

static size_t padded_table_size(const dx_image *image, size_t table)
{
    return (image->tables[table].count * dx_record_size(table) + 3) & ~(size_t)3;
}

/* Copies bytes to the free part of a program's block, and returns where they are. */
static void *append_to_block(char **next, const void *bytes, size_t size, size_t padded_size)
{
    char *start = *next;

    if (size > 0)
        memcpy(start, bytes, size);
    *next += padded_size;
    return start;
}

static size_t partial_run_words(const dx_image *image)
{
    size_t tried = dx_has_data_parameters(image) ? image->parameters.count : 0;
    size_t searched = dx_search_words(image);

    return tried > searched ? tried : searched;
}

static void fill_program(dx_program *program, const dx_image *image, const dx_translation *code,
                         dx_data_needs data_needs)
{
    size_t all = code->instructions.count * sizeof(dx_instruction);
    size_t checking = code->checking_count * sizeof(dx_instruction);
    size_t sources = image->results.count * sizeof(uint32_t);
    size_t needs = data_needs.count * sizeof(dx_data_need);
    char *next = (char *)program->instructions;

    append_to_block(&next, code->instructions.items, all, all);
    dx_program *acceptor = append_to_block(&next, NULL, 0, sizeof *acceptor);
    append_to_block(&next, code->instructions.items, checking, checking + sizeof(dx_instruction));
    acceptor->instructions[code->checking_count] = (dx_instruction){.handler = DX_DO_DONE};

    program->input_count = image->inputs.count;
    program->parameter_count = image->parameters.count;
    program->work_count = dx_careful_words(image) + partial_run_words(image);
    program->image = *image;
    program->sources = append_to_block(&next, code->sources, sources, sources);
    program->data_needs = data_needs;
    program->data_needs.items = append_to_block(&next, data_needs.items, needs, needs);
    for (size_t i = 0; i < DX_TABLE_COUNT; i++)
        program->image.tables[i].items = append_to_block(&next, image->tables[i].items,
                                                         image->tables[i].count * dx_record_size(i),
                                                         padded_table_size(image, i));
    program->names =
        dx_index_names(image, append_to_block(&next, NULL, 0, dx_name_index_size(image)));
    program->acceptor = NULL;
    *acceptor = *program;
    program->acceptor = acceptor;
}

dx_program *dx_make_program(const dx_image *image, dx_arena *arena)
{
    dx_memory memory = dx_memory_on(&arena->memory->allocator, arena->memory->error);
    dx_translation code;
    dx_data_needs data_needs;

    if (!dx_translate(image, arena, &code) || !dx_find_data_needs(image, arena, &data_needs))
        return NULL;
    /* An image is at most DX_MAX_TEXT bytes, so this fits in 32 bits. */
    size_t size = 2 * sizeof(dx_program) + image->results.count * sizeof(uint32_t) +
                  data_needs.count * sizeof(dx_data_need) + dx_name_index_size(image) +
                  (code.instructions.count + code.checking_count + 1) * sizeof(dx_instruction);
    for (size_t i = 0; i < DX_TABLE_COUNT; i++)
        size += padded_table_size(image, i);

    dx_program *program = dx_reallocate(&memory, NULL, 0, size);
    if (!program)
        return NULL;
    program->allocator = memory.allocator;
    program->size = size;
    fill_program(program, image, &code, data_needs);
    return program;
}

void dx_program_free(dx_program *program)
{
    if (program)
        program->allocator.reallocate(program->allocator.state, program, program->size, 0);
}

size_t dx_input_count(const dx_program *program)
{
    return program ? program->input_count : 0;
}

size_t dx_parameter_count(const dx_program *program)
{
    return program ? program->parameter_count : 0;
}

size_t dx_output_count(const dx_program *program)
{
    return program ? program->image.outputs.count : 0;
}

size_t dx_work_count(const dx_program *program)
{
    return program ? program->work_count : 0;
}

dx_port dx_input_port(const dx_program *program, size_t index)
{
    if (index >= dx_input_count(program))
        return (dx_port){.name = {"", 0}};
    const dx_image_input *input = &program->image.inputs.items[index];
    return (dx_port){
        .name = dx_image_name(&program->image, input->name),
        .type = DX_TYPE_LIST,
        .rank = input->rule == DX_INPUT_EXACT_RANK ? (int32_t)input->rank : DX_DYNAMIC,
        .is_read = input->rule != DX_INPUT_IGNORED,
    };
}

dx_port dx_parameter_port(const dx_program *program, size_t index)
{
    if (index >= dx_parameter_count(program))
        return (dx_port){.name = {"", 0}};
    const dx_image_parameter *parameter = &program->image.parameters.items[index];
    return (dx_port){
        .name = dx_image_name(&program->image, parameter->name),
        .type = DX_TYPE_INTEGER,
        .is_read = parameter->is_read,
        .is_signed = parameter->flags & DX_PARAMETER_SIGNED,
        .is_data = parameter->flags & DX_PARAMETER_DATA,
    };
}

dx_port dx_output_port(const dx_program *program, size_t index)
{
    if (index >= dx_output_count(program))
        return (dx_port){.name = {"", 0}};
    const dx_image_output *output = &program->image.outputs.items[index];
    return (dx_port){
        .name = dx_image_name(&program->image, output->name),
        .type = (dx_type)output->type,
        .rank = output->rank,
        .offset = output->offset,
    };
}

static bool find_port(const dx_program *program, dx_name_kind kind, dx_text name, size_t *index)
{
    uint32_t found =
        program ? dx_look_up_name(&program->image, &program->names, kind, name) : DX_NO_INDEX;

    if (found != DX_NO_INDEX)
        *index = found;
    return found != DX_NO_INDEX;
}

bool dx_find_input(const dx_program *program, dx_text name, size_t *index)
{
    return find_port(program, DX_NAME_OF_INPUT, name, index);
}

bool dx_find_parameter(const dx_program *program, dx_text name, size_t *index)
{
    return find_port(program, DX_NAME_OF_PARAMETER, name, index);
}

bool dx_find_output(const dx_program *program, dx_text name, size_t *index)
{
    return find_port(program, DX_NAME_OF_OUTPUT, name, index);
}

int64_t dx_output_value(const dx_program *program, const int64_t *work, size_t index)
{
    const dx_image_output *outputs = program->image.outputs.items;

    if (DX_UNLIKELY(index >= program->image.outputs.count || outputs[index].type == DX_TYPE_LIST))
        return 0;
    return work[outputs[index].offset];
}

dx_dims dx_output_dims(const dx_program *program, const int64_t *work, size_t index)
{
    if (DX_UNLIKELY(index >= program->image.outputs.count))
        return (dx_dims){NULL, 0};
    const dx_image_output *output = &program->image.outputs.items[index];
    const int64_t *words = work + output->offset;
    if (DX_UNLIKELY(output->rank == DX_DYNAMIC))
        return words[0] == DX_DYNAMIC ? (dx_dims){NULL, 0} : (dx_dims){words + 1, (size_t)words[0]};
    return (dx_dims){words, (size_t)output->rank};
}
