#include "syntax/parameters.h"

#include "syntax/suggestion.h"

enum { MOST_PARAMETERS = 8 };

typedef struct signature {
    struct {
        dx_text names;        /* with `|` between them */
        const char *fallback; /* the text of the default, or NULL */
    } parameters[MOST_PARAMETERS];
    uint32_t count, positional_count;
    bool takes_more, takes_more_keywords;
} signature;

static signature read_signature(const dx_function *function)
{
    signature read = {0};

    for (const char *text = function->parameters; *text; text += strspn(text, ", ")) {
        size_t length = strcspn(text, "=,");

        if (text[0] == '*') {
            read.takes_more_keywords |= text[1] == '*';
            read.takes_more |= text[1] != '*';
        } else {
            read.parameters[read.count].names = (dx_text){text, length};
            read.parameters[read.count++].fallback = text[length] == '=' ? text + length + 1 : NULL;
            read.positional_count += !read.takes_more;
        }
        text += strcspn(text, ",");
    }
    return read;
}

/* Takes the first of the names. */
static dx_text take_name(dx_text *names)
{
    const char *bar = memchr(names->data, '|', names->length);
    dx_text name = {names->data, bar ? (size_t)(bar - names->data) : names->length};
    size_t taken = name.length + (bar != NULL);

    *names = (dx_text){names->data + taken, names->length - taken};
    return name;
}

/* The parameter that has this name, or their count. */
static uint32_t find_parameter(const signature *in, dx_text keyword)
{
    for (uint32_t i = 0; i < in->count; i++)
        for (dx_text names = in->parameters[i].names; names.length > 0;)
            if (dx_is_same_text(take_name(&names), keyword))
                return i;
    return in->count;
}

char dx_form_of_argument(const dx_function *function, uint32_t position, dx_text keyword)
{
    signature read = read_signature(function);

    if (keyword.length > 0 && read.takes_more_keywords)
        return 0; /* whether it names a parameter depends on the other arguments */
    if (keyword.length > 0)
        position = find_parameter(&read, keyword);
    else if (position >= read.positional_count)
        position = read.count;
    if (position == read.count && (keyword.length > 0 || !read.takes_more))
        return 0;
    return function->forms[position];
}

static dx_value default_value(const dx_call *call, const char *text)
{
    dx_value value = {.form = DX_WRITTEN_EXPRESSION, .is_default = true, .span = call->scope->span};

    if (text[0] == 'N')
        value.form = DX_WRITTEN_NONE;
    else if (text[0] == 'F')
        value.node = dx_make_boolean(call->cx, false);
    else
        value.node = dx_make_constant(call->cx, text[0] == '-' ? '0' - text[1] : text[0] - '0');
    return value;
}

static bool refuse_argument(const dx_call *call, dx_span span, const char *fault, dx_text name)
{
    return dx_fail_at(call->cx, span, DX_ERROR_TYPE, "%s(%s) %s%.*s", call->function->name,
                      call->function->parameters, fault, DX_SHOW(name));
}

/* Puts an argument in its parameter's place, or at `*count` if it is left over. */
static bool place_argument(const dx_call *call, const signature *in, uint32_t position,
                           dx_value *placed, uint32_t *count)
{
    dx_value argument = call->arguments[position];
    bool is_named = argument.keyword.length > 0;
    uint32_t place = is_named                          ? find_parameter(in, argument.keyword)
                     : position < in->positional_count ? position
                                                       : in->count;

    if (!is_named && position > 0 && call->arguments[position - 1].keyword.length > 0)
        return refuse_argument(call, argument.span, "has an argument without a name after ",
                               call->arguments[position - 1].keyword);
    if (place < in->count && placed[place].form == 0) {
        argument.keyword.length = 0;
        placed[place] = argument;
    } else if (is_named ? in->takes_more_keywords : in->takes_more) {
        placed[(*count)++] = argument;
    } else {
        const char *fault = !is_named           ? "has too many arguments"
                            : place < in->count ? "has two values for "
                                                : "has no parameter ";
        return refuse_argument(call, argument.span, fault, argument.keyword);
    }
    return true;
}

dx_value *dx_place_arguments(dx_call *call)
{
    signature read = read_signature(call->function);
    dx_value *placed = DX_NEW(call->arena, dx_value, read.count + call->count);
    uint32_t count = read.count;

    if (!placed)
        return NULL;
    memset(placed, 0, read.count * sizeof *placed);
    for (uint32_t i = 0; i < call->count; i++)
        if (!place_argument(call, &read, i, placed, &count))
            return NULL;
    for (uint32_t i = 0; i < read.count; i++) {
        if (placed[i].form != 0)
            continue;
        if (!read.parameters[i].fallback) {
            refuse_argument(call, call->scope->span, "needs a value for ",
                            take_name(&read.parameters[i].names));
            return NULL;
        }
        placed[i] = default_value(call, read.parameters[i].fallback);
    }
    call->count = count;
    return placed;
}
