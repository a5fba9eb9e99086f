#include <dimexpr/parse.h>
#include <dimexpr/scope.h>
#include <stdio.h>

#include "base/writer.h"
#include "expr/print.h"
#include "policy/guards.h"
#include "support/random.h"
#include "support/random_scope.h"
#include "support/suite.h"

enum { MOST_GUARDS = 400, MOST_NAMES = 4 };

typedef enum fate { ACCEPTED, REFUSED, MISSED, OVERFLOWED } fate;

/* A scope's guards as written, and the checks that pruning leaves. */
typedef struct guard_list {
    dx_expr conditions[MOST_GUARDS];
    dx_guard_kind kinds[MOST_GUARDS];
    size_t count;
} guard_list;

static void list_guards(dx_scope *scope, guard_list *written, guard_list *pruned)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_checks checks = {0};

    written->count = dx_guard_count(scope);
    ck_assert(written->count <= MOST_GUARDS && dx_prune_guards(scope, &arena, &checks));
    for (size_t i = 0; i < written->count; i++)
        written->conditions[i] = dx_get_guard(scope, i, &written->kinds[i], NULL);
    pruned->count = checks.count;
    for (size_t i = 0; i < checks.count; i++) {
        pruned->conditions[i] = dx_wrap(scope->cx, checks.items[i].condition);
        pruned->kinds[i] = written->kinds[checks.items[i].guard];
    }
    dx_arena_free(&arena);
}

static fate fate_of(dx_context *cx, const guard_list *guards, reference_point point)
{
    int64_t value;

    for (size_t i = 0; i < guards->count; i++) {
        if (reference_evaluate(cx, guards->conditions[i], point, &value) == REFERENCE_OVERFLOW)
            return OVERFLOWED;
        if (!value)
            return guards->kinds[i] == DX_GUARD_DECISION ? MISSED : REFUSED;
    }
    return ACCEPTED;
}

static const struct {
    const char *source, *checks;
} prunings[] = {
    {"", ""},
    {"require n >= 1\nrequire n >= 2", "n >= 2;"},
    {"require n >= 2\nrequire n >= 1", "n >= 2;"},
    {"require n % 2 == 0\nrequire n % 4 == 0", "n % 4 == 0;"},
    {"require n <= 9\nrequire n <= m\nrequire m <= 9", "n <= m;m <= 9;"},
    {"require n >= 2\nguard n >= 1", "n >= 2;"},
    {"require n >= 1\nguard n >= 2", "n >= 1;n >= 2;"},
    {"guard n >= 1\nrequire n >= 2", "n >= 1;n >= 2;"},
    {"require n >= 1\nguard m >= 5\nrequire n >= 2", "n >= 1;m >= 5;n >= 2;"},
    {"require n * m <= 100\nrequire m >= 1\nrequire 3 * n * m <= 100", "m >= 1;m * n <= 33;"},
};

START_TEST(leaves_these_checks)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    guard_list written, pruned;
    char text[200];
    dx_writer writer = dx_writer_on(text, sizeof text);

    dx_parse_statements(scope, dx_string("param n\nparam m"));
    ck_assert_int_eq(dx_parse_statements(scope, dx_string(prunings[_i].source)), DX_OK);
    list_guards(scope, &written, &pruned);
    for (size_t i = 0; i < pruned.count; i++) {
        dx_write_node(cx, &writer, dx_unwrap(cx, pruned.conditions[i]));
        dx_write(&writer, ";");
    }
    ck_assert_str_eq(text, prunings[_i].checks);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

START_TEST(keeps_only_the_strongest_of_many_bounds)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    guard_list written, pruned;

    for (int64_t i = 0; i < MOST_GUARDS; i++) {
        dx_expr symbol = dx_symbol(cx, dx_string(i % 2 ? "n" : "m"));
        dx_assume(scope, dx_gt(cx, symbol, dx_constant(cx, i)));
    }
    list_guards(scope, &written, &pruned);
    ck_assert_uint_eq(written.count, MOST_GUARDS);
    ck_assert_uint_eq(pruned.count, 2);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

/* Says whether pruning dropped a guard. */
static bool check_random_program(uint64_t seed)
{
    random_scope r;
    guard_list written, pruned;

    open_random_scope(&r, seed, GENERATE_ALL & ~(unsigned)GENERATE_EXTREMES, MOST_FACTS);
    for (int i = 0; i < 6; i++) {
        dx_expr condition = generate_condition(&r.g, (int)random_between(&r.g.state, 1, 3));
        (random_bits(&r.g.state) % 3 ? dx_require : dx_add_decision)(r.scope, condition,
                                                                     dx_string(""));
        dx_take_error(r.cx, NULL);
    }
    list_guards(r.scope, &written, &pruned);
    for (int n = 0; n < 7 * 7 * 7; n++) {
        int64_t values[SYMBOL_COUNT];
        reference_point point = {r.symbols, values, SYMBOL_COUNT};
        for (int i = 0, rest = n; i < SYMBOL_COUNT; i++, rest /= 7)
            values[i] = rest % 7 - (r.is_signed[i] ? 3 : 0);
        fate before = fate_of(r.cx, &written, point), after = fate_of(r.cx, &pruned, point);
        if (before != after && before != OVERFLOWED && after != OVERFLOWED)
            fail_on_query(&r, "pruning changes an input's fate", written.conditions[0], values);
    }
    close_random_scope(&r);
    return pruned.count < written.count;
}

START_TEST(changes_no_fate_in_random_programs)
{
    uint64_t count = setting("DX_TEST_COUNT", 500), first = setting("DX_TEST_SEED", 0), pruned = 0;

    for (uint64_t seed = first; seed < first + count; seed++)
        pruned += check_random_program(seed);
    ck_assert_uint_ge(pruned, count / 5);
}
END_TEST

typedef struct model {
    dx_context *cx;
    guard_list written, pruned;
    dx_expr names[MOST_NAMES];
    int64_t sizes[MOST_NAMES];
    size_t name_count;
} model;

static const char *const model_names[] = {
    "bert",     "depth_anything", "efficientnet_b0", "gpt2", "llama_kv", "longformer",
    "resnet18", "resnet_fpn",     "squeezenet",      "swin", "t5",       "vit"};

static void read_model(model *m, const char *name)
{
    static char source[1 << 20];
    char path[1000];
    dx_scope *scope = dx_scope_new(m->cx);

    (void)snprintf(path, sizeof path, "%s/programs/%s.dx", TEST_DATA, name);
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    dx_text text = {source, fread(source, 1, sizeof source, file)};
    (void)fclose(file);
    ck_assert_int_eq(dx_parse_statements(scope, text), DX_OK);
    list_guards(scope, &m->written, &m->pruned);

    dx_expr all = dx_boolean(m->cx, true);
    for (size_t i = 0; i < m->written.count; i++)
        all = dx_and(m->cx, all, m->written.conditions[i]);
    m->name_count = dx_find(m->cx, all, DX_KIND_SYMBOL, m->names, MOST_NAMES);
    ck_assert_uint_le(m->name_count, MOST_NAMES);
    dx_scope_free(scope);
}

static bool is_accepted_by(model *m, const guard_list *guards)
{
    return fate_of(m->cx, guards, (reference_point){m->names, m->sizes, m->name_count}) == ACCEPTED;
}

static void check_sizes(model *m)
{
    ck_assert(is_accepted_by(m, &m->written) == is_accepted_by(m, &m->pruned));
}

/* From accepted sizes, moves one toward `outside` and checks both sides of an edge on the way. */
static bool check_edge(model *m, int64_t *size, int64_t outside)
{
    int64_t start = *size, inside = start;

    *size = outside;
    bool has_edge = !is_accepted_by(m, &m->pruned);
    while (has_edge && dx_magnitude(inside - outside) > 1) {
        *size = (inside + outside) / 2;
        *(is_accepted_by(m, &m->pruned) ? &inside : &outside) = *size;
    }
    *size = outside;
    check_sizes(m);
    *size = inside;
    check_sizes(m);
    *size = start;
    return has_edge;
}

START_TEST(changes_no_fate_on_either_side_of_a_models_guards)
{
    model m = {.cx = dx_context_new(NULL)};
    uint64_t state = 1;
    int edges = 0;

    read_model(&m, model_names[_i]);
    for (int tries = 0; tries < 100000 && edges < 40; tries++) {
        for (size_t i = 0; i < m.name_count; i++) {
            int64_t most = INT64_C(4) << random_between(&state, 0, 9);
            m.sizes[i] = random_between(&state, 0, most);
        }
        if (tries < 200)
            check_sizes(&m);
        for (size_t i = 0; i < m.name_count && is_accepted_by(&m, &m.pruned); i++) {
            edges += check_edge(&m, &m.sizes[i], 0);
            edges += check_edge(&m, &m.sizes[i], INT64_C(1) << 32);
        }
    }
    ck_assert_int_ge(edges, 40);
    dx_context_free(m.cx);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, leaves_these_checks, 0, COUNT(prunings));
    tcase_add_test(tests, keeps_only_the_strongest_of_many_bounds);
    tcase_add_test(tests, changes_no_fate_in_random_programs);
    tcase_add_loop_test(tests, changes_no_fate_on_either_side_of_a_models_guards, 0,
                        COUNT(model_names));
}
