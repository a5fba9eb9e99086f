/*
 * Each row of onnx-operators.tsv is a node and its outputs. python/tests/test_onnx_operators.py
 * holds the same rows, and many variations of them, to ONNX Runtime itself.
 */
#include <stdio.h>

#include "onnx/models.h"

enum { TEXT = 1024, MOST_ROWS = 400 };

static char rows[MOST_ROWS][TEXT];

static int read_rows(void)
{
    FILE *file = fopen(TEST_DATA "/onnx-operators.tsv", "r");
    int count = 0;

    while (file && count < MOST_ROWS && fgets(rows[count], TEXT, file))
        count += rows[count][0] != '#';
    if (!file || count == MOST_ROWS || fclose(file) != 0)
        abort();
    return count;
}

#define APPEND(text, ...) snprintf((text) + strlen(text), TEXT - strlen(text), __VA_ARGS__)

static void append_tensor(char *text, dx_onnx_tensor tensor)
{
    static const char *const names[] = {"?",   "f32", "u8",   "i8",  "u16", "i16", "i32",
                                        "i64", "str", "bool", "f16", "f64", "u32"};

    ck_assert_int_lt(tensor.element_type, COUNT(names));
    if (tensor.is_sequence) {
        APPEND(text, "seq");
        return;
    }
    APPEND(text, "%s%s", names[tensor.element_type], dx_is_valid(tensor.shape) ? "[" : " ?");
    if (!dx_is_valid(tensor.shape))
        return;
    for (size_t i = 0; i < dx_operand_count(cx, tensor.shape); i++) {
        int64_t size;

        APPEND(text, "%s", i > 0 ? "," : "");
        if (dx_get_constant(cx, dx_operand(cx, tensor.shape, i), &size))
            APPEND(text, "%lld", (long long)size);
        else
            APPEND(text, "?");
    }
    APPEND(text, "]");
}

START_TEST(a_node_gives_its_row)
{
    static const char error_mark[] = "error: ";
    static const char imports[] =
        "import com.microsoft; import com.microsoft.nchwc; import ai.onnx.ml";
    const char *node = strtok(rows[_i], "\t\r\n"), *expected = strtok(NULL, "\t\r\n");
    char outputs[TEXT] = "a", text[3 * TEXT], found[TEXT] = "", name[] = "a";

    for (const char *next = expected; (next = strchr(next + 1, ';')) != NULL;)
        APPEND(outputs, ",%c", ++name[0]);
    snprintf(text, sizeof text, "%s; %s = %s; out %s", imports, outputs, node, outputs);
    if (strncmp(expected, error_mark, strlen(error_mark)) == 0) {
        ck_assert_msg(load(text) && !infer(0) &&
                          strstr(failure.message, expected + strlen(error_mark)),
                      "%s\n  %s", node, failure.message);
        return;
    }
    read_model(text);
    for (const char *output = strtok(outputs, ","); output; output = strtok(NULL, ",")) {
        APPEND(found, "%s", *found ? "; " : "");
        append_tensor(found, tensor_named(output));
    }
    ck_assert_msg(strcmp(found, expected) == 0, "%s\n  gives %s", node, found);
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, a_node_gives_its_row, 0, read_rows());
}
