/* NumPy's and PyTorch's answers, for each shape function that has a concrete counterpart. */
#include <ctype.h>
#include <stdio.h>

#include "layout/cases.h"

typedef enum answer_part { WHOLE, SIZES, STRIDES, TRUTH } answer_part;

static const struct {
    const char *function, *call;
    answer_part part; /* SIZES is of a function on shapes alone, so the call gets null strides */
} counterparts[] = {
    {"broadcast(", "broadcast(", WHOLE},
    {"reshape(", "reshape(", WHOLE},
    {"strides(", "strides(", WHOLE},
    {"permute(", "permute(", SIZES},
    {"transpose(", "swap_axes(", SIZES},
    {"slice(", "select(", SIZES},
    {"view_strides(", "view(", STRIDES},
    {"is_contiguous(", "is_contiguous(", TRUTH},
    {"is_fortran_contiguous(", "is_fortran_contiguous(", TRUTH},
};

static const char *answer_to(const char *name, const char *arguments, answer_part part)
{
    static char text[1024];
    int shape_length = (int)strcspn(arguments, "]") + 1;

    snprintf(text, sizeof text, "%s%.*s%s%s", name, shape_length, arguments,
             part == SIZES ? ", null" : "", arguments + shape_length);

    const char *answer = concrete_call(text);
    if (isupper((unsigned char)answer[0]))
        return part == TRUTH && strncmp(answer, "STRIDES:", 8) == 0 ? "false" : "error";
    if (part == STRIDES)
        return strrchr(answer, '[');
    if (part == SIZES)
        snprintf(text, sizeof text, "%.*s", (int)strcspn(answer, "]") + 1, answer);
    return part == SIZES ? text : answer;
}

START_TEST(agrees_with_the_reference)
{
    FILE *table = fopen(TEST_DATA "/eval-shapes.tsv", "r");
    size_t name_length = strlen(counterparts[_i].function);
    char line[1024];
    int rows = 0;

    ck_assert_ptr_nonnull(table);
    while (fgets(line, sizeof line, table)) {
        const char *query = strtok(line, "\t"), *expected = strtok(NULL, "\t");

        if (strncmp(query, counterparts[_i].function, name_length) != 0)
            continue;
        expect_text(query,
                    answer_to(counterparts[_i].call, query + name_length, counterparts[_i].part),
                    expected);
        rows++;
    }
    fclose(table);
    ck_assert_int_ge(rows, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_the_reference, 0, COUNT(counterparts));
}
