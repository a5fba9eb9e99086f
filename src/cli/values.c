#include "values.h"

#include <ctype.h>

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

const char expected_sizes[] = "expected sizes, such as 3x4, 3,4 or [3, 4]; a scalar is []";

/* The length of the name that starts the text: a word, or anything in backquotes. */
static size_t length_of_name(dx_text text)
{
    size_t length = 0;

    for (bool is_quoted = false; length < text.length; length++) {
        unsigned char next = (unsigned char)text.data[length];

        if (next == '`')
            is_quoted = !is_quoted;
        else if (!is_quoted && !isalpha(next) && next != '_' && !(length > 0 && isdigit(next)))
            break;
        if (is_quoted && length + 1 == text.length)
            return 0;
    }
    return length;
}

static const char *take_size(dx_text *text, clause *input, bool takes_name)
{
    int64_t *size = &input->sizes[input->rank];
    buffer *name = &input->axis_names[input->rank++];
    size_t length = takes_name ? length_of_name(*text) : 0;

    *size = DX_DYNAMIC;
    if (length > 0) {
        append_name(name, (dx_text){text->data, length});
        *text = skip_blanks((dx_text){text->data + length, text->length - length});
        input->is_signature = true;
        return name->length > 0 ? NULL : expected_sizes;
    }
    if (take(text, "?"))
        return NULL;
    const char *problem = take_integer(text, size, expected_sizes);
    return !problem && *size < 0 ? "a size cannot be negative; one that is not known is ?"
                                 : problem;
}

/* Takes the sizes up to a closing bracket or the end. One separator serves for all of them, since
 * 1,024x768 is not likely to mean three sizes. Nor is NxC one name. */
static const char *take_sizes(dx_text *text, clause *input, bool has_brackets)
{
    bool has_commas = memchr(text->data, ',', text->length) != NULL;
    bool takes_names = has_commas || has_brackets || !strpbrk(text->data, "xX");

    for (;;) {
        const char *problem = take_size(text, input, takes_names);

        if (problem)
            return problem;
        if (!has_commas && input->is_signature)
            return input->rank > 1 ? expected_sizes : NULL;
        if (has_commas ? !take(text, ",") : !take(text, "x") && !take(text, "X"))
            return NULL;
        if (has_commas && (text->length == 0 || text->data[0] == ']' || text->data[0] == ')'))
            return NULL;
    }
}

/* Takes the clause's name, if it has one, and returns what follows the `=`. */
static dx_text take_clause_name(clause *named)
{
    const char *equals = strrchr(named->text, '=');

    if (equals)
        append_name(&named->name,
                    skip_blanks((dx_text){named->text, (size_t)(equals - named->text)}));
    return skip_blanks(dx_string(named->name.length > 0 ? equals + 1 : named->text));
}

const char *read_sizes(clause *input)
{
    dx_text text = take_clause_name(input);
    bool is_torch = take(&text, "torch.Size(");
    const char *closer = take(&text, "[") ? "]" : take(&text, "(") ? ")" : NULL;

    input->sizes = allocate(text.length + 1, sizeof *input->sizes);
    input->axis_names = allocate(text.length + 1, sizeof *input->axis_names);
    if (!closer || !take(&text, closer)) {
        const char *problem = take_sizes(&text, input, closer != NULL);

        if (problem)
            return problem;
        if (closer && !take(&text, closer))
            return problem_at(text, expected_sizes);
    }
    if ((is_torch && !take(&text, ")")) || text.length > 0)
        return problem_at(text, expected_sizes);
    return NULL;
}

const char *read_setting(clause *setting)
{
    static const char expected[] = "expected NAME=INTEGER, NAME=true or NAME=false";
    dx_text value = take_clause_name(setting);
    const char *problem = NULL;

    if (take(&value, "true") || take(&value, "True")) {
        setting->value = 1;
    } else if (!take(&value, "false") && !take(&value, "False")) {
        take(&value, "+");
        problem = take_integer(&value, &setting->value, expected);
    }
    if (!problem && (value.length > 0 || setting->name.length == 0))
        return expected;
    return problem;
}

/* The bytes of `B`, `kB` to `TB`, or `KiB` to `TiB`, in any case; 0 for any other text. */
static int64_t bytes_of_unit(dx_text unit)
{
    static const char prefixes[] = "kmgt";
    const char *prefix =
        unit.length > 0 ? strchr(prefixes, tolower((unsigned char)*unit.data)) : NULL;
    int64_t bytes = 1;

    if (prefix) {
        unit = (dx_text){unit.data + 1, unit.length - 1};

        int64_t base = take(&unit, "i") || take(&unit, "I") ? 1024 : 1000;

        for (const char *each = prefixes; each <= prefix; each++)
            bytes *= base;
    }
    return (take(&unit, "B") || take(&unit, "b") || !prefix) && unit.length == 0 ? bytes : 0;
}

bool read_bytes(const char *written, int64_t *bytes)
{
    dx_text text = skip_blanks(dx_string(written));
    int64_t whole, part = 0;

    if (take(&text, "-") || take_integer(&text, &whole, ""))
        return false;

    size_t decimals = take_exactly(&text, ".") ? strspn(text.data, "0123456789") : 0;
    int64_t unit =
        bytes_of_unit(skip_blanks((dx_text){text.data + decimals, text.length - decimals}));

    while (decimals > 0)
        part = (part + (text.data[--decimals] - '0') * unit) / 10;
    if (unit == 0 || whole > (INT64_MAX - part) / unit)
        return false;
    *bytes = whole * unit + part;
    return true;
}
