#include "support/fixture.h"
#include "support/random.h"
#include "support/random_scope.h"

static const struct {
    const char *a, *b;
    bool is_same;
} pairs[] = {
    {"h * w", "w * h", true},
    {"(h + 1) * (w + 1) - 1", "w + h * w + h", true},
    {"(h - 1) // 2 + 1", "ceildiv(h, 2)", true},
    {"h // 2 // 3", "h // 6", true},
    {"max(h * 2, w)", "max(w, h + h)", true},
    {"h + w - w", "h", true},
    {"h < w", "w >= h + 1", true},
    {"h == w + 1", "w == h - 1", true},
    {"[h * w, 2 + 2]", "[w * h, 4]", true},
    {"[h, w].numel", "w * h", true},
    {"h * w", "h + w", false},
    {"h // 2 * 2", "h", false},
    {"[h, w]", "[w, h]", false},
    {"h - h", "h < h", false},
};

START_TEST(is_equal_for_spellings_of_one_size)
{
    uint64_t a = dx_key(scope, expr_of(pairs[_i].a)), b = dx_key(scope, expr_of(pairs[_i].b));

    ck_assert(a != 0 && b != 0);
    ck_assert((a == b) == pairs[_i].is_same);
    dx_assume(scope, expr_of("h == 2 * w"));
    ck_assert_uint_eq(dx_key(scope, expr_of(pairs[_i].a)), a);
}
END_TEST

START_TEST(has_a_form_that_compares_across_contexts)
{
    dx_context *other = dx_context_new(NULL);
    dx_scope *elsewhere = dx_scope_new(other);
    dx_expr a = dx_canonical(scope, expr_of(pairs[_i].a));
    dx_expr b = dx_canonical(elsewhere, dx_parse(elsewhere, dx_string(pairs[_i].b)));

    ck_assert(dx_is_valid(a) && dx_is_same(a, dx_copy(cx, other, b)) == pairs[_i].is_same);
    dx_scope_free(elsewhere);
    dx_context_free(other);
}
END_TEST

START_TEST(refuses_a_fraction)
{
    ck_assert_uint_eq(dx_key(scope, expr_of("h / 2")), 0);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE), "`h / 2` has no key: it need not be a whole number");
}
END_TEST

static void expect_equal_values(random_scope *r, dx_expr a, dx_expr b)
{
    for (int trial = 0; trial < 20; trial++) {
        int64_t point[SYMBOL_COUNT], of_a, of_b;
        for (size_t i = 0; i < SYMBOL_COUNT; i++)
            point[i] = random_between(&r->g.state, -9, 9);
        if (value_at(r, a, point, &of_a) == REFERENCE_VALUE &&
            value_at(r, b, point, &of_b) == REFERENCE_VALUE && of_a != of_b)
            fail_on_query(r, "one key, but two values", dx_eq(r->cx, a, b), point);
    }
}

START_TEST(random_expressions_with_one_key_are_equal)
{
    enum { GROUP = 40 };
    uint64_t first = setting("DX_TEST_SEED", 0), shared = 0;

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 100); seed++) {
        random_scope r;
        dx_expr group[GROUP];
        uint64_t keys[GROUP];
        open_random_scope(&r, seed, GENERATE_SYMBOLIC_DIVISORS | GENERATE_CHOICES, MOST_FACTS);
        for (int i = 0; i < GROUP; i++) {
            group[i] = generate_integer(&r.g, 2);
            keys[i] = dx_key(r.scope, group[i]);
            for (int j = 0; j < i; j++)
                if (keys[i] == keys[j] && !dx_is_same(group[i], group[j])) {
                    expect_equal_values(&r, group[i], group[j]);
                    shared++;
                }
        }
        close_random_scope(&r);
    }
    ck_assert_uint_gt(shared, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, is_equal_for_spellings_of_one_size, 0, COUNT(pairs));
    tcase_add_loop_test(tests, has_a_form_that_compares_across_contexts, 0, COUNT(pairs));
    tcase_add_test(tests, refuses_a_fraction);
    tcase_add_test(tests, random_expressions_with_one_key_are_equal);
}
