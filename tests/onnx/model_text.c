#include "onnx/model_text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME = 400, MOST_NUMBERS = 600 };
enum { FLOAT = 1, INT64 = 7, BOOL = 9, DOUBLE = 11, UINT32 = 12, UINT64 = 13, BFLOAT16 = 16 };

typedef struct name {
    char text[NAME];
} name;

typedef struct reader {
    const char *at;
    int made_up_names;
    int64_t opset;
    bytes functions;
} reader;

/* Protobuf. */

static void append(bytes *to, const void *data, size_t size)
{
    char *grown = realloc(to->data, to->size + size + 1);

    if (!grown)
        abort();
    if (size > 0)
        memcpy(grown + to->size, data, size);
    *to = (bytes){grown, to->size + size};
}

static void put_varint(bytes *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        append(to, &(unsigned char){(unsigned char)(value | 0x80)}, 1);
    append(to, &(unsigned char){(unsigned char)value}, 1);
}

static void put_integer(bytes *to, unsigned field, int64_t value)
{
    put_varint(to, field << 3);
    put_varint(to, (uint64_t)value);
}

static void put_float(bytes *to, unsigned field, double value)
{
    put_varint(to, field << 3 | 5);
    append(to, &(float){(float)value}, sizeof(float));
}

static void put_data(bytes *to, unsigned field, const void *data, size_t size)
{
    put_varint(to, field << 3 | 2);
    put_varint(to, size);
    append(to, data, size);
}

static void put_text(bytes *to, unsigned field, const char *text)
{
    put_data(to, field, text, strlen(text));
}

/* Frees the message. */
static void put_message(bytes *to, unsigned field, bytes message)
{
    put_data(to, field, message.data, message.size);
    free(message.data);
}

static bytes wrapped(unsigned field, bytes message)
{
    bytes outer = {0};

    put_message(&outer, field, message);
    return outer;
}

/* Tokens. */

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static char peek(reader *in)
{
    in->at += strspn(in->at, " \n");
    return *in->at;
}

static bool take(reader *in, const char *token)
{
    size_t length = strlen(token);

    peek(in);
    if (strncmp(in->at, token, length) != 0 ||
        (isalpha((unsigned char)*token) && is_name_character(in->at[length])))
        return false;
    in->at += length;
    return true;
}

static void expect(reader *in, const char *token)
{
    if (!take(in, token)) {
        fprintf(stderr, "model text: expected '%s' at: %.40s\n", token, in->at);
        abort();
    }
}

/* Whether a list goes on, after its opening or an element. */
static bool has_more(reader *in, const char *closing)
{
    if (take(in, closing))
        return false;
    take(in, ",");
    if (!peek(in))
        expect(in, closing);
    return true;
}

static name take_name(reader *in)
{
    char quote = peek(in) == '`' || peek(in) == '\'' ? *in->at++ : '\0';
    name found = {{0}};

    for (size_t i = 0;
         i < NAME - 1 && *in->at && (quote ? *in->at != quote : is_name_character(*in->at)); i++)
        found.text[i] = *in->at++;
    in->at += quote != '\0';
    if (!quote && !found.text[0])
        expect(in, "a name");
    return found;
}

static int take_element_type(reader *in)
{
    static const char *const names[] = {"",    "f32", "u8",   "i8",  "u16", "i16", "i32",
                                        "i64", "str", "bool", "f16", "f64", "u32", "u64"};

    for (int type = 1; type <= UINT64; type++)
        if (take(in, names[type]))
            return type;
    return take(in, "bf16") ? BFLOAT16 : 0;
}

typedef struct numbers {
    int type;
    bool is_list;
    size_t count;
    int64_t integers[MOST_NUMBERS];
    double reals[MOST_NUMBERS];
} numbers;

static void take_number(reader *in, numbers *list)
{
    size_t i = list->count++;
    bool is_true = take(in, "true");
    char *integer_end, *real_end;

    if (is_true || take(in, "false")) {
        list->type = BOOL;
        list->integers[i] = is_true;
        return;
    }
    list->integers[i] = strtoll(in->at, &integer_end, 10);
    list->reals[i] = strtod(in->at, &real_end);
    if (real_end == in->at || list->count == MOST_NUMBERS)
        expect(in, "a number");
    if (real_end != integer_end)
        list->type = FLOAT;
    in->at = real_end;
}

static numbers take_numbers(reader *in)
{
    numbers list = {.type = INT64, .is_list = peek(in) == '[' || peek(in) == '('};
    const char *closing = peek(in) == '[' ? "]" : ")";

    in->at += list.is_list;
    if (!list.is_list)
        take_number(in, &list);
    while (list.is_list && has_more(in, closing))
        take_number(in, &list);
    return list;
}

/* Messages. */

static bytes take_axis(reader *in)
{
    bytes axis = {0};

    if (isdigit((unsigned char)peek(in)) || peek(in) == '-')
        put_integer(&axis, 1, take_numbers(in).integers[0]);
    else if (!take(in, "?"))
        put_text(&axis, 2, take_name(in).text);
    return axis;
}

static bytes take_type(reader *in)
{
    bytes tensor = {0}, shape = {0};

    if (take(in, "seq"))
        return wrapped(4, wrapped(1, take_type(in)));
    if (take(in, "optional"))
        return wrapped(9, wrapped(1, take_type(in)));
    put_integer(&tensor, 1, take_element_type(in));
    if (take(in, "[")) {
        while (has_more(in, "]"))
            put_message(&shape, 1, take_axis(in));
        put_message(&tensor, 2, shape);
    }
    return wrapped(1, tensor);
}

static bytes take_typed_tensor(reader *in, int type)
{
    numbers dims = take_numbers(in), data = peek(in) == '(' ? take_numbers(in) : (numbers){0};
    unsigned field = type == INT64 ? 7 : type == UINT32 || type == UINT64 ? 11 : 5;
    bytes tensor = {0};

    for (size_t i = 0; i < dims.count; i++)
        put_integer(&tensor, 1, dims.integers[i]);
    put_integer(&tensor, 2, type);
    if (type == DOUBLE && data.count > 0)
        put_data(&tensor, 10, data.reals, data.count * sizeof(double));
    for (size_t i = 0; i < data.count && type != DOUBLE; i++)
        if (type == FLOAT)
            put_float(&tensor, 4, data.reals[i]);
        else
            put_integer(&tensor, field, data.integers[i]);
    return tensor;
}

static bytes raw_tensor(const numbers *list)
{
    bytes tensor = {0}, raw = {0};

    if (list->is_list)
        put_integer(&tensor, 1, (int64_t)list->count);
    put_integer(&tensor, 2, list->type);
    for (size_t i = 0; i < list->count; i++)
        if (list->type == FLOAT)
            append(&raw, &(float){(float)list->reals[i]}, sizeof(float));
        else
            append(&raw, &list->integers[i], list->type == BOOL ? 1 : sizeof(int64_t));
    put_message(&tensor, 9, raw);
    return tensor;
}

/* The fields of a graph, or of a function. */
typedef struct body {
    bytes message;
    bool is_function;
} body;

static bytes take_body(reader *in, body graph, const char *closing);

static int take_number_attribute(reader *in, bytes *attribute)
{
    numbers list = take_numbers(in);

    for (size_t i = 0; i < list.count; i++)
        if (list.type == FLOAT)
            put_float(attribute, list.is_list ? 7 : 2, list.reals[i]);
        else
            put_integer(attribute, list.is_list ? 8 : 3, list.integers[i]);
    return (list.type == FLOAT ? 1 : 2) + (list.is_list ? 5 : 0);
}

/* Returns its AttributeType. */
static int take_attribute_value(reader *in, bytes *attribute)
{
    int type = take_element_type(in);

    if (type) {
        put_message(attribute, 5, take_typed_tensor(in, type));
        return 4;
    }
    if (take(in, "{")) {
        put_message(attribute, 6, take_body(in, (body){0}, "}"));
        return 5;
    }
    if (take(in, "type")) {
        put_message(attribute, 14, take_type(in));
        return 13;
    }
    if (take(in, "@")) {
        put_text(attribute, 21, take_name(in).text);
        return 2;
    }
    if (peek(in) == '\'') {
        put_text(attribute, 4, take_name(in).text);
        return 3;
    }
    if (strncmp(in->at, "['", 2) != 0)
        return take_number_attribute(in, attribute);
    for (expect(in, "["); has_more(in, "]");)
        put_text(attribute, 9, take_name(in).text);
    return 8;
}

/* Takes `name=value`, if that is next. */
static bool take_attribute(reader *in, bytes *owner, unsigned field)
{
    reader start = *in;
    bytes attribute = {0};

    if (!isalpha((unsigned char)peek(in)))
        return false;

    name key = take_name(in);
    if (!take(in, "=")) {
        *in = start;
        return false;
    }
    put_text(&attribute, 1, key.text);

    int kind = take_attribute_value(in, &attribute);
    put_integer(&attribute, 20, kind);
    put_message(owner, field, attribute);
    return true;
}

static name take_operand(reader *in, body *graph);

/* `node` has its outputs already. */
static void take_call(reader *in, body *graph, bytes node, name op)
{
    char *dot = strrchr(op.text, '.');

    put_text(&node, 4, dot ? dot + 1 : op.text);
    if (dot)
        put_data(&node, 7, op.text, (size_t)(dot - op.text));
    for (bool goes_on = !take(in, ")"); goes_on;
         goes_on = !take(in, ")") && (expect(in, ","), true))
        if (!take_attribute(in, &node, 5))
            put_text(&node, 1, peek(in) == ',' ? "" : take_operand(in, graph).text);
    put_message(&graph->message, graph->is_function ? 7 : 1, node);
}

static void add_constant(body *graph, name output, const numbers *list)
{
    bytes node = {0}, attribute = wrapped(5, raw_tensor(list));

    put_text(&attribute, 1, "value");
    put_integer(&attribute, 20, 4);
    put_text(&node, 2, output.text);
    put_text(&node, 4, "Constant");
    put_message(&node, 5, attribute);
    put_message(&graph->message, graph->is_function ? 7 : 1, node);
}

static name take_operand(reader *in, body *graph)
{
    int type = take_element_type(in);
    bool is_named = (isalpha((unsigned char)peek(in)) || peek(in) == '`') &&
                    strncmp(in->at, "true", 4) != 0 && strncmp(in->at, "false", 5) != 0;
    name given = is_named && !type ? take_name(in) : (name){{0}}, made_up;

    if (given.text[0] && !take(in, "("))
        return given;
    snprintf(made_up.text, NAME, "_%d", ++in->made_up_names);
    if (type) {
        bytes tensor = take_typed_tensor(in, type);

        put_text(&tensor, 8, made_up.text);
        put_message(&graph->message, 5, tensor);
    } else if (is_named) {
        bytes node = {0};

        put_text(&node, 2, made_up.text);
        take_call(in, graph, node, given);
    } else {
        numbers list = take_numbers(in);

        add_constant(graph, made_up, &list);
    }
    return made_up;
}

static void take_declarations(reader *in, body *graph, unsigned field)
{
    do {
        bytes declaration = {0};
        name declared = take_name(in);

        if (graph->is_function) {
            put_text(&graph->message, 5, declared.text);
            continue;
        }
        put_text(&declaration, 1, declared.text);
        if (take(in, ":"))
            put_message(&declaration, 2, take_type(in));
        put_message(&graph->message, field, declaration);
    } while (take(in, ","));
}

static void put_opsets(bytes *to, unsigned field, int64_t opset)
{
    bytes standard = {0}, own = {0};

    put_integer(&standard, 2, opset);
    put_message(to, field, standard);
    put_text(&own, 1, "my");
    put_integer(&own, 2, 1);
    put_message(to, field, own);
}

static void take_import(reader *in)
{
    bytes import = {0};

    put_text(&import, 1, take_name(in).text);
    put_integer(&import, 2, 1);
    put_message(&in->functions, 8, import);
}

static void take_function(reader *in)
{
    body function = {.is_function = true};

    put_text(&function.message, 1, take_name(in).text);
    put_text(&function.message, 10, "my");
    put_opsets(&function.message, 9, in->opset);
    for (expect(in, "("); has_more(in, ")");)
        if (!take_attribute(in, &function.message, 11))
            put_text(&function.message, 4, take_name(in).text);
    expect(in, "{");

    bytes message = take_body(in, function, "}");
    put_message(&in->functions, 25, message);
}

static void take_node(reader *in, body *graph)
{
    bytes node = {0};

    do {
        name output = take_name(in);

        put_text(&node, 2, strcmp(output.text, "_") == 0 ? "" : output.text);
    } while (take(in, ","));
    expect(in, "=");

    name op = take_name(in);
    expect(in, "(");
    take_call(in, graph, node, op);
}

static bytes take_body(reader *in, body graph, const char *closing)
{
    if (!graph.is_function)
        put_text(&graph.message, 2, "graph");
    while (closing ? !take(in, closing) : peek(in) != '\0') {
        if (take(in, "opset"))
            in->opset = take_numbers(in).integers[0];
        else if (take(in, "import"))
            take_import(in);
        else if (take(in, "in"))
            take_declarations(in, &graph, 11);
        else if (take(in, "out"))
            take_declarations(in, &graph, 12);
        else if (take(in, "info"))
            take_declarations(in, &graph, 13);
        else if (take(in, "function"))
            take_function(in);
        else
            take_node(in, &graph);
        take(in, ";");
    }
    return graph.message;
}

bytes model_from_text(const char *text)
{
    reader in = {.at = text, .opset = 23};
    bytes model = {0};

    put_integer(&model, 1, 10);
    put_text(&model, 2, "a producer, which the reader does not know");
    put_message(&model, 7, take_body(&in, (body){0}, NULL));
    put_opsets(&model, 8, in.opset);
    append(&model, in.functions.data, in.functions.size);
    free(in.functions.data);
    return model;
}
