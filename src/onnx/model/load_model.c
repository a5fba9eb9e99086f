/* From bytes to a model, and what is wrong with bytes that are none. */
#include <inttypes.h>

#include "onnx/model/onnx_model.h"

/* Protobuf's wire types. */
enum { VARINT = 0, FIXED_64 = 1, LENGTH_PREFIXED = 2, FIXED_32 = 5 };

static void *allocate_for_decoder(void *arena, size_t size)
{
    return dxo_allocate(arena, size);
}

static void leave_in_arena(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

/* No field has the number 0. The decoder lets it through if its key is padded, and the encoder
 * would then write a file that nothing reads. The schema has no cycle, which bounds the depth. */
static bool has_field_zero(const ProtobufCMessage *message)
{
    const char *base = (const char *)message;

    for (unsigned i = 0; i < message->n_unknown_fields; i++)
        if (message->unknown_fields[i].tag == 0)
            return true;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];

        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        const void *member = base + field->offset, *quantifier = base + field->quantifier_offset;
        bool is_repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
        size_t count = is_repeated ? *(const size_t *)quantifier : 1;
        ProtobufCMessage *const *parts =
            is_repeated ? *(ProtobufCMessage * *const *)member : member;

        for (size_t j = 0; j < count; j++)
            if (parts[j] && has_field_zero(parts[j]))
                return true;
    }
    return false;
}

void *dxo_decode(dxo_arena *arena, const ProtobufCMessageDescriptor *kind, dx_text bytes)
{
    ProtobufCAllocator allocator = {allocate_for_decoder, leave_in_arena, arena};
    ProtobufCMessage *message =
        protobuf_c_message_unpack(kind, &allocator, bytes.length, (const uint8_t *)bytes.data);

    return message && !has_field_zero(message) ? message : NULL;
}

static bool starts_with(dx_text bytes, const char *prefix)
{
    return bytes.length >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static bool is_lfs_pointer(dx_text bytes)
{
    return starts_with(bytes, "version https://git-lfs");
}

/* A model starts with its first field, ir_version. */
static bool starts_as_model(dx_text bytes)
{
    return starts_with(bytes, "\x08");
}

bool dx_is_onnx(const void *bytes, size_t size)
{
    dx_text text = {bytes, bytes ? size : 0};

    return starts_as_model(text) || is_lfs_pointer(text);
}

/* Moves `at` past a varint, or past the end if that comes first. */
static uint64_t take_varint(dx_text bytes, uint64_t *at)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64 && (*at)++ < bytes.length; shift += 7) {
        unsigned char byte = (unsigned char)bytes.data[*at - 1];

        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* Where the outermost fields say that the file ends; 0 if they make no sense. */
static uint64_t promised_size(dx_text bytes)
{
    uint64_t at = 0;

    while (at < bytes.length) {
        uint64_t wire_type = take_varint(bytes, &at) & 7, length = 0;

        if (wire_type == VARINT)
            take_varint(bytes, &at);
        else if (wire_type == LENGTH_PREFIXED)
            length = take_varint(bytes, &at);
        else if (wire_type == FIXED_64 || wire_type == FIXED_32)
            length = wire_type == FIXED_64 ? 8 : 4;
        else
            return 0;
        if (length > DX_ONNX_MAX_BYTES)
            return 0;
        at += length;
    }
    return at;
}

static _Noreturn void explain_undecodable(dxo_trap *trap, dx_text bytes)
{
    if (!starts_as_model(bytes))
        dxo_fail(trap, DX_ERROR_FORMAT, "this is not an ONNX model: it does not start as one does");
    if (promised_size(bytes) > bytes.length)
        dxo_fail(trap, DX_ERROR_FORMAT,
                 "the model is cut short: it has %zu bytes, and should have at least %" PRIu64,
                 bytes.length, promised_size(bytes));
    dxo_fail(trap, DX_ERROR_FORMAT, "the model is damaged: its bytes do not decode as protobuf");
}

typedef struct loading {
    dx_onnx_model *model;
    dx_text bytes;
} loading;

static void load(void *argument)
{
    const loading *job = argument;
    dx_onnx_model *model = job->model;

    if (job->bytes.length == 0)
        dxo_fail(&model->trap, DX_ERROR_FORMAT, "the model is empty");
    if (job->bytes.length > DX_ONNX_MAX_BYTES)
        dxo_fail(&model->trap, DX_ERROR_LIMIT,
                 "the model is longer than the limit of %d bytes (DX_ONNX_MAX_BYTES)",
                 DX_ONNX_MAX_BYTES);
    if (is_lfs_pointer(job->bytes))
        dxo_fail(&model->trap, DX_ERROR_FORMAT,
                 "this is a Git LFS pointer, not the model; fetch that with `git lfs pull`");
    model->wire = dxo_decode(&model->arena, &dxo__wire__model__descriptor, job->bytes);
    if (!model->wire)
        explain_undecodable(&model->trap, job->bytes);
    if (!model->wire->graph || model->wire->n_opsets == 0)
        dxo_fail(&model->trap, DX_ERROR_FORMAT,
                 "the model has no %s: it is cut short, or is no ONNX model",
                 model->wire->graph ? "opset_import" : "graph");
    dxo_link_model(model);
}

dx_onnx_model *dx_onnx_load(const void *bytes, size_t size, const dx_allocator *allocator,
                            dx_error *error)
{
    dx_allocator memory = dxo_allocator_or_default(allocator);
    dx_onnx_model *model = memory.reallocate(memory.state, NULL, 0, sizeof *model);

    if (!model) {
        dxo_set_error(error, DX_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    dxo_arena empty = {.allocator = memory, .trap = &model->trap};
    *model = (dx_onnx_model){.arena = empty, .results = empty};
    if (dxo_attempt(&model->trap, load, &(loading){model, {bytes, bytes ? size : 0}}))
        return model;
    dxo_hand_over(&model->trap, error);
    dx_onnx_free(model);
    return NULL;
}

void dx_onnx_free(dx_onnx_model *model)
{
    if (!model)
        return;
    dx_allocator memory = model->arena.allocator;

    dxo_free_arena(&model->arena);
    dxo_free_arena(&model->results);
    memory.reallocate(memory.state, model, sizeof *model, 0);
}
