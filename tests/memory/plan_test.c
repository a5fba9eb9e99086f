/* The calls of <dimexpr/memory.h>, and the samples beneath them. */
#include "memory/precedence.h"
#include "support/fixture.h"

static dx_expr offsets[4];

static dx_expr plan_one(const char *bytes, const dx_plan_options *options)
{
    dx_buffer buffer = {expr_of(bytes), 0, 0};

    return dx_plan_memory(scope, &buffer, 1, options, offsets);
}

static void expect_equal(dx_expr e, const char *text)
{
    bool is_equal;

    dx_prove_equal(scope, e, expr_of(text), &is_equal);
    ck_assert_msg(is_equal, "%s is not %s", printed(e), text);
}

static dx_status run_arena(dx_expr arena, int64_t parameter)
{
    int64_t work[256];

    dx_add_output(scope, dx_string(NULL), arena);
    dx_program *program = dx_compile(scope);
    refusal(DX_OK);
    dx_status status = dx_run(program, NULL, 0, &parameter, 1, work, COUNT(work), NULL);
    dx_program_free(program);
    return status;
}

START_TEST(gives_a_shapes_bytes)
{
    expect_equal(dx_shape_bytes(cx, expr_of("[n, 3]"), 4), "12 * n");
    expect_equal(dx_shape_bytes(cx, expr_of("in0"), 1), "in0.numel");
    ck_assert(!dx_is_valid(dx_shape_bytes(cx, expr_of("[n]"), -1)));
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT), "shape_bytes: the element size -1 is negative");
    dx_shape_bytes(cx, expr_of("n"), 4);
    refusal(DX_ERROR_TYPE);
}
END_TEST

START_TEST(simplifies_a_running_sum_of_bytes)
{
    dx_expr bytes = dx_shape_bytes(cx, expr_of("[b, s, 128]"), 4);
    dx_expr sum = dx_add(cx, dx_add(cx, expr_of("0 + b * 4"), bytes), bytes);

    ck_assert_str_eq(printed(dx_simplify(scope, sum)), "b * 4 + b * s * 1024");
}
END_TEST

START_TEST(shares_memory_between_lives)
{
    dx_buffer buffers[] = {{expr_of("n"), 0, 1},
                           {expr_of("3 * n"), 1, 2},
                           {expr_of("n"), 2, UINT32_MAX},
                           {expr_of("0"), 0, 9}};

    expect_equal(dx_plan_memory(scope, buffers, 4, &(dx_plan_options){.alignment = 1}, offsets),
                 "4 * n");
    ck_assert(dx_is_same(offsets[0], offsets[2]));
    ck_assert_str_eq(printed(offsets[3]), "0");
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    expect_equal(plan_one("n", NULL), "align(n, 64)");
    ck_assert_str_eq(printed(dx_plan_memory(scope, NULL, 0, NULL, NULL)), "0");
}
END_TEST

START_TEST(bounds_what_depends_on_data)
{
    dx_parse_statements(scope, dx_string("param n\nparam data found <= n\nparam data text\n"));
    dx_buffer buffers[] = {{expr_of("text"), 0, 1}, {expr_of("64 * found"), 0, 1}};

    expect_equal(dx_plan_memory(scope, buffers, 2, NULL, offsets), "64 * n");
    ck_assert(!dx_is_valid(offsets[0]));
    ck_assert_str_eq(printed(offsets[1]), "0");
    ck_assert_uint_eq(dx_find_peaks(scope, buffers, 1, NULL, NULL, 0), 0);
}
END_TEST

static const struct {
    const char *bytes;
    int64_t n;
    dx_status status;
} runs[] = {
    {"n - 100", 100, DX_OK},
    {"n - 100", 99, DX_ERROR_REQUIREMENT}, /* which would be aligned to 0 */
    {"n", INT64_MAX - 63, DX_OK},
    {"n", INT64_MAX - 62, DX_ERROR_OVERFLOW},
    {"n ** 40", 2, DX_OK},                             /* which overflows at most samples */
    {"n + 9223372036854775807", 0, DX_ERROR_OVERFLOW}, /* and this at all */
};

START_TEST(refuses_sizes_that_have_no_plan)
{
    ck_assert_int_eq(run_arena(plan_one(runs[_i].bytes, NULL), runs[_i].n), runs[_i].status);
}
END_TEST

START_TEST(finds_the_peaks)
{
    dx_buffer buffers[] = {{expr_of("64 * n"), 2, 3},
                           {expr_of("64 * n"), 3, 4},
                           {expr_of("64"), 5, 5},
                           {expr_of("n * n // 8"), 7, 8}};
    dx_plan_options options = {.alignment = 1};
    dx_peak peaks[2];

    dx_assume(scope, expr_of("n >= 1"));
    ck_assert_uint_eq(dx_find_peaks(scope, buffers, 4, &options, NULL, 0), 2);
    dx_find_peaks(scope, buffers, 4, &options, peaks, 2);
    expect_equal(peaks[0].bytes, "128 * n");
    ck_assert(peaks[0].step == 3 && peaks[1].step == 7);
    ck_assert_uint_eq(peaks[0].sample_count + peaks[1].sample_count, DX_PLAN_SAMPLES);

    options.typical = &(dx_typical_size){expr_of("n"), 2000, 100000};
    options.typical_count = 1;
    ck_assert_uint_eq(dx_find_peaks(scope, buffers, 4, &options, peaks, 2), 1);
    ck_assert_uint_eq(peaks[0].step, 7);
}
END_TEST

static bool always(void *state)
{
    (void)state;
    return true;
}

START_TEST(refuses_bad_arguments)
{
    dx_buffer buffers[] = {{expr_of("n - 1"), 0, 0}, {expr_of("n"), 3, 2}};
    dx_typical_size typical = {expr_of("n"), 9, 3};
    dx_plan_options options = {.typical = &typical, .typical_count = 1};

    ck_assert(!dx_is_valid(dx_plan_memory(scope, buffers, 2, NULL, offsets)));
    ck_assert_uint_eq(dx_find_peaks(scope, buffers, 1, NULL, NULL, 0), 0);
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT),
                     "plan_memory: buffer 1 ends at step 2, before it starts at step 3");
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    dx_find_peaks(scope, buffers, DX_MAX_BUFFERS + 1, NULL, NULL, 0);
    ck_assert_str_eq(refusal(DX_ERROR_LIMIT),
                     "find_peaks: 1048577 buffers are more than 1048576 (DX_MAX_BUFFERS)");
    plan_one("n", &(dx_plan_options){.alignment = -8});
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT), "plan_memory: the alignment -8 is negative");
    plan_one("n", &options);
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT),
                     "plan_memory: the typical range of `n`, from 9 to 3, is empty");
    typical.size = dx_symbol(cx, dx_string("mistyped"));
    plan_one("n", &options);
    refusal(DX_ERROR_NAME);
    options.typical_count = SIZE_MAX;
    plan_one("n", &options);
    refusal(DX_ERROR_LIMIT);
    plan_one("[n]", NULL);
    refusal(DX_ERROR_TYPE);
    plan_one("-1", NULL);
    refusal(DX_ERROR_REQUIREMENT);
    buffers[0].bytes = (dx_expr){0};
    dx_plan_memory(scope, buffers, 1, NULL, offsets);
    refusal(DX_ERROR_HANDLE);
    dx_set_interrupt(cx, always, NULL);
    plan_one("4", NULL);
    refusal(DX_ERROR_INTERRUPTED);
}
END_TEST

/* Every sample passes `fact`, and some sample passes `seen`. */
static const struct {
    const char *fact, *seen;
} samplings[] = {
    {"true", "a == 1 and b == 1 and c == 1"},
    {"true", "a == 0 and b > 0"},
    {"true", "a > 1000 and b < 10"},
    {"true", "a == 77 and b == 78"}, /* the examples */
    {"a >= 70", "a > 4096"},
    {"c == a + b + 5", "a > 100 and b > 100"},
    {"c == 1 or c == a + b + 5", "c > 2000 and a > 10 and b > 10"},
    {"a % 1024 == 77", "a > 2000"},
    {"2 * ceildiv(c, 512) == ceildiv(c, 256) and c % 256 == 0", "c > 1000"},
    {"ceildiv(c, 37) * 37 - c >= 35", "c > 1000"},
    {"a + b <= 448", "a > 100"},
    {"a * b >= 6000", "a < 10"},
    {"a * b == 6006", "a != 77"},
};

static bool holds_at_sample(const char *text, const dx_planning *planning, int sample)
{
    dx_expr names[] = {expr_of("a"), expr_of("b"), expr_of("c")}, values[3];
    dx_scope *empty = dx_scope_new(cx);
    int64_t holds = 0;

    for (int i = 0; i < 3; i++)
        values[i] = dx_constant(cx, planning->sizes.items[i].at[sample]);
    dx_get_constant(cx, dx_evaluate(empty, dx_substitute(cx, expr_of(text), names, values, 3)),
                    &holds);
    dx_scope_free(empty);
    return holds;
}

START_TEST(samples_what_the_scope_accepts)
{
    dx_buffer buffers[] = {{expr_of("a"), 0, 0}, {expr_of("b"), 1, 1}, {expr_of("c"), 2, 2}};
    dx_planning planning;
    bool is_seen = false;

    dx_set_example(scope, buffers[0].bytes, 77);
    dx_set_example(scope, buffers[1].bytes, 78);
    dx_assume(scope, expr_of(samplings[_i].fact));
    dx_mark mark = dx_scope_begin(scope);
    ck_assert(dx_read_buffers(&planning, scope, buffers, 3, &(dx_plan_options){.alignment = 1},
                              "dx_test"));
    dx_scope_end(scope, mark);
    for (int sample = 0; sample < DX_PLAN_SAMPLES; sample++) {
        ck_assert_msg(holds_at_sample(samplings[_i].fact, &planning, sample), "sample %d", sample);
        is_seen |= holds_at_sample(samplings[_i].seen, &planning, sample);
    }
    dx_arena_free(&planning.arena);
    ck_assert(is_seen);
}
END_TEST

/* Three blocks in a chain need the height of two, but piled up they take three. */
START_TEST(piles_blocks_up_once_the_steps_are_spent)
{
    dx_block blocks[] = {{.first = 0, .last = 0}, {.first = 0, .last = 1}, {.first = 1, .last = 1}};
    dx_planning planning = {scope, dx_arena_on(&cx->memory), .blocks = {blocks, 3, 3}};
    dx_heights size = {{1}};
    dx_vertex vertices[3];
    dx_precedence graph = {vertices, 3, .steps_left = _i ? 0 : 1000};

    for (uint32_t i = 0; i < 3; i++)
        vertices[i] = (dx_vertex){.block = i, .size = &size};
    ck_assert(dx_connect_vertices(&graph, &planning));
    for (uint32_t i = 0; i < 3; i++)
        dx_insert_vertex(&graph, i, false);
    ck_assert_int_eq(dx_path_through(&vertices[2], 0), _i ? 3 : 2);
    dx_arena_free(&planning.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, gives_a_shapes_bytes);
    tcase_add_test(tests, simplifies_a_running_sum_of_bytes);
    tcase_add_test(tests, shares_memory_between_lives);
    tcase_add_test(tests, bounds_what_depends_on_data);
    tcase_add_loop_test(tests, refuses_sizes_that_have_no_plan, 0, COUNT(runs));
    tcase_add_test(tests, finds_the_peaks);
    tcase_add_test(tests, refuses_bad_arguments);
    tcase_add_loop_test(tests, samples_what_the_scope_accepts, 0, COUNT(samplings));
    tcase_add_loop_test(tests, piles_blocks_up_once_the_steps_are_spent, 0, 2);
}
