/* Threads share one program, and use separate contexts. ThreadSanitizer sees any race. */
#include <pthread.h>

#include "support/suite.h"
#include <dimexpr/dimexpr.h>

enum { THREADS = 4, WORDS = 512, BYTES = 16384 };

static const char source[] = "input x: [batch, width]\n"
                             "require width % 4 == 0, \"four heads\"\n"
                             "guard batch <= 500\n"
                             "output heads = reshape(x, [batch, 4, -1])\n"
                             "output half = x.numel // 2\n";

/* Check's assertions are not for threads, so each counts its right answers. */
typedef struct worker {
    pthread_t thread;
    const dx_program *program;
    int64_t number;
    int right;
} worker;

static void expect_of_each_thread(void *(*work)(void *), const dx_program *program, int right)
{
    worker workers[THREADS];

    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.program = program, .number = i + 1};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(workers[i].right, right);
}

static bool runs_rightly(const dx_program *program, int64_t batch, int64_t width)
{
    int64_t sizes[] = {batch, width}, work[WORDS];
    dx_dims input = {sizes, 2};
    dx_status expected = width % 4 ? DX_ERROR_REQUIREMENT : batch > 500 ? DX_MISS : DX_OK;
    dx_error error;

    if (dx_accepts(program, &input, 1, NULL, 0, work, WORDS) != expected ||
        dx_run(program, &input, 1, NULL, 0, work, WORDS, &error) != expected)
        return false;
    if (expected != DX_OK)
        return expected == DX_MISS || strstr(error.message, "four heads");
    return dx_output_dims(program, work, 0).dims[2] == width / 4 &&
           dx_output_value(program, work, 1) == batch * width / 2;
}

static void *use_shared_program(void *argument)
{
    worker *self = argument;
    char bytes[BYTES];

    for (int64_t batch = 1; batch <= 1000; batch++)
        self->right += runs_rightly(self->program, batch, batch * self->number);
    self->right += dx_emit_c(self->program, dx_string("shapes"), bytes, BYTES, NULL) > 0;

    size_t size = dx_program_save(self->program, 0, bytes, BYTES);
    dx_program *copy = size <= BYTES ? dx_program_load(bytes, size, NULL, NULL) : NULL;
    self->right += copy && runs_rightly(copy, 3, 8);
    dx_program_free(copy);
    return NULL;
}

START_TEST(share_one_program)
{
    dx_program *program = dx_compile_text(dx_string(source), NULL, NULL);

    ck_assert_ptr_nonnull(program);
    expect_of_each_thread(use_shared_program, program, 1002);
    dx_program_free(program);
}
END_TEST

static bool reasons_rightly(dx_context *cx, int64_t step)
{
    dx_scope *scope = dx_scope_new(cx);
    bool is_right = false;

    dx_parse_statements(scope, dx_string(source));
    dx_expr width = dx_parse(scope, dx_string("width"));
    dx_expr padded = dx_align(cx, width, dx_constant(cx, 4 * step));
    dx_prove_divisible(scope, dx_sub(cx, padded, width), dx_constant(cx, 4), &is_right);

    dx_program *program = dx_compile(scope);
    is_right = is_right && program && runs_rightly(program, step, 12);
    dx_program_free(program);
    dx_scope_free(scope);
    return is_right;
}

static void *use_own_contexts(void *argument)
{
    worker *self = argument;

    for (int64_t round = 0; round < 20; round++) {
        dx_context *cx = dx_context_new(NULL);

        self->right += reasons_rightly(cx, self->number + round);
        dx_context_reset(cx);
        self->right += reasons_rightly(cx, self->number);
        dx_context_free(cx);
    }
    return NULL;
}

START_TEST(use_separate_contexts)
{
    expect_of_each_thread(use_own_contexts, NULL, 40);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, share_one_program);
    tcase_add_test(tests, use_separate_contexts);
}
