/* Each query that a reference table refuses fails with the code in its last column. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/answer.h"
#include "support/concrete.h"
#include "support/suite.h"

static const char *const tables[] = {TEST_DATA "/eval-language.tsv", TEST_DATA "/eval-shapes.tsv"};

START_TEST(fails_with_the_code_of_the_table)
{
    FILE *table = fopen(tables[_i], "r");
    buffer unread = {0};
    char line[1024];
    int rows = 0;

    ck_assert_ptr_nonnull(table);
    while (fgets(line, sizeof line, table)) {
        char *code = strrchr(line, '\t') + 1;
        const char *query = strtok(line, "\t");
        dx_error error;

        if (strcmp(strtok(NULL, "\t"), "error") != 0)
            continue;
        ck_assert_msg(!answer(ask_value, dx_string(query), &unread, &error), "%s", query);
        const char *failure = concrete_failure(error.code, &error);
        code[strcspn(code, "\n")] = ':';
        ck_assert_msg(strncmp(failure, code, strlen(code)) == 0, "%s: %s", query, failure);
        rows++;
    }
    free(unread.data);
    fclose(table);
    ck_assert_int_gt(rows, 30);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fails_with_the_code_of_the_table, 0, COUNT(tables));
}
