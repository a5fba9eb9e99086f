/* How near plans come to the most bytes that are live at once, at sizes that are no samples. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/random.h"

enum { MOST_BUFFERS = 8192, NONE = -1 };

static dx_buffer buffers[MOST_BUFFERS];
static uint32_t count;

static void open_graph(void)
{
    count = 0;
    dx_parse_statements(scope, dx_string("param batch\nparam seq\nparam past\n"));
}

/* Adds a step that reads up to two buffers, and returns the one that it makes. */
static int make(const char *bytes, int left, int right)
{
    ck_assert_uint_lt(count, MOST_BUFFERS);
    if (left != NONE)
        buffers[left].last = count;
    if (right != NONE)
        buffers[right].last = count;
    buffers[count] = (dx_buffer){expr_of(bytes), count, count};
    return (int)count++;
}

static const char hidden[] = "batch * seq * 1024", wide[] = "batch * seq * 2816";
static const char row[] = "batch * seq * 4", fresh[] = "batch * seq * 256";
static const char cache[] = "batch * (past + seq) * 256", keys[] = "batch * (past + seq) * 1024";
static const char scores[] = "batch * seq * (past + seq) * 32";

static int normalize(int x)
{
    return make(hidden, make(hidden, x, make(row, make(hidden, x, NONE), NONE)), NONE);
}

/* A decoder with grouped attention, whose caches are outputs. */
static void add_decoder(int layers)
{
    int mask = make("batch * seq * (past + seq) * 4", NONE, NONE), x = make(hidden, NONE, NONE);

    for (int layer = 0; layer < layers; layer++) {
        int normed = normalize(x), query = make(hidden, normed, NONE);
        int key = make(cache, make(fresh, normed, NONE), NONE);
        int value = make(cache, make(fresh, normed, NONE), NONE);
        int all_keys = make(keys, key, NONE), all_values = make(keys, value, NONE);
        int weights = make(scores, make(scores, make(scores, query, all_keys), mask), NONE);

        x = make(hidden, make(hidden, make(hidden, weights, all_values), NONE), x);
        normed = normalize(x);
        int gate = make(wide, make(wide, normed, NONE), NONE);
        x = make(hidden, make(hidden, make(wide, make(wide, normed, NONE), gate), NONE), x);
        buffers[key].last = buffers[value].last = MOST_BUFFERS;
    }
    make("batch * seq * 8000", normalize(x), NONE);
}

/* Each activation is kept for the backward pass, which leaves a gradient for each weight. */
static void add_training(int layers)
{
    int x = NONE;

    for (int layer = 0; layer < layers; layer++)
        x = make(hidden, make(wide, make(wide, x, NONE), NONE), NONE);
    for (int saved = x; saved >= 0; saved -= 3) {
        int gradient = make("65536", x, saved);
        buffers[gradient].last = MOST_BUFFERS;
        x = make(hidden, make(wide, x, saved - 1), NONE);
    }
}

/* Each buffer outlives the next hundred: no lifetimes nest. */
static void add_queue(int length)
{
    for (int i = 0; i < length; i++)
        make(hidden, i >= 100 ? i - 100 : NONE, NONE);
}

/* One tangled block, over and over. Inserting the largest first leaves it a sixth too large. */
static void add_tangles(int repeats)
{
    static const char *const sizes[] = {hidden, wide, keys, scores, "batch * seq * 2048"};

    for (int i = 0; i < repeats; i++) {
        uint64_t state = 2;
        int first = make(hidden, NONE, NONE);

        for (int k = 1; k < 24; k++) {
            int earlier = first + (int)random_between(&state, k > 6 ? k - 6 : 0, k - 1);
            make(sizes[random_between(&state, 0, COUNT(sizes) - 1)], first + k - 1, earlier);
        }
    }
}

static int64_t most_live_bytes(const dx_program *program, const int64_t *work)
{
    static int64_t changes[MOST_BUFFERS + 2];
    int64_t live = 0, most = 0;

    memset(changes, 0, sizeof changes);
    for (uint32_t i = 0; i < count; i++) {
        int64_t bytes = (dx_output_value(program, work, 1 + i) + 63) / 64 * 64;
        changes[buffers[i].first] += bytes;
        changes[buffers[i].last + 1] -= bytes;
    }
    for (int step = 0; step <= MOST_BUFFERS; step++) {
        live += changes[step];
        most = live > most ? live : most;
    }
    return most;
}

/* The arena's greatest excess over the live bytes, in thousandths. */
static int64_t worst_excess(void)
{
    static const int64_t points[][3] = {{1, 1, 0},   {1, 1, 700}, {9, 1, 3000},
                                        {1, 37, 0},  {3, 300, 0}, {2, 5000, 0},
                                        {50, 6, 41}, {1, 90, 90}, {1, 10, 5}};
    static dx_expr offsets[MOST_BUFFERS];
    int64_t worst = 0;

    dx_add_output(scope, dx_string(NULL), dx_plan_memory(scope, buffers, count, NULL, offsets));
    for (uint32_t i = 0; i < count; i++)
        dx_add_output(scope, dx_string(NULL), buffers[i].bytes);
    dx_program *program = dx_compile(scope);
    refusal(DX_OK);
    size_t words = dx_work_count(program);
    int64_t *work = calloc(words, sizeof *work);
    for (int i = 0; i < COUNT(points); i++) {
        ck_assert_int_eq(dx_run(program, NULL, 0, points[i], 3, work, words, NULL), DX_OK);
        int64_t arena = dx_output_value(program, work, 0), least = most_live_bytes(program, work);
        ck_assert_int_ge(arena, least);
        int64_t excess = (arena - least) * 1000 / least;
        worst = excess > worst ? excess : worst;
    }
    free(work);
    dx_program_free(program);
    return worst;
}

static const struct {
    void (*add)(int size);
    int size;
} graphs[] = {
    {add_decoder, 2},    {add_decoder, 12}, {add_decoder, 80}, {add_training, 8},
    {add_training, 200}, {add_queue, 2000}, {add_tangles, 1},  {add_tangles, 60},
};

START_TEST(comes_near_the_live_bytes)
{
    open_graph();
    graphs[_i].add(graphs[_i].size);
    ck_assert_int_le(worst_excess(), 10);
}
END_TEST

static size_t requested;

static void *count_requests(void *state, void *block, size_t old_size, size_t new_size)
{
    (void)state;
    requested += new_size > old_size ? new_size - old_size : 0;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static size_t bytes_to_plan(void (*add)(int size), int size)
{
    static dx_expr offsets[MOST_BUFFERS];
    dx_allocator allocator = {count_requests, NULL};

    close_fixture();
    cx = dx_context_new(&allocator);
    scope = dx_scope_new(cx);
    open_graph();
    add(size);
    requested = 0;
    dx_plan_memory(scope, buffers, count, NULL, offsets);
    return requested;
}

/* The pairs of buffers that are live together grow a hundredfold. */
START_TEST(long_lives_cost_linear_memory)
{
    size_t few = bytes_to_plan(add_training, 120);
    ck_assert_uint_lt(bytes_to_plan(add_training, 1200), 12 * few);
}
END_TEST

/* The sum may change with the planner, but not from one machine or build to another. */
START_TEST(is_the_same_on_every_machine)
{
    static dx_expr offsets[MOST_BUFFERS];
    int64_t sum = 0, offset;

    open_graph();
    add_tangles(2);
    add_decoder(2);
    dx_plan_memory(scope, buffers, count, NULL, offsets);
    dx_parse(scope, dx_string("0 given batch = 3, seq = 5, past = 7"));
    for (uint32_t i = 0; i < count; i++) {
        ck_assert(dx_get_constant(cx, dx_evaluate(scope, offsets[i]), &offset));
        sum += offset * i;
    }
    ck_assert_int_eq(sum, 277554304);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, comes_near_the_live_bytes, 0, COUNT(graphs));
    tcase_add_test(tests, long_lives_cost_linear_memory);
    tcase_add_test(tests, is_the_same_on_every_machine);
}
