#include "support/table.h"

#include <stdbool.h>
#include <string.h>

void check_text_row(text_row row)
{
    static const char failure[] = "error: ";
    size_t length = strlen(failure);
    const char *found = row.ask(row.query);
    bool is_right =
        strncmp(row.expected, failure, length) == 0
            ? strncmp(found, failure, length) == 0 && strstr(found, row.expected + length)
            : strcmp(found, row.expected) == 0;

    ck_assert_msg(is_right, "\n%.1000s\n  expected %.1000s\n  found    %.1000s", row.query,
                  row.expected, found);
}
