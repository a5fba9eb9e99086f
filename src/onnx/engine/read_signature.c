#include "base/utf8.h"
#include "onnx/engine/signatures.h"

typedef struct signature_reader {
    dxo_arena *arena;
    dx_text operator_name;
    dxo_signature *signature;
} signature_reader;

static _Noreturn void refuse_part(const signature_reader *reader, dx_text part, const char *problem)
{
    dxo_fail(reader->arena->trap, DX_ERROR_SYNTAX, "the rule for %s is wrong at '%s': %s",
             reader->operator_name.data, dxo_shown(reader->arena, part), problem);
}

static dx_text stripped(dx_text text, size_t start, size_t end)
{
    while (start < end && (unsigned char)text.data[start] <= ' ')
        start++;
    while (start < end && (unsigned char)text.data[end - 1] <= ' ')
        end--;
    return (dx_text){text.data + start, end - start};
}

static bool is_name_letter(dx_text text, size_t index)
{
    return index < text.length && dx_is_word_byte(text.data[index]);
}

static bool is_plain_name(dx_text text)
{
    size_t length = 0;

    while (is_name_letter(text, length))
        length++;
    return length > 0 && length == text.length && !dx_is_digit(text.data[0]);
}

/* Takes what comes before a separator that stands outside brackets and quotes, or else all. Says
 * whether there was one. A word separates only as a whole word. */
static bool take_before(dx_text *rest, const char *separator, dx_text *part)
{
    size_t length = strlen(separator), depth = 0;
    bool is_word = is_name_letter(dx_string(separator), 0);
    dx_text text = *rest;
    char quote = 0;

    for (size_t i = 0; i + length <= text.length; i++) {
        char c = text.data[i];

        if (!quote && depth == 0 && memcmp(text.data + i, separator, length) == 0 &&
            !(is_word && (is_name_letter(text, i - 1) || is_name_letter(text, i + length)))) {
            *part = stripped(text, 0, i);
            *rest = stripped(text, i + length, text.length);
            return true;
        }
        if (quote ? c == quote : c == '"' || c == '\'' || c == '`')
            quote = quote ? 0 : c;
        else if (!quote && (c == '[' || c == '('))
            depth++;
        else if (!quote && depth > 0 && (c == ']' || c == ')'))
            depth--;
    }
    *part = stripped(text, 0, text.length);
    *rest = stripped(text, text.length, text.length);
    return false;
}

/* Each says whether the text had the mark, and then takes it off. */

static bool take_first(dx_text *text, char mark)
{
    bool has_mark = text->length > 0 && text->data[0] == mark;

    *text = stripped(*text, has_mark, text->length);
    return has_mark;
}

static bool take_last(dx_text *text, char mark)
{
    bool has_mark = text->length > 0 && text->data[text->length - 1] == mark;

    *text = stripped(*text, 0, text->length - has_mark);
    return has_mark;
}

typedef void part_reader(signature_reader *reader, dx_text part);

static void read_each(signature_reader *reader, dx_text list, const char *separator,
                      part_reader *read)
{
    for (dx_text rest = list, part; rest.length > 0;) {
        take_before(&rest, separator, &part);
        if (part.length == 0)
            refuse_part(reader, list, "a part of this list is empty");
        read(reader, part);
    }
}

static void read_attribute_term(signature_reader *reader, dx_text text)
{
    dxo_attribute_term term = {.otherwise = text};

    take_before(&term.otherwise, "=", &term.name);
    if (!is_plain_name(term.name))
        refuse_part(reader, text, "an attribute is a name, or `name=default`");
    DXO_PUSH(reader->arena, &reader->signature->attributes, term);
}

/* One element of the last pattern. */
static void read_pattern_size(signature_reader *reader, dx_text text)
{
    dxo_pattern *pattern =
        &reader->signature->patterns.items[reader->signature->patterns.count - 1];
    bool is_nameless = dx_is_same_text(text, dx_string("..."));

    if (!is_nameless && !take_first(&text, '*')) {
        pattern->sizes =
            dxo_format(reader->arena, "%s%.*s,", pattern->sizes.data, (int)text.length, text.data);
        pattern->before_run += !pattern->has_run;
        if (++pattern->size_count > DX_MAX_RANK)
            refuse_part(reader, text, "a shape has more axes than DX_MAX_RANK");
        return;
    }
    if (pattern->has_run || (!is_nameless && !is_plain_name(text)))
        refuse_part(reader, text, "an input's shape holds at most one run, as `*name` or `...`");
    pattern->has_run = true;
    pattern->run = is_nameless ? dx_string("") : text;
}

static void read_pattern(signature_reader *reader, dx_text text)
{
    dxo_signature *signature = reader->signature;
    dxo_pattern start = {.sizes = dx_string("[")};
    dx_text inside = text;

    if (is_plain_name(text))
        inside = dxo_format(reader->arena, "*%.*s", (int)text.length, text.data);
    else if (!take_first(&inside, '[') || !take_last(&inside, ']'))
        refuse_part(reader, text, "an input is a list such as `[b, n]`, a name, or `_`");
    DXO_PUSH(reader->arena, &signature->patterns, start);
    read_each(reader, inside, ",", read_pattern_size);

    dxo_pattern *pattern = &signature->patterns.items[signature->patterns.count - 1];
    pattern->sizes = dxo_format(reader->arena, "%s]", pattern->sizes.data);
}

static void read_input_term(signature_reader *reader, dx_text text)
{
    dxo_signature *signature = reader->signature;
    dxo_input_term term = {.first_pattern = signature->patterns.count};

    term.is_optional = take_last(&text, '?');
    term.is_of_elements = take_first(&text, '=');
    if (!dx_is_same_text(text, dx_string("_")))
        read_each(reader, text, "|", read_pattern);
    term.pattern_count = signature->patterns.count - term.first_pattern;
    DXO_PUSH(reader->arena, &signature->inputs, term);
}

static void read_output_term(signature_reader *reader, dx_text text)
{
    /* By their numbers in TensorProto.DataType. */
    static const char *const type_names[] = {
        "",       "float",  "uint8",     "int8",       "uint16",  "int16",
        "int32",  "int64",  "string",    "bool",       "float16", "double",
        "uint32", "uint64", "complex64", "complex128", "bfloat16"};
    dxo_output_term term = {0};

    if (take_before(&text, "as", &term.shape)) {
        for (size_t i = 1; i < DX_COUNT(type_names); i++)
            if (dx_is_same_text(text, dx_string(type_names[i])))
                term.type = (int32_t)i;
        if (term.type == 0)
            refuse_part(reader, text, "an element type is one of ONNX's, such as float or int64");
    }
    if (dx_is_same_text(term.shape, dx_string("_")))
        term.shape.length = 0;
    DXO_PUSH(reader->arena, &reader->signature->outputs, term);
}

static void read_condition(signature_reader *reader, dx_text text)
{
    DXO_PUSH(reader->arena, &reader->signature->conditions, text);
}

dxo_signature *dxo_read_signature(dxo_arena *arena, dx_text operator_name, dx_text text)
{
    signature_reader reader = {arena, operator_name, DXO_NEW(arena, dxo_signature, 1)};
    dx_text rest = text, attributes = {0}, inputs, outputs;

    if (!take_before(&rest, "->", &inputs))
        refuse_part(&reader, text,
                    "it needs `->` between inputs and outputs, and brackets that close");
    if (take_first(&inputs, '('))
        take_before(&inputs, ")", &attributes);
    take_before(&rest, "given", &outputs);
    reader.signature->text = dxo_safe_text(arena, text);
    read_each(&reader, attributes, ",", read_attribute_term);
    read_each(&reader, inputs, ",", read_input_term);
    read_each(&reader, outputs, ",", read_output_term);
    read_each(&reader, rest, ",", read_condition);
    return reader.signature;
}

/* Any other error may come from names that only a node gives their ranks and values. */
static void check_syntax(dxo_call *call, const signature_reader *reader, dx_text part)
{
    dx_error *error = &call->arena->trap->error;
    dx_scope *scratch = part.length > 0 ? dx_scope_new(call->cx) : NULL;

    if (scratch)
        dx_parse(scratch, part);
    dx_scope_free(scratch);

    dx_status status = dx_take_error(call->cx, error);
    if (status == DX_ERROR_SYNTAX)
        refuse_part(reader, part, error->message);
    if (status != DX_OK && !dxo_is_refusal(call))
        dxo_escape(call->arena->trap);
}

void dxo_check_signature(dxo_call *call, dx_text operator_name, const dxo_signature *signature)
{
    signature_reader reader = {.arena = call->arena, .operator_name = operator_name};

    for (uint32_t i = 0; i < signature->attributes.count; i++)
        check_syntax(call, &reader, signature->attributes.items[i].otherwise);
    for (uint32_t i = 0; i < signature->patterns.count; i++)
        check_syntax(call, &reader, signature->patterns.items[i].sizes);
    for (uint32_t i = 0; i < signature->outputs.count; i++)
        check_syntax(call, &reader, signature->outputs.items[i].shape);
    for (uint32_t i = 0; i < signature->conditions.count; i++)
        check_syntax(call, &reader, signature->conditions.items[i]);
}
