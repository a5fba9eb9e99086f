#include "picture.h"

#include <inttypes.h>
#include <stdlib.h>

/* In pixels. */
enum { WIDTH = 1200, HEIGHT = 760, LEFT = 76, TOP = 92, PLOT_WIDTH = 1100, PLOT_HEIGHT = 520 };
enum { BOTTOM = TOP + PLOT_HEIGHT, STRIP_HEIGHT = 80, STRIP_BOTTOM = BOTTOM + 20 + STRIP_HEIGHT };
enum { LETTER_WIDTH = 6, LINE_HEIGHT = 12 };
enum { MOST_TICKS = 10, FEWEST_LETTERS = 20 };

static const char style[] = "<style>\n"
                            "text { font: 12px sans-serif; fill: #333 }\n"
                            ".heading { font-size: 16px; font-weight: bold }\n"
                            ".name { font: 10px monospace; fill: #111; pointer-events: none }\n"
                            ".buffer { fill: #a9c8e8; stroke: #fff; stroke-width: 0.5 }\n"
                            ".peak { fill: #f5b971 }\n"
                            ".buffer:hover { stroke: #111; stroke-width: 1 }\n"
                            ".grid { stroke: #e2e2e2 }\n"
                            ".live { fill: #5b7fa3 }\n"
                            "</style>\n";

typedef struct picture {
    buffer *svg;
    const model_plan *plan;
    const snapshot *taken;
    double step_width, byte_height;
} picture;

static double x_of(const picture *drawn, size_t step)
{
    return LEFT + (double)step * drawn->step_width;
}

static double y_of(const picture *drawn, int64_t offset)
{
    return BOTTOM - (double)offset * drawn->byte_height;
}

/* Our names are UTF-8 with no control characters. XML also forbids U+FFFE and U+FFFF. */
static void append_escaped(buffer *svg, dx_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        const unsigned char *at = (const unsigned char *)text.data + i;

        if (text.length - i >= 3 && at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE) {
            append_format(svg, "\\xEF\\xBF\\x%02X", at[2]);
            i += 2;
        } else if (*at == '<' || *at == '>' || *at == '&') {
            append_format(svg, "&#%d;", *at);
        } else {
            append_text(svg, (dx_text){text.data + i, 1});
        }
    }
}

/* The end of a name tells most, so a long one loses its start. */
static void append_end_of(buffer *svg, dx_text name, size_t letters)
{
    size_t start = name.length > letters ? name.length - letters + 1 : 0;

    while (start > 0 && start < name.length && ((unsigned char)name.data[start] & 0xC0) == 0x80)
        start++;
    append(svg, start > 0 ? "&#8230;" : "");
    append_escaped(svg, (dx_text){name.data + start, name.length - start});
}

/* Those that the options fix, and then those that were chosen for the picture. */
static void append_every_size(buffer *text, const open_sizes *sizes)
{
    dx_context *cx = sizes->plan->cx;
    dx_scope *scope = sizes->plan->scope;

    for (size_t i = 0; i < dx_variable_count(scope); i++) {
        dx_expr size = dx_get_variable(scope, i);
        dx_text name;
        int64_t value;

        if (!dx_get_name(cx, size, &name) || memchr(name.data, '@', name.length) ||
            !dx_get_constant(cx, dx_lower(scope, size), &value))
            continue;
        append(text, text->length == 0 ? ", at " : ", ");
        append_expression(text, cx, size);
        append_format(text, " = %" PRId64, value);
    }
    append_sizes(text, sizes, NULL, text->length == 0 ? ", at " : ", ");
}

static void draw_heading(const picture *drawn, const open_sizes *sizes)
{
    const snapshot *taken = drawn->taken;
    buffer *svg = drawn->svg, chosen = {0};

    append_format(svg, "<text class='heading' x='%d' y='28'>An arena of ", LEFT);
    append_rounded_bytes(svg, taken->arena);
    append_every_size(&chosen, sizes);
    append_escaped(svg, text_of(&chosen));
    append(svg, "</text>\n");
    free(chosen.data);
    if (drawn->plan->count > 0) {
        append_format(svg, "<text x='%d' y='50'>The orange tensors make the peak, ", LEFT);
        append_rounded_bytes(svg, taken->live[taken->peak_step]);
        append_format(svg, " at step %zu: ", taken->peak_step);
        append_escaped(svg, drawn->plan->step_names[taken->peak_step]);
        append(svg, "</text>\n");
    }
    if (leaves_tensors_out(drawn->plan))
        append_format(
            svg, "<text x='%d' y='68'>Some tensors have no place here: see the report.</text>\n",
            LEFT);
}

static void draw_axes(const picture *drawn)
{
    buffer *svg = drawn->svg;
    int64_t bytes = 1;
    size_t steps = 1;

    while (drawn->taken->arena / bytes >= MOST_TICKS)
        bytes *= 2;
    for (int64_t tick = 0; tick <= drawn->taken->arena / bytes; tick++) {
        double y = y_of(drawn, tick * bytes);

        append_format(svg, "<path class='grid' d='M%d %.2fh%d'/>", LEFT, y, PLOT_WIDTH);
        append_format(svg, "<text x='%d' y='%.2f' text-anchor='end'>", LEFT - 6, y + 4);
        append_rounded_bytes(svg, tick * bytes);
        append(svg, "</text>\n");
    }
    /* 1, 2, 5, 10, 20, ... */
    for (int i = 0; drawn->plan->step_count / steps > MOST_TICKS; i++)
        steps = i % 3 == 1 ? steps / 2 * 5 : steps * 2;
    for (size_t step = 0; step < drawn->plan->step_count; step += steps)
        append_format(svg, "<text x='%.2f' y='%d' text-anchor='middle'>%zu</text>\n",
                      x_of(drawn, step) + drawn->step_width / 2, STRIP_BOTTOM + 18, step);
    append_format(svg, "<text x='%d' y='%d' text-anchor='middle'>step</text>\n",
                  LEFT + PLOT_WIDTH / 2, STRIP_BOTTOM + 38);
}

/* A name runs along the longer side of its box, if it fits there. */
static void draw_name(buffer *svg, dx_text name, double x, double y, double width, double height)
{
    bool is_upright = height > width;
    size_t letters = (size_t)((is_upright ? height : width) / LETTER_WIDTH);

    if ((is_upright ? width : height) < LINE_HEIGHT || letters < 2 ||
        (letters <= name.length && letters <= FEWEST_LETTERS))
        return;
    append_format(
        svg, "<text class='name' transform='translate(%.2f %.2f)%s' y='3' text-anchor='middle'>",
        x + width / 2, y + height / 2, is_upright ? " rotate(-90)" : "");
    append_end_of(svg, name, letters - 1);
    append(svg, "</text>\n");
}

static void draw_buffer(const picture *drawn, size_t index)
{
    const dx_buffer *one = &drawn->plan->buffers[index];
    int64_t bytes = drawn->taken->bytes[index], offset = drawn->taken->offsets[index];
    size_t last = one->last < drawn->plan->step_count ? one->last : drawn->plan->step_count - 1;
    double x = x_of(drawn, one->first), width = x_of(drawn, last + 1) - x;
    double y = y_of(drawn, offset + bytes), height = y_of(drawn, offset) - y;
    buffer *svg = drawn->svg;

    append_format(svg,
                  "<rect class='buffer%s' x='%.2f' y='%.2f' width='%.2f' height='%.2f'><title>",
                  is_live_at(one, drawn->taken->peak_step) ? " peak" : "", x, y, width, height);
    append_escaped(svg, drawn->plan->names[index]);
    append_format(svg, "\n%" PRId64 " bytes at %" PRId64 ", steps %" PRIu32 " to %zu\n", bytes,
                  offset, one->first, last);
    append_escaped(svg, drawn->plan->step_names[one->first]);
    append(svg, "</title></rect>\n");
    draw_name(svg, drawn->plan->names[index], x, y, width, height);
}

/* A strip below the arena, on a smaller scale. */
static void draw_live_bytes(const picture *drawn)
{
    double byte_height = drawn->byte_height * STRIP_HEIGHT / PLOT_HEIGHT;
    buffer *svg = drawn->svg;

    append_format(svg, "<text x='%d' y='%d' text-anchor='end'>live bytes</text>\n", LEFT - 6,
                  STRIP_BOTTOM - STRIP_HEIGHT / 2);
    append_format(svg, "<path class='live' d='M%d %d", LEFT, STRIP_BOTTOM);
    for (size_t step = 0; step < drawn->plan->step_count; step++)
        append_format(svg, "V%.2fH%.2f",
                      STRIP_BOTTOM - (double)drawn->taken->live[step] * byte_height,
                      x_of(drawn, step + 1));
    append_format(svg, "V%dZ'/>\n", STRIP_BOTTOM);
}

void append_picture(buffer *svg, const open_sizes *sizes, const snapshot *taken)
{
    const model_plan *plan = sizes->plan;
    picture drawn = {svg, plan, taken,
                     PLOT_WIDTH / (double)(plan->step_count > 0 ? plan->step_count : 1),
                     PLOT_HEIGHT / (double)(taken->arena > 0 ? taken->arena : 1)};

    append_format(svg, "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d'>\n%s", WIDTH,
                  HEIGHT, style);
    append_format(svg, "<rect width='%d' height='%d' fill='#fff'/>\n", WIDTH, HEIGHT);
    draw_heading(&drawn, sizes);
    draw_axes(&drawn);
    for (size_t i = 0; i < plan->count; i++)
        if (taken->bytes[i] > 0)
            draw_buffer(&drawn, i);
    draw_live_bytes(&drawn);
    append(svg, "</svg>\n");
}
