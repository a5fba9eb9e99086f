#include "runtime/image.h"

#include "base/utf8.h"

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

dx_text_piece dx_next_piece(const dx_image *image, dx_text *text)
{
    const char *start = text->data, *end = start + text->length, *c = start + 1;
    dx_text_piece piece = {DX_PIECE_TEXT, 0, {start, 1}};

    if (*start != '{') {
        while (c < end && *c != '{')
            c++;
        piece.text.length = (size_t)(c - start);
    } else if (c < end && *c == '{') {
        c++;
    } else {
        bool is_input = c < end && *c == 'i';
        uint64_t number = 0;
        for (c += is_input; c < end && dx_is_digit(*c) && number < UINT32_MAX; c++)
            number = 10 * number + (uint64_t)(*c - '0');
        bool is_known = is_input ? number < image->inputs.count &&
                                       image->inputs.items[number].rule != DX_INPUT_IGNORED
                                 : number < dx_register_count(image);
        if (is_known && c < end && *c++ == '}')
            piece = (dx_text_piece){
                is_input ? DX_PIECE_INPUT : DX_PIECE_REGISTER, (uint32_t)number, {"?", 1}};
        else
            c = start + 1;
    }
    *text = (dx_text){c, (size_t)(end - c)};
    return piece;
}
