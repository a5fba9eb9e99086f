/* Random plans, compiled and run at random sizes, are checked against the buffers themselves. */
#include <stdlib.h>

#include "support/fixture.h"
#include "support/random.h"

enum { MOST_BUFFERS = 400, SYMBOLS = 3, PLANS = 200, RUNS = 40 };

static const char *const size_texts[] = {
    "a",         "b * 4",      "a * b * 3",     "a * a * b", "c * 100",          "0",
    "1",         "4096",       "ceildiv(a, 3)", "a + b + c", "max(a - b, 0)",    "c % 5 * 64",
    "a * c * 2", "min(a, 70)", "b // 2 * c",    "a * 64",    "b if c > 9 else a"};

static const char *const fact_texts[] = {"true",         "true",      "a % 32 == 12", "c == a + b",
                                         "a + b <= 448", "b >= 5000", "a * b == 196"};

typedef struct random_plan {
    size_t count;
    int64_t alignment;
    dx_buffer buffers[MOST_BUFFERS];
    dx_program *sizes, *plan;
} random_plan;

static dx_scope *scope_with(const char *fact)
{
    dx_scope *made = dx_scope_new(cx);

    dx_parse_statements(made, dx_string("param a\nparam b\nparam c\n"));
    dx_assume(made, expr_of(fact));
    return made;
}

/* Few buffers or many, and short lives, long ones or both. */
static void make_random_plan(random_plan *made, uint64_t *state)
{
    static const int64_t alignments[] = {0, 0, 1, 3, 4096};
    dx_scope *planned = scope_with(fact_texts[random_between(state, 0, COUNT(fact_texts) - 1)]);
    dx_scope *measured = scope_with("true");
    dx_plan_options options = {.alignment = alignments[random_between(state, 0, 4)]};
    dx_expr offsets[MOST_BUFFERS];

    made->alignment = options.alignment ? options.alignment : DX_DEFAULT_ALIGNMENT;
    made->count =
        (size_t)random_between(state, 0, random_between(state, 0, 29) ? 24 : MOST_BUFFERS);
    int64_t steps = random_between(state, 0, (int64_t)made->count);
    int64_t rarity = random_between(state, 0, 3);
    for (size_t i = 0; i < made->count; i++) {
        int64_t first = random_between(state, 0, steps);
        int64_t life = random_between(state, 0, random_between(state, 0, rarity) ? 3 : steps);
        dx_expr bytes = expr_of(size_texts[random_between(state, 0, COUNT(size_texts) - 1)]);
        made->buffers[i] = (dx_buffer){bytes, (uint32_t)first, (uint32_t)(first + life)};
        dx_add_output(measured, dx_string(NULL), bytes);
    }
    dx_add_output(planned, dx_string(NULL),
                  dx_plan_memory(planned, made->buffers, made->count, &options, offsets));
    for (size_t i = 0; i < made->count; i++)
        dx_add_output(planned, dx_string(NULL), offsets[i]);
    made->sizes = dx_compile(measured);
    made->plan = dx_compile(planned);
    ck_assert(made->sizes && made->plan);
    dx_scope_free(measured);
    dx_scope_free(planned);
}

/* The outputs, which the caller frees, or NULL. */
static int64_t *run_at(const dx_program *program, const int64_t *point, dx_status *status)
{
    size_t words = dx_work_count(program), count = dx_output_count(program);
    int64_t *work = calloc(words + 1, sizeof *work), *values = NULL;

    *status = dx_run(program, NULL, 0, point, SYMBOLS, work, words, NULL);
    if (*status == DX_OK)
        values = calloc(count + 1, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = dx_output_value(program, work, i);
    free(work);
    return values;
}

static size_t count_faults(const random_plan *made, const int64_t *sizes, int64_t arena,
                           const int64_t *offsets)
{
    size_t faults = arena % made->alignment != 0;

    for (size_t i = 0; i < made->count; i++) {
        dx_buffer buffer = made->buffers[i];

        faults += offsets[i] < 0 || offsets[i] % made->alignment || offsets[i] > arena - sizes[i];
        for (size_t j = 0; j < i && sizes[i] > 0; j++)
            faults += buffer.first <= made->buffers[j].last &&
                      made->buffers[j].first <= buffer.last && sizes[j] > 0 &&
                      offsets[i] - offsets[j] < sizes[j] && offsets[j] - offsets[i] < sizes[i];
    }
    return faults;
}

START_TEST(live_buffers_never_overlap)
{
    static random_plan made;
    int passed = 0, overflowed = 0;

    for (uint64_t seed = 0; seed < PLANS; seed++) {
        uint64_t state = seed;

        make_random_plan(&made, &state);
        for (int run = 0; run < RUNS; run++) {
            int64_t point[SYMBOLS];
            dx_status status;

            for (int i = 0; i < SYMBOLS; i++)
                point[i] = random_magnitude(&state, run % 4 ? 3 + run / 2 : 62, false);
            int64_t *sizes = run_at(made.sizes, point, &status);
            int64_t *plan = run_at(made.plan, point, &status);
            if (sizes && plan)
                ck_assert_msg(count_faults(&made, sizes, plan[0], plan + 1) == 0, "seed %d, run %d",
                              (int)seed, run);
            passed += sizes && plan;
            overflowed += sizes && status == DX_ERROR_OVERFLOW;
            free(sizes);
            free(plan);
        }
        dx_program_free(made.sizes);
        dx_program_free(made.plan);
    }
    ck_assert_int_gt(passed, PLANS * RUNS / 5);
    ck_assert_int_gt(overflowed, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, live_buffers_never_overlap);
}
