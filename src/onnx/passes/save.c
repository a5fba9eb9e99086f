/* Writing a model again, with what was inferred. The loaded model stays as it is. */
#include "onnx/passes/model.h"
#include "onnx/wire/protobuf.h"

enum { LARGEST_PART = 4 << 20 };

typedef struct saving {
    dx_onnx_model *model;
    dx_onnx_sink *sink;
    void *state;
    size_t most; /* a longer model is only measured */
    dxo_arena arena;
    dxo_encoder encoder;
} saving;

/* So that a mapped weight passes through memory a part at a time. */
static bool send_in_parts(void *argument, const void *bytes, size_t size)
{
    const saving *job = argument;

    for (dx_text part = {bytes, 0}; size > 0; size -= part.length) {
        part = (dx_text){part.data + part.length, size < LARGEST_PART ? size : LARGEST_PART};
        if (!job->sink(job->state, part.data, part.length))
            return false;
        if (job->encoder.size > LARGEST_PART)
            dxo_page_out(&job->model->file, part);
    }
    return true;
}

static void encode_and_send(void *argument)
{
    saving *job = argument;
    dxo_encoder *encoder = &job->encoder;

    dxo_drop_assumptions(job->model);
    dxo_write_model(&job->model->graphs, dxo_annotate(job->model, &job->arena), encoder);
    if (encoder->has_failed)
        dxo_fail_for_memory(&job->arena);
    if (encoder->size > DX_ONNX_MAX_BYTES)
        dxo_fail(job->arena.trap, DX_ERROR_LIMIT,
                 "the model would be longer than the limit of %d bytes (DX_ONNX_MAX_BYTES)",
                 DX_ONNX_MAX_BYTES);
    if (job->sink && encoder->size <= job->most && !dxo_send_pieces(encoder, send_in_parts, job))
        dxo_fail(job->arena.trap, DX_ERROR_ARGUMENT, "the host's sink did not take the model");
}

static size_t save(saving job, dx_error *error)
{
    if (!job.model || !job.model->scope) {
        dx_set_error(error, DX_ERROR_ARGUMENT,
                     "dx_onnx_save needs a model that dx_onnx_infer has read");
        return 0;
    }
    job.arena = (dxo_arena){dx_arena_on(&job.model->memory), &job.model->trap};
    job.encoder.arena = &job.arena.base;

    dx_status status = dxo_serve(job.model, encode_and_send, &job, error);
    dx_arena_free(&job.arena.base);
    return status == DX_OK ? (size_t)job.encoder.size : 0;
}

static bool append_to_buffer(void *end, const void *bytes, size_t size)
{
    *(char **)end = (char *)memcpy(*(char **)end, bytes, size) + size;
    return true;
}

size_t dx_onnx_save(dx_onnx_model *model, void *buffer, size_t capacity, dx_error *error)
{
    char *end = buffer;

    return save((saving){model, append_to_buffer, (void *)&end, .most = buffer ? capacity : 0},
                error);
}

size_t dx_onnx_stream(dx_onnx_model *model, dx_onnx_sink *sink, void *state, dx_error *error)
{
    return save((saving){model, sink, state, .most = SIZE_MAX}, error);
}
