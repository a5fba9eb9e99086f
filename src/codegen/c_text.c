#include "base/utf8.h"
#include "codegen/emitter.h"

/* Keywords, and what the two included headers define. A '*' stands for any characters. */
static const char c_words[] =
    "_* *_t INT*_MAX INT*_MIN INT*_C UINT*_MAX UINT*_C *_WIDTH PTRDIFF_* SIG_ATOMIC_* SIZE_MAX "
    "WCHAR_* WINT_* NULL alignas alignof asm auto bool break case char const constexpr continue "
    "default do double else enum extern false float for goto if inline int linux long main nullptr "
    "offsetof register restrict return short signed sizeof static static_assert struct switch "
    "thread_local true typedef typeof typeof_unqual union unix unreachable unsigned void volatile "
    "while "
    /* Library functions that compilers know, and warn of with another type. */
    "abort abs aligned_alloc alloca bcmp bcopy bzero calloc exit ffs fork fprintf fputc fputs free "
    "fscanf fwrite index isalnum isalpha isascii isblank iscntrl isdigit isgraph isinf islower "
    "isnan isprint ispunct isspace isupper isxdigit labs llabs malloc memchr memcmp memcpy memmove "
    "memset printf putc putchar puts realloc rindex scanf signbit snprintf sprintf sscanf strcat "
    "strchr strcmp strcpy strcspn strdup strftime strlen strncat strncmp strncpy strpbrk strrchr "
    "strspn strstr tolower toupper v*printf v*scanf va_* ";

/* The same for those that also come with an `f` or an `l` at the end. */
static const char c_math_words[] =
    "acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cimag conj copysign cos cosh creal "
    "erf erfc exp exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma hypot ilogb j0 "
    "j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint "
    "nextafter pow remainder remquo rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc "
    "y0 y1 yn ";

bool dx_is_c_identifier(dx_text name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!dx_is_word_byte(name.data[i]))
            return false;
    return name.length > 0 && !dx_is_digit(name.data[0]);
}

static bool matches_c_word(dx_text word, dx_text name)
{
    const char *star = memchr(word.data, '*', word.length);

    if (!star)
        return dx_is_same_text(word, name);
    size_t head = (size_t)(star - word.data), tail = word.length - head - 1;
    return name.length >= head + tail && memcmp(name.data, word.data, head) == 0 &&
           memcmp(name.data + name.length - tail, star + 1, tail) == 0;
}

static bool is_among_c_words(const char *words, dx_text name)
{
    for (const char *end; (end = strchr(words, ' ')); words = end + 1)
        if (matches_c_word((dx_text){words, (size_t)(end - words)}, name))
            return true;
    return false;
}

bool dx_is_taken_in_c(dx_text name)
{
    DX_ASSERT(name.length > 0);
    char last = name.data[name.length - 1];

    return is_among_c_words(c_words, name) || is_among_c_words(c_math_words, name) ||
           ((last == 'f' || last == 'l') &&
            is_among_c_words(c_math_words, (dx_text){name.data, name.length - 1}));
}

void dx_write_c_string(dx_writer *writer, dx_text text)
{
    unsigned char previous = 0;

    dx_write(writer, "\"");
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        bool marks_comment = (previous == '*' && c == '/') || (previous == '/' && c == '*');
        bool starts_trigraph = previous == '?' && c == '?';
        if (c < ' ' || c > '~' || marks_comment || starts_trigraph)
            dx_write_format(writer, "\\%03o", c);
        else
            dx_write_format(writer, "%s%c", c == '"' || c == '\\' ? "\\" : "", c);
        previous = c;
    }
    dx_write(writer, "\"");
}

void dx_emit_code(dx_emitter *e, const char *code)
{
    dx_writer *writer = &e->writer;

    for (;;) {
        size_t length = strcspn(code, "@$");
        dx_write_text(writer, (dx_text){code, length});
        code += length;
        if (*code == '\0')
            return;
        dx_write_text(writer, e->function);
        dx_write(writer, *code++ == '$' ? "_op_" : "");
    }
}

void dx_emit(dx_emitter *e, const char *format, ...)
{
    char code[256];
    dx_writer writer = dx_writer_on(code, sizeof code);
    va_list arguments;

    va_start(arguments, format);
    dx_write_arguments(&writer, format, arguments);
    va_end(arguments);
    DX_ASSERT(writer.length < sizeof code);
    dx_emit_code(e, code);
}
