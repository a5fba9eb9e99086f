/* Emitted C is compiled with every warning as an error, loaded, and compared with the bytecode. */
#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <dimexpr/compile.h>

#include "support/images.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/suite.h"

typedef int emitted_function(const int64_t *const *dims, const size_t *ranks, size_t input_count,
                             const int64_t *parameters, size_t parameter_count, int64_t *out,
                             size_t out_count, const char **why);

/* Puts the programs in one file as f0, f1 and so on, and loads that. */
static void *load_as_c(dx_program *const *programs, int count, const char *flags)
{
    char folder[] = "/tmp/dimexpr-XXXXXX", source[64], library[64], command[1024], name[16];

    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(source, sizeof source, "%s/shapes.c", folder);
    snprintf(library, sizeof library, "%s/shapes.so", folder);
    FILE *file = fopen(source, "w");
    for (int i = 0; i < count; i++) {
        snprintf(name, sizeof name, "f%d", i);
        size_t length = dx_emit_c(programs[i], dx_string(name), NULL, 0, NULL);
        char *text = malloc(length + 1);
        ck_assert_uint_eq(dx_emit_c(programs[i], dx_string(name), text, length + 1, NULL), length);
        fputs(text, file);
        free(text);
    }
    ck_assert_int_eq(fclose(file), 0);

    snprintf(command, sizeof command,
             "'%s' -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wmissing-prototypes "
             "-Werror -shared -fPIC %s %s -o %s",
             TEST_C_COMPILER, flags, source, library);
    ck_assert_msg(system(command) == 0, "this failed: %s", command);
    void *handle = dlopen(library, RTLD_NOW);
    ck_assert_ptr_nonnull(handle);
    ck_assert(remove(source) == 0 && remove(library) == 0 && rmdir(folder) == 0);
    return handle;
}

static emitted_function *function_at(void *library, int index)
{
    emitted_function *function;
    char name[16];

    snprintf(name, sizeof name, "f%d", index);
    void *symbol = dlsym(library, name);
    memcpy(&function, &symbol, sizeof function);
    return function;
}

/* Returns the function's text for its refusal, or NULL. */
static const char *compare_with_bytecode(emitted_function *function, const dx_program *program,
                                         const program_arguments *arguments)
{
    program_run run = run_program_on(program, arguments), emitted = run;
    const int64_t *dims[MOST_ARGUMENTS];
    const char *why = NULL;

    for (size_t i = 0; i < arguments->input_count; i++)
        dims[i] = arguments->sizes[i];
    emitted.work = calloc(dx_work_count(program), sizeof(int64_t));
    emitted.status =
        (dx_status)function(dims, arguments->ranks, arguments->input_count, arguments->parameters,
                            arguments->parameter_count, emitted.work, dx_work_count(program), &why);
    expect_same_runs(program, &run, &emitted);
    if ((why == NULL) != (run.status == DX_OK))
        ck_abort_msg("there is no text for \"%s\"", run.error.message);
    free(run.work);
    free(emitted.work);
    return why;
}

static void unload(void *library, dx_program *const *programs, int count)
{
    dlclose(library);
    for (int i = 0; i < count; i++)
        dx_program_free(programs[i]);
}

static const char *const random_flags[] = {"-O1", "-O0 -DDX_PORTABLE -ftrapv"};

START_TEST(random_programs_agree)
{
    dx_program *programs[40];
    uint64_t state = (uint64_t)_i;
    int successes = 0;

    for (int i = 0; i < COUNT(programs); i++)
        programs[i] = random_program(&state);
    void *library = load_as_c(programs, COUNT(programs), random_flags[_i]);
    for (int i = 0; i < COUNT(programs); i++) {
        emitted_function *function = function_at(library, i);
        for (int k = 0; k < 500; k++) {
            program_arguments arguments = random_arguments(programs[i], &state);
            successes += !compare_with_bytecode(function, programs[i], &arguments);
        }
    }
    ck_assert_int_gt(successes, 2000);
    unload(library, programs, COUNT(programs));
}
END_TEST

static const char *const edge_programs[] = {"a + b",
                                            "a - b",
                                            "a * b",
                                            "a // b",
                                            "a % b",
                                            "ceildiv(a, b)",
                                            "a / b",
                                            "a ** b",
                                            "align(a, b)",
                                            "-a + 0*b",
                                            "abs(a) + 0*b",
                                            "[a - b]",
                                            "a * a * a * b",
                                            "(a*a + 1) * b",
                                            "a // b > 0 or a > 0",
                                            "a > 0 and 6 % b == 0",
                                            "a // b if b != 0 else a",
                                            "a << b",
                                            "a >> b",
                                            "a & b",
                                            "a | b",
                                            "xor(a, b)",
                                            "gcd(a, b)",
                                            "lcm(a, b)",
                                            "isqrt(a)",
                                            "floor_log2(a)",
                                            "ceil_log2(a)",
                                            "next_power_of_2(a)",
                                            "a ** 9 * b",
                                            "floor(a * 0.7 + b)",
                                            "ceil(sqrt(a) - 0.3)",
                                            "round(float32(a) / 1.1)",
                                            "trunc(a % 0.7 * 1.1 ** b)",
                                            "in0.numel * b",
                                            "prod(in0[1:]) * b",
                                            "sum(in0[::-2])",
                                            "max(in0, default=0) - min(in0[:-1], default=0)",
                                            "in0[1:] == in0[:-1]",
                                            "[*in0[-2::-1], 3]"};

START_TEST(each_operator_agrees_on_its_edges)
{
    dx_program *programs[COUNT(edge_programs)];
    uint64_t state = 4;
    char text[100];

    for (int i = 0; i < COUNT(programs); i++) {
        snprintf(text, sizeof text, "%s given signed(a, b)", edge_programs[i]);
        programs[i] = compiled_from(text);
    }
    void *library = load_as_c(programs, COUNT(programs), random_flags[_i]);
    for (int i = 0; i < COUNT(programs); i++) {
        emitted_function *function = function_at(library, i);
        for (int k = 0; k < 20000; k++) {
            program_arguments arguments = random_arguments(programs[i], &state);
            compare_with_bytecode(function, programs[i], &arguments);
        }
    }
    unload(library, programs, COUNT(programs));
}
END_TEST

static const char *const models[] = {
    "bert",     "depth_anything", "efficientnet_b0", "gpt2", "llama_kv", "longformer",
    "resnet18", "resnet_fpn",     "squeezenet",      "swin", "t5",       "vit"};

static char *model_file(const char *model, const char *extension)
{
    char path[1024];
    size_t size;

    snprintf(path, sizeof path, "%s/programs/%s.%s", TEST_DATA, model, extension);
    return contents_of(path, &size);
}

/* From a row's "--in 2x37 --in 2x37". */
static program_arguments arguments_of_row(const char *row)
{
    program_arguments arguments = {0};

    for (char *end; strncmp(row, "--in ", 5) == 0; row = end + 1, arguments.input_count++) {
        size_t input = arguments.input_count;
        row += 4;
        do
            arguments.sizes[input][arguments.ranks[input]++] = strtoll(row + 1, &end, 10);
        while (*(row = end) == 'x');
    }
    return arguments;
}

START_TEST(models_agree)
{
    dx_program *programs[COUNT(models)];

    for (int i = 0; i < COUNT(models); i++) {
        char *source = model_file(models[i], "dx");
        programs[i] = compiled_from(source);
        free(source);
    }
    void *library = load_as_c(programs, COUNT(models), "-O0");
    for (int i = 0; i < COUNT(models); i++) {
        char *table = model_file(models[i], "tsv"), *rest = NULL;
        int successes = 0;
        for (char *row = strtok_r(table, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
            program_arguments arguments = arguments_of_row(row);
            bool is_refused =
                compare_with_bytecode(function_at(library, i), programs[i], &arguments);
            ck_assert_int_eq(is_refused, strstr(row, "\terror") != NULL);
            successes += !is_refused;
        }
        ck_assert_int_gt(successes, 0);
        free(table);
    }
    unload(library, programs, COUNT(models));
}
END_TEST

static const char *const hostile_texts[] = {"*/ #error",
                                            "/* ",
                                            "/*/",
                                            "?\?/",
                                            "?\?\?)",
                                            "\\",
                                            "\"); exit(1); (\"",
                                            "%s%n",
                                            "@$",
                                            "{0}{i0}{{",
                                            "int",
                                            "0",
                                            "words",
                                            "gr\xC3\xB6\xC3\x9F\x65 \xE2\x80\xAE"};

/* The text is the name of an input, a parameter and an output, and part of a guard's origin. */
static dx_program *program_named(const char *text, const char *origin)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_expr n = dx_add_parameter(scope, dx_string(text), false);

    dx_add_input(scope, dx_string(text), dx_list(cx, &n, 1));
    dx_require(scope, dx_gt(cx, n, dx_constant(cx, 2)), dx_string(origin));
    dx_add_output(scope, dx_string(text), n);
    dx_add_output(scope, dx_string(NULL), n);
    dx_program *program = dx_compile(scope);
    ck_assert_ptr_nonnull(program);
    dx_scope_free(scope);
    dx_context_free(cx);
    return program;
}

START_TEST(names_and_origins_stay_text)
{
    dx_program *programs[COUNT(hostile_texts)];
    char origins[COUNT(hostile_texts)][64];
    program_arguments low = arguments_from("[1] 1");

    for (int i = 0; i < COUNT(programs); i++) {
        snprintf(origins[i], sizeof origins[i], "%s\n\r\xFF%s", hostile_texts[i], hostile_texts[i]);
        programs[i] = program_named(hostile_texts[i], origins[i]);
    }
    void *library = load_as_c(programs, COUNT(programs), "-O0");
    for (int i = 0; i < COUNT(programs); i++) {
        const char *why = compare_with_bytecode(function_at(library, i), programs[i], &low);
        ck_assert_mem_eq(why, origins[i], strlen(origins[i]));
    }
    unload(library, programs, COUNT(programs));
}
END_TEST

static const struct {
    const char *text, *arguments, *why;
} refusals[] = {
    {"require true", "", NULL},
    {"[]", "[1] [2]", NULL},
    {"in1.d0", "[1]", "the count of inputs is wrong"},
    {"input x: [n]", "[1] [1]", "the count of inputs is wrong"},
    {"n", "", "the count of parameters is wrong"},
    {"n", "-1", "parameter `n` is negative"},
    {"in0.d2", "[3, 4]", "input 0 has the wrong rank"},
    {"input x: [n, n]", "[3, 4]",
     "axis 1 of input `x` has size ?, but must be n, which is ?: axis 0 of input `x` has the same "
     "name"},
    {"n given 1 <= n <= 4", "5", "1 <= n and n <= 4 does not hold"},
    {"1 // n", "0", "division by zero"},
    {"[n - 1]", "0", "an output has a negative size"},
    {"broadcast([n], [4])", "3", "cannot broadcast [?] with [4]: axis 0 has sizes ? and 4"},
};

START_TEST(refusals_say_why)
{
    dx_program *programs[COUNT(refusals)];

    for (int i = 0; i < COUNT(programs); i++)
        programs[i] = compiled_from(refusals[i].text);
    void *library = load_as_c(programs, COUNT(programs), "-O0");
    for (int i = 0; i < COUNT(programs); i++) {
        program_arguments arguments = arguments_from(refusals[i].arguments);
        const char *why = compare_with_bytecode(function_at(library, i), programs[i], &arguments);
        ck_assert_pstr_eq(why, refusals[i].why);
    }
    ck_assert_int_eq(function_at(library, 4)(NULL, NULL, 0, &(int64_t){1}, 1, NULL, 0, NULL),
                     DX_ERROR_ARGUMENT);
    unload(library, programs, COUNT(programs));
}
END_TEST

static const char *const bad_names[] = {"",     "2d",   "a-b",  "f()",    "\xC3\xA9",
                                        "int",  "main", "_Foo", "size_t", "INT64_C",
                                        "NULL", "abs",  "logf"};

START_TEST(a_name_that_c_cannot_take_is_refused)
{
    dx_program *program = compiled_from("1");
    char text[] = "old";
    dx_error error;

    ck_assert_uint_eq(dx_emit_c(program, dx_string(bad_names[_i]), text, sizeof text, &error), 0);
    ck_assert_int_eq(error.code, DX_ERROR_NAME);
    ck_assert_str_eq(text, "");
    ck_assert_uint_gt(dx_emit_c(program, dx_string("logits"), text, sizeof text, &error), 3);
    ck_assert_str_eq(text, "/*\n");
    ck_assert_uint_eq(dx_emit_c(NULL, dx_string("f"), NULL, 0, &error), 0);
    ck_assert_int_eq(error.code, DX_ERROR_ARGUMENT);
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_programs_agree, 0, COUNT(random_flags));
    tcase_add_loop_test(tests, each_operator_agrees_on_its_edges, 0, COUNT(random_flags));
    tcase_add_test(tests, models_agree);
    tcase_add_test(tests, names_and_origins_stay_text);
    tcase_add_test(tests, refusals_say_why);
    tcase_add_loop_test(tests, a_name_that_c_cannot_take_is_refused, 0, COUNT(bad_names));
}
