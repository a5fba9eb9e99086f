#include "runtime/image.h"

uint32_t *dx_count_readers(const dx_image *image, dx_arena *arena)
{
    uint32_t *uses = DX_NEW(arena, uint32_t, dx_register_count(image));

    if (!uses)
        return NULL;
    memset(uses, 0, dx_register_count(image) * sizeof *uses);
    for (uint32_t i = 0; i < image->checks.count; i++)
        uses[image->checks.items[i].condition]++;
    for (uint32_t i = 0; i < image->results.count; i++)
        uses[image->results.items[i]]++;
    for (uint32_t i = image->steps.count; i-- > 0;) {
        const dx_image_step *step = &image->steps.items[i];
        if (uses[image->first_step + i] > 0)
            for (uint32_t k = dx_step_arity(step); k-- > 0;)
                uses[step->operands[k]]++;
    }
    return uses;
}

const dx_image_note *dx_find_note(const dx_image *image, dx_note_topic topic, uint32_t subject)
{
    for (uint32_t i = 0; i < image->notes.count; i++)
        if (image->notes.items[i].topic == topic && image->notes.items[i].subject == subject)
            return &image->notes.items[i];
    return NULL;
}

uint32_t dx_count_size_names(const dx_image *image)
{
    const dx_image_note *notes = image->notes.items;
    uint32_t count = 0;

    while (count < image->notes.count && notes[count].topic == DX_NOTE_STEP &&
           notes[count].text.length > 0)
        count++;
    return count;
}
