#include "syntax/python_source.h"

#include "base/utf8.h"
#include "syntax/lexer.h"
#include "syntax/literal.h"
#include "syntax/suggestion.h"

static const struct {
    char qualified[24], own[20];
} module_functions[] = {
    {"math.floor", "floor"},
    {"math.ceil", "ceil"},
    {"math.trunc", "trunc"},
    {"math.sqrt", "sqrt"},
    {"math.pow", "FloatPow"},
    {"math.isqrt", "isqrt"},
    {"math.log2", "OpaqueUnaryFn_log2"},
    {"math.gcd", "gcd"},
    {"math.lcm", "lcm"},
    {"math.prod", "prod"},
    {"torch.Size", "tuple"},
    {"torch.broadcast_shapes", "broadcast"},
    {"torch.sym_max", "max"},
    {"torch.sym_min", "min"},
    {"torch.sym_int", "trunc"},
    {"torch.sym_float", "ToFloat"},
    {"torch.sym_not", "Not"},
    {"torch.sym_ite", "select"},
    {"torch.sym_sum", "sum"},
    {"torch.sym_sqrt", "sqrt"},
    {"torch._sym_sqrt", "sqrt"},
    {"torch._sym_log2", "OpaqueUnaryFn_log2"},
};

/* Whether the token at `*cursor` has this type, and then moves past it. */
static bool take_lexeme(dx_text source, size_t *cursor, int type)
{
    dx_lexeme lexeme = dx_scan(source, *cursor);

    if (lexeme.type == type)
        *cursor = lexeme.end;
    return lexeme.type == type;
}

/* These two return the end of what starts at `start`, or 0 if it is not there. */

static size_t end_of_key(dx_text source, size_t start, int type)
{
    bool is_key = take_lexeme(source, &start, DX_TOKEN_LBRACKET) &&
                  take_lexeme(source, &start, type) &&
                  take_lexeme(source, &start, DX_TOKEN_RBRACKET);

    return is_key ? start : 0;
}

static size_t end_of_attribute(dx_text source, size_t start)
{
    bool is_attribute =
        take_lexeme(source, &start, DX_TOKEN_DOT) && take_lexeme(source, &start, DX_TOKEN_NAME);

    return is_attribute ? start : 0;
}

static bool is_member_of_shape(dx_text word)
{
    uint64_t axis;

    return dx_is_word(word, "shape") || dx_is_word(word, "size") || dx_is_word(word, "ndim") ||
           dx_is_word(word, "rank") || dx_is_word(word, "numel") ||
           (word.data[0] == 'd' &&
            dx_read_digits((dx_text){word.data + 1, word.length - 1}, INT64_MAX, &axis));
}

/* The end of one more key, index or attribute of a path, or 0. */
static size_t end_of_path_part(dx_text source, size_t start)
{
    size_t end = end_of_attribute(source, start);

    if (end == 0) {
        end = end_of_key(source, start, DX_TOKEN_STRING);
        return end ? end : end_of_key(source, start, DX_TOKEN_INTEGER);
    }
    bool reads_shape = dx_scan(source, end).type == DX_TOKEN_LPAREN ||
                       is_member_of_shape((dx_text){source.data + start + 1, end - start - 1});
    return reads_shape ? 0 : end;
}

static size_t end_of_path(dx_text source, size_t start)
{
    size_t end = end_of_key(source, start, DX_TOKEN_STRING);

    for (size_t next = end; next != 0; next = end_of_path_part(source, end))
        end = next;
    return end;
}

static size_t end_of_module_function(dx_text source, size_t start)
{
    size_t end = end_of_attribute(source, start);

    for (size_t next = end; next != 0; next = end_of_attribute(source, end))
        end = next;
    size_t bracket = end;
    (void)take_lexeme(source, &bracket, DX_TOKEN_BLANK);
    return take_lexeme(source, &bracket, DX_TOKEN_LPAREN) ? end : 0;
}

bool dx_extend_python_name(dx_text source, dx_span *word)
{
    dx_text text = dx_text_at(source, *word);
    size_t start = (size_t)word->offset + word->length, end = 0;

    if (dx_is_word(text, "L") || dx_is_word(text, "G"))
        end = end_of_path(source, start);
    else if (dx_is_word(text, "math") || dx_is_word(text, "torch"))
        end = end_of_module_function(source, start);
    if (end != 0)
        word->length = (uint32_t)end - word->offset;
    return end != 0;
}

bool dx_is_bare_path(dx_text written)
{
    return written.length > 1 && written.data[0] != '`' && written.data[1] == '[' &&
           written.data[written.length - 1] != ')';
}

dx_id dx_read_path(dx_context *cx, dx_arena *arena, dx_text token)
{
    if (!dx_is_bare_path(token))
        return dx_read_name(cx, arena, token);

    char *path = dx_allocate(arena, token.length);
    if (!path)
        return 0;
    memcpy(path, token.data, token.length);
    for (size_t start = 0; start < token.length;) {
        dx_lexeme lexeme = dx_scan(token, start);

        if (lexeme.type == DX_TOKEN_STRING && !memchr(path + start, '\'', lexeme.end - start))
            path[start] = path[lexeme.end - 1] = '\'';
        start = lexeme.end;
    }
    return dx_make_symbol(cx, (dx_text){path, token.length});
}

bool dx_split_path(dx_text path, dx_text *indexed, int64_t *index)
{
    size_t end = path.length - 1, start = end;
    uint64_t value;

    while (start > 0 && dx_is_digit(path.data[start - 1]))
        start--;
    if (path.data[end] != ']' || start < 2 || path.data[start - 1] != '[' ||
        !dx_read_digits((dx_text){path.data + start, end - start}, INT64_MAX, &value))
        return false;
    *indexed = (dx_text){path.data, start - 1};
    *index = (int64_t)value;
    return true;
}

dx_text dx_unqualified_name(dx_context *cx, dx_text name, dx_span span)
{
    dx_suggestion suggestion = {.written = name};

    if (name.data[0] == '`' || !memchr(name.data, '.', name.length))
        return name;
    for (size_t i = 0; i < DX_COUNT(module_functions); i++) {
        if (dx_is_word(name, module_functions[i].qualified))
            return dx_string(module_functions[i].own);
    }
    for (size_t i = 0; i < DX_COUNT(module_functions); i++)
        dx_consider(&suggestion, dx_string(module_functions[i].qualified));
    dx_fail_suggesting(cx, span, DX_ERROR_NAME, "unsupported function", &suggestion, "");
    return name;
}
