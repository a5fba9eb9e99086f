#include "runtime/pieces.h"

#include "base/error.h"

dx_run_sizes dx_read_run(const dx_image *image, const dx_dims *inputs, uint32_t run)
{
    const dx_image_run *stored = &image->runs.items[run];

    return dx_sizes_of_run(inputs[stored->input],
                           (dx_slicing){stored->start, stored->stop, stored->step});
}

dx_status dx_run_on_runs(const dx_image *image, const dx_dims *inputs, const dx_image_step *step,
                         int64_t *result)
{
    dx_run_sizes a = dx_read_run(image, inputs, step->operands[0]), b = a;

    if (dx_steps[step->opcode].arity == 2)
        b = dx_read_run(image, inputs, step->operands[1]);
    return dx_compute_on_runs(step->opcode, &a, &b, result);
}

dx_status dx_assemble_lists(const dx_image *image, const dx_dims *inputs, int64_t *work,
                            dx_error *error)
{
    const dx_image_piece *piece = image->pieces.items, *end = piece + image->pieces.count;

    for (uint32_t index = 0; piece < end; index++) {
        int64_t *list = work + dx_pieced_list_offset(image, index), length = 0;

        for (; piece < end && piece->list == index; piece++) {
            /* A partial run may not know which pieces count, and so not the rank. */
            int64_t counts = piece->condition >= 0 ? work[piece->condition] : 1;
            if (counts == DX_DYNAMIC)
                length = DX_DYNAMIC;
            if (!counts || length == DX_DYNAMIC)
                continue;
            dx_run_sizes sizes = piece->is_run ? dx_read_run(image, inputs, piece->source)
                                               : (dx_run_sizes){work, {piece->source, 1, 1}};
            if (length + sizes.indices.count > DX_MAX_RANK)
                return dx_set_error(error, DX_ERROR_LIMIT,
                                    "an output would have more than %d axes (DX_MAX_RANK)",
                                    DX_MAX_RANK);
            for (int64_t i = 0; i < sizes.indices.count; i++)
                list[++length] = dx_size_in_run(&sizes, i);
        }
        list[0] = length;
    }
    return DX_OK;
}
