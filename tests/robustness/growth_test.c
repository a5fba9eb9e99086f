/* A call costs as much after a long run of its kind as after a short one. Every pass takes memory
 * in proportion to what it reads, so the cost is counted in the bytes that are asked for. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"

enum { SHORT_RUN = 640, LONG_RUN = 10 * SHORT_RUN, BATCH = 32 };

static size_t requested;
static dx_scope *callee;

static void *count_requests(void *state, void *block, size_t old_size, size_t new_size)
{
    (void)state;
    requested += new_size > old_size ? new_size - old_size : 0;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static dx_text numbered(int number)
{
    static char name[16];

    (void)snprintf(name, sizeof name, "s%d", number);
    return dx_string(name);
}

/* `text`, with the last link for `e` and its number for `i`. */
static dx_expr next_link(const char *text, dx_expr e, int i)
{
    dx_expr from[] = {expr_of("e"), expr_of("i")}, to[] = {e, dx_constant(cx, i)};

    return dx_substitute(cx, expr_of(text), from, to, COUNT(from));
}

/* Each of these adds a link. Unless it `asks`, it leaves out the call where it can. */
typedef dx_expr link_maker(const char *text, dx_expr e, int i, bool asks);

static dx_expr simplified_link(const char *text, dx_expr e, int i, bool asks)
{
    e = next_link(text, e, i);
    return asks ? dx_simplify(scope, dx_add(cx, e, expr_of("0"))) : e;
}

/* As a binding asks, leaving nothing behind. Each link has a symbol that the scope has not met. */
static dx_expr link_asked_about(const char *text, dx_expr e, int i, bool asks)
{
    dx_push(scope);
    dx_expr from[] = {expr_of("e"), expr_of("s")}, to[] = {e, dx_symbol(cx, numbered(i))};
    e = dx_substitute(cx, expr_of(text), from, to, COUNT(from));
    dx_pop(scope);
    if (asks) {
        dx_push_question(scope);
        dx_simplify(scope, e);
        dx_pop(scope);
    }
    return e;
}

/* The same, where each link also reads a traced tensor. */
static dx_expr traced_link_asked_about(const char *text, dx_expr e, int i, bool asks)
{
    dx_expr axis = dx_dim(cx, dx_trace_tensor(scope, (uint64_t)i, (dx_dims){NULL, 1}), 0);

    return link_asked_about(text, dx_add(cx, e, axis), i, asks);
}

static dx_expr bounded_link(const char *text, dx_expr e, int i, bool asks)
{
    e = dx_add_data_size(scope, numbered(i), expr_of("0"), next_link(text, e, i));
    if (asks)
        dx_upper_bound(scope, e);
    return e;
}

static dx_expr inlined_link(const char *text, dx_expr e, int i, bool asks)
{
    dx_expr shape = i == 0 ? expr_of("[n, p]") : e;

    (void)asks;
    if (i == 0)
        dx_parse_statements(callee, dx_string(text));
    dx_inline(scope, callee, &shape, 1, &e, 1);
    return e;
}

/* The links are sizes, and it asks for the rules of the first few. */
static dx_expr size_with_a_rule(const char *text, dx_expr e, int i, bool asks)
{
    dx_size_rule rule;
    int64_t nearest;
    bool is_found;

    if (!asks) {
        dx_require(scope, next_link(text, dx_symbol(cx, numbered(i)), i), dx_string(""));
        return e;
    }
    dx_size_rule_for(scope, dx_symbol(cx, numbered(i % SHORT_RUN)), &rule);
    dx_nearest_size(scope, rule.size, rule.condition, 5, DX_UP, &nearest, &is_found);
    ck_assert(is_found);
    return e;
}

static const struct {
    link_maker *add_link;
    const char *text;
} runs[] = {
    {simplified_link, "max(e - 1, p % (i + 2)) * 3 // 2"},
    {simplified_link, "(e * 3 + i) // p"},
    {simplified_link, "floor((e + p) * 0.7)"},
    {simplified_link, "e * (p + i)"},
    {link_asked_about, "e + s"},
    {link_asked_about, "e + s * in0.d1"},
    {traced_link_asked_about, "e + s"},
    {bounded_link, "e"},
    {bounded_link, "e + 1"},
    {bounded_link, "min(e + p, 3 * p)"},
    {inlined_link, "input x: [a, b]\noutput y = [a + 1, b]"},
    {inlined_link, "input x: [a, b]\nrequire a >= 1\noutput y = [(a + 1) // 2, 2 * b]"},
    {inlined_link, "input x: [a, b]\noutput y = [a // b + 1, b]"},
    {size_with_a_rule, "e % 8 == 0"},
};

/* The cheaper of two batches, since one may pay for a table that doubles. */
static size_t cost_after(int row, int length)
{
    static const dx_allocator counter = {count_requests, NULL};
    size_t least = SIZE_MAX;
    int i = 0;

    cx = dx_context_new(&counter);
    scope = dx_scope_new(cx);
    callee = dx_scope_new(cx);
    dx_expr e = expr_of("n");
    for (; i <= length; i++)
        e = runs[row].add_link(runs[row].text, e, i, i == length);
    for (int batch = 0; batch < 2; batch++) {
        requested = 0;
        for (int end = i + BATCH; i < end; i++)
            e = runs[row].add_link(runs[row].text, e, i, true);
        least = requested < least ? requested : least;
    }
    dx_scope_free(callee);
    close_fixture();
    return least;
}

START_TEST(costs_no_more_after_a_long_run)
{
    size_t early = cost_after(_i, SHORT_RUN), late = cost_after(_i, LONG_RUN);

    ck_assert_msg(late <= early + early / 4, "%s: %zu bytes became %zu", runs[_i].text, early,
                  late);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, costs_no_more_after_a_long_run, 0, COUNT(runs));
}
