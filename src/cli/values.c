#include "values.h"

static const char *const blanks[] = {
    " ", "\t", "\f", "\r", "\n", "\xC2\xA0", "\xE2\x80\x87", "\xE2\x80\xAF", "\xEF\xBB\xBF"};

static bool take_exactly(dx_text *text, const char *prefix)
{
    size_t length = strlen(prefix);

    if (text->length < length || memcmp(text->data, prefix, length) != 0)
        return false;
    *text = (dx_text){text->data + length, text->length - length};
    return true;
}

dx_text skip_blanks(dx_text text)
{
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks;)
        i = take_exactly(&text, blanks[i]) ? 0 : i + 1;
    return text;
}

/* Takes a token and the blanks after it, if it is next. */
static bool take(dx_text *text, const char *token)
{
    if (!take_exactly(text, token))
        return false;
    *text = skip_blanks(*text);
    return true;
}

static const char *problem_at(dx_text rest, const char *expected)
{
    if (take(&rest, "\xC3\x97"))
        return "it has a multiplication sign (U+00D7); write 'x'";
    if (take(&rest, "\xE2\x88\x92"))
        return "it has a typographic minus (U+2212); write '-'";
    return expected;
}

static const char *take_integer(dx_text *text, int64_t *value, const char *expected)
{
    bool is_negative = take(text, "-");
    uint64_t magnitude = 0, most = (uint64_t)INT64_MAX + is_negative;
    size_t length = 0;

    for (; length < text->length && text->data[length] >= '0' && text->data[length] <= '9';
         length++) {
        uint64_t digit = (uint64_t)(text->data[length] - '0');

        if (magnitude > (most - digit) / 10)
            return "a number does not fit in int64_t";
        magnitude = magnitude * 10 + digit;
    }
    if (length == 0)
        return problem_at(*text, expected);
    *text = skip_blanks((dx_text){text->data + length, text->length - length});
    *value = is_negative && magnitude > 0 ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return NULL;
}

static const char expected_sizes[] = "expected sizes, such as 3x4, 3,4 or [3, 4]; a scalar is []";

static const char *take_size(dx_text *text, int64_t *size)
{
    *size = DX_DYNAMIC;
    if (take(text, "?"))
        return NULL;
    const char *problem = take_integer(text, size, expected_sizes);
    return !problem && *size < 0 ? "a size cannot be negative; one that is not known is ?"
                                 : problem;
}

/* Takes the sizes up to a closing bracket or the end. One separator serves for all of them, since
 * 1,024x768 is not likely to mean three sizes. */
static const char *take_sizes(dx_text *text, clause *input)
{
    bool has_commas = memchr(text->data, ',', text->length) != NULL;

    for (;;) {
        const char *problem = take_size(text, &input->sizes[input->rank++]);

        if (problem)
            return problem;
        if (has_commas ? !take(text, ",") : !take(text, "x") && !take(text, "X"))
            return NULL;
        if (has_commas && (text->length == 0 || text->data[0] == ']' || text->data[0] == ')'))
            return NULL;
    }
}

const char *read_sizes(clause *input)
{
    dx_text text = skip_blanks(dx_string(input->text));
    bool is_torch = take(&text, "torch.Size(");
    const char *closer = take(&text, "[") ? "]" : take(&text, "(") ? ")" : NULL;

    if (strchr(input->text, '='))
        return "an input is not given by name; write one --in SIZES for each, in order";
    input->sizes = allocate(text.length + 1, sizeof *input->sizes);
    if (!closer || !take(&text, closer)) {
        const char *problem = take_sizes(&text, input);

        if (problem)
            return problem;
        if (closer && !take(&text, closer))
            return problem_at(text, expected_sizes);
    }
    if ((is_torch && !take(&text, ")")) || text.length > 0)
        return problem_at(text, expected_sizes);
    return NULL;
}

static void append_name(buffer *name, dx_text text)
{
    size_t length = 0;

    for (size_t i = 0;
         i < text.length && skip_blanks((dx_text){text.data + i, text.length - i}).length > 0; i++)
        length = i + 1;
    bool is_quoted = length >= 2 && text.data[0] == '`' && text.data[length - 1] == '`';
    for (size_t i = is_quoted; i < length - is_quoted; i++) {
        append_text(name, (dx_text){text.data + i, 1});
        i += is_quoted && text.data[i] == '`';
    }
}

const char *read_setting(clause *setting)
{
    static const char expected[] = "expected NAME=INTEGER";
    const char *equals = strrchr(setting->text, '=');

    if (!equals)
        return expected;
    append_name(&setting->name,
                skip_blanks((dx_text){setting->text, (size_t)(equals - setting->text)}));
    dx_text value = skip_blanks(dx_string(equals + 1));
    take(&value, "+");
    const char *problem = take_integer(&value, &setting->value, expected);
    if (!problem && (value.length > 0 || setting->name.length == 0))
        return expected;
    return problem;
}
