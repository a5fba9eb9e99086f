/*
 * Each row of onnx-rules.tsv is a model, its outputs, and what it requires. The outputs and the
 * requirement are compiled as a program of their own, and the two must agree on random inputs.
 */
#include <ctype.h>
#include <stdio.h>

#include "onnx/models.h"
#include "support/random.h"

enum { TEXT = 2048, MOST_ROWS = 512, MOST_PORTS = 16, MOST_AXES = 6, WORK = 4096, POINTS = 1500 };

typedef struct row {
    char model[TEXT];
    const char *outputs, *requirement;
} row;

static row rows[MOST_ROWS];

static int read_rows(void)
{
    FILE *file = fopen(TEST_DATA "/onnx-rules.tsv", "r");
    int count = 0;

    while (file && count < MOST_ROWS && fgets(rows[count].model, TEXT, file)) {
        row *next = &rows[count];

        if (strtok(next->model, "\t\r\n")[0] == '#')
            continue;
        next->outputs = strtok(NULL, "\t\r\n");
        next->requirement = strtok(NULL, "\t\r\n");
        count++;
    }
    if (!file || count == MOST_ROWS || fclose(file) != 0)
        abort();
    return count;
}

static const char *type_name(dx_onnx_tensor tensor)
{
    static const char *const names[] = {"?",   "f32", "u8",   "i8",  "u16", "i16", "i32",
                                        "i64", "str", "bool", "f16", "f64", "u32", "u64"};

    ck_assert_int_lt(tensor.element_type, COUNT(names));
    return names[tensor.element_type];
}

#define APPEND(text, ...) snprintf((text) + strlen(text), TEXT - strlen(text), __VA_ARGS__)

/* Checks an output's type, and adds its shape to the source, with -1 for each `?`. */
static void expect_output(const row *given, char *source, dx_port port, const char *expected)
{
    dx_onnx_tensor tensor = tensor_named(port.name.data);
    char type[TEXT] = "";

    APPEND(type, "%s%s", tensor.is_sequence ? "seq " : "", type_name(tensor));
    ck_assert_msg(strncmp(expected, type, strlen(type)) == 0, "%s\n  %s is %s", given->model,
                  port.name.data, type);
    expected += strlen(type);

    bool has_shape = !tensor.is_sequence && strncmp(expected, " ?", 2) != 0;
    ck_assert_msg(dx_is_valid(tensor.shape) == has_shape, "%s\n  the rank of %s", given->model,
                  port.name.data);
    APPEND(source, "output `%zu` = %s(", strlen(source), *expected == '[' ? "as_strides" : "");
    for (expected = has_shape ? expected : "?"; *expected && *expected != ';'; expected++)
        if (*expected == '?')
            APPEND(source, "-1");
        else
            APPEND(source, "%c", *expected);
    APPEND(source, ")\n");
}

static dx_program *expected_program(const row *given, const dx_program *program)
{
    char source[TEXT] = "";
    const char *expected = given->outputs;

    for (size_t i = 0; i < dx_input_count(program); i++) {
        dx_port port = dx_input_port(program, i);

        APPEND(source, "input `input %zu`", i);
        if (port.rank != DX_DYNAMIC)
            APPEND(source, ": %.200s", printed(dx_onnx_tensor_at(model, i).shape));
        APPEND(source, "\n");
    }
    for (size_t i = 0; i < dx_parameter_count(program); i++) {
        dx_port port = dx_parameter_port(program, i);

        if (!port.is_data)
            APPEND(source, "param %s`%s`\n", port.is_signed ? "signed " : "", port.name.data);
    }
    APPEND(source, "require %s\n", given->requirement ? given->requirement : "true");
    for (size_t i = 0; i < dx_output_count(program); i++) {
        expected += strspn(expected, "; ");
        expect_output(given, source, dx_output_port(program, i), expected);
        expected += strcspn(expected, ";");
    }

    dx_program *reference = dx_compile_text(dx_string(source), NULL, &failure);
    ck_assert_msg(reference && !*expected, "%s: %s", source, failure.message);
    return reference;
}

static size_t random_below(uint64_t *state, size_t end)
{
    return (size_t)(random_bits(state) % end);
}

/* Mostly small, or at or beside a number in the row, so that its equalities and limits are met. */
static int64_t random_size(const row *given, uint64_t *state)
{
    const char *text =
        given->requirement && random_below(state, 2) ? given->requirement : given->model;
    const char *digits = text + random_below(state, strlen(text));

    digits += strcspn(digits, "0123456789");
    while (digits > text && isdigit((unsigned char)digits[-1]))
        digits--;
    if (!*digits || random_below(state, 3) == 0)
        return (int64_t)random_below(state, random_below(state, 2) ? 4 : 24);
    return strtoll(digits, NULL, 10) % 20000 + (random_below(state, 4) == 0);
}

typedef struct point {
    int64_t sizes[MOST_PORTS][MOST_AXES], parameters[MOST_PORTS], plain_parameters[MOST_PORTS];
    dx_dims inputs[MOST_PORTS];
    char text[TEXT];
} point;

static void choose_point(point *at, const row *given, const dx_program *program, uint64_t seed)
{
    uint64_t state = seed;
    size_t plain_count = 0;

    for (size_t i = 0; i < dx_input_count(program); i++) {
        dx_expr shape = dx_onnx_tensor_at(model, i).shape;
        bool has_rank = dx_kind_of(cx, shape) == DX_KIND_LIST;

        at->inputs[i] = (dx_dims){at->sizes[i],
                                  has_rank ? dx_operand_count(cx, shape) : random_below(&state, 4)};
        for (size_t axis = 0; axis < at->inputs[i].rank; axis++) {
            dx_expr size = has_rank ? dx_operand(cx, shape, axis) : (dx_expr){0};
            uint64_t state_of_name = has_rank ? seed ^ dx_hash(cx, size) : state + axis;

            if (!dx_get_constant(cx, size, &at->sizes[i][axis]))
                at->sizes[i][axis] = random_size(given, &state_of_name);
        }
    }
    for (size_t i = 0; i < dx_parameter_count(program); i++)
        if (!dx_parameter_port(program, i).is_data)
            at->plain_parameters[plain_count++] = at->parameters[i] =
                random_size(given, &state) - (int64_t)random_below(&state, 2);
}

static const char *describe(point *at, const dx_program *program)
{
    at->text[0] = '\0';
    for (size_t i = 0; i < dx_input_count(program); i++)
        APPEND(at->text, " %.200s", printed(dx_constant_list(cx, at->inputs[i])));
    return at->text;
}

typedef struct outcome {
    int64_t number;
    dx_dims dims;
} outcome;

static void read_outcome(outcome *found, const dx_program *program, const int64_t *work,
                         size_t index)
{
    found->number = dx_output_value(program, work, index);
    found->dims = dx_output_port(program, index).type == DX_TYPE_LIST
                      ? dx_output_dims(program, work, index)
                      : (dx_dims){&found->number, 1};
}

/* Notes each size that is expected to be unknown, and is. */
static bool is_as_expected(dx_dims found, dx_dims expected, unsigned *open, unsigned *unknown)
{
    for (size_t i = 0; i < found.rank && i < expected.rank; i++) {
        if (expected.dims[i] != DX_DYNAMIC && found.dims[i] != expected.dims[i])
            return false;
        *open |= (unsigned)(expected.dims[i] == DX_DYNAMIC) << i;
        *unknown |= (unsigned)(found.dims[i] == DX_DYNAMIC) << i;
    }
    return found.rank == expected.rank;
}

static void compare(const row *given, const dx_program *program, const dx_program *reference)
{
    static int64_t work[WORK], expected_work[WORK];
    unsigned open[MOST_PORTS] = {0}, unknown[MOST_PORTS] = {0};
    size_t input_count = dx_input_count(program), accepted = 0;
    uint64_t seeds = 1;
    point at = {0};

    for (int i = 0; i < POINTS; i++) {
        choose_point(&at, given, program, random_bits(&seeds));

        dx_status found = dx_run_partial(program, at.inputs, input_count, at.parameters, NULL,
                                         dx_parameter_count(program), work, WORK, NULL);
        dx_status expected = dx_run(reference, at.inputs, input_count, at.plain_parameters,
                                    dx_parameter_count(reference), expected_work, WORK, NULL);

        if ((found == DX_OK) != (expected == DX_OK))
            ck_abort_msg("%s\n  %s%s", given->model, found == DX_OK ? "accepts" : "refuses",
                         describe(&at, program));
        accepted += found == DX_OK;
        for (size_t k = 0; k < dx_output_count(program) && found == DX_OK; k++) {
            outcome ours, theirs;

            read_outcome(&ours, program, work, k);
            read_outcome(&theirs, reference, expected_work, k);
            if (!is_as_expected(ours.dims, theirs.dims, &open[k], &unknown[k]))
                ck_abort_msg("%s\n  output %zu is wrong at%s", given->model, k,
                             describe(&at, program));
        }
    }
    ck_assert_msg(accepted > 0, "%s\n  no input was accepted", given->model);
    ck_assert_msg(memcmp(open, unknown, sizeof open) == 0, "%s\n  a `?` is known", given->model);
}

START_TEST(a_rule_gives_its_row)
{
    static const char error_mark[] = "error: ";
    const row *given = &rows[_i];
    bool is_read = load(given->model) && infer(0);

    if (strncmp(given->outputs, error_mark, strlen(error_mark)) == 0) {
        ck_assert_msg(!is_read && strstr(failure.message, given->outputs + strlen(error_mark)),
                      "%s\n  %s", given->model, failure.message);
        return;
    }
    ck_assert_msg(is_read, "%s\n  %s", given->model, failure.message);

    dx_program *program = dx_compile(scope);
    refusal(DX_OK);

    dx_program *reference = expected_program(given, program);
    compare(given, program, reference);
    dx_program_free(program);
    dx_program_free(reference);
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, a_rule_gives_its_row, 0, read_rows());
}
