#include "input_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "io.h"

enum { MOST_LISTED_INPUTS = 12 };

static bool is_text(dx_text text, const char *string)
{
    return text.length == strlen(string) && memcmp(text.data, string, text.length) == 0;
}

/* " (a, b)": the inputs' names, if they have any. */
static const char *list_inputs(buffer *list, input_list inputs)
{
    for (size_t i = 0; i < inputs.count && i <= MOST_LISTED_INPUTS; i++) {
        dx_text name = i < MOST_LISTED_INPUTS ? inputs.name_at(inputs.owner, i) : dx_string("...");

        if (name.length > 0) {
            append(list, list->length == 0 ? " (" : ", ");
            append_text(list, name);
        }
    }
    append(list, list->length > 0 ? ")" : "");
    return list->data;
}

/* The input of that name, or else the one that the language calls so, as `in2`. */
static size_t find_input(input_list inputs, const char *name)
{
    char place[sizeof "in18446744073709551615"];

    for (size_t i = 0; i < inputs.count; i++)
        if (is_text(inputs.name_at(inputs.owner, i), name))
            return i;
    for (size_t i = 0; i < inputs.count; i++)
        if (snprintf(place, sizeof place, "in%zu", i) > 0 && strcmp(place, name) == 0)
            return i;
    return inputs.count;
}

static bool refuse_input(const options *given, input_list inputs, const clause *shape)
{
    const char *plural = inputs.count == 1 ? "" : "s";
    buffer names = {0};

    if (shape->name.length > 0)
        complain("--in names '%s', which is not among the program's %zu input%s%s",
                 shape->name.data, inputs.count, plural, list_inputs(&names, inputs));
    else
        complain("the program takes %zu input%s%s, but --in gives %zu", inputs.count, plural,
                 list_inputs(&names, inputs), given->unnamed_input_count);
    free(names.data);
    return false;
}

const clause **match_inputs(const options *given, input_list inputs)
{
    const clause **shapes = (const clause **)allocate(inputs.count, sizeof(const clause *));
    bool is_sound = true;

    for (size_t i = 0; i < given->clause_count && is_sound; i++) {
        const clause *shape = &given->clauses[i];

        if (shape->kind != OPTION_IN)
            continue;
        size_t index =
            shape->name.length > 0 ? find_input(inputs, shape->name.data) : shape->position;
        if (index >= inputs.count)
            is_sound = refuse_input(given, inputs, shape);
        else if (shapes[index])
            is_sound = complain("--in '%s' and --in '%s' are for the same input",
                                shapes[index]->text, shape->text);
        else
            shapes[index] = shape;
    }
    if (is_sound)
        return shapes;
    free((void *)shapes);
    return NULL;
}
