/* Which sizes work: how sets are spelled, the rules of programs, and the calls of sizes.h. */
#include <stdio.h>

#include "support/fixture.h"
#include "support/query.h"
#include "support/table.h"

#define SKIP(low, high) "2*ceildiv(h, " #low ") == ceildiv(h, " #high ")"

static const text_row conditions[] = {
    {simplified,
     SKIP(32, 16) " and " SKIP(16, 8) " and " SKIP(8, 4) " and " SKIP(4, 2) " and " SKIP(2, 1),
     "h % 32 == 0"},
    {simplified,
     "let a = (h - 4) // 2\nlet b = (a - 4) // 2\nlet c = (b - 4) // 2\nlet d = (c - 4) // 2\n"
     "2*a == h - 4 and 2*b == a - 4 and 2*c == b - 4 and 2*d == c - 4 and d >= 8",
     "h >= 188 and h % 16 == 12"},
    {simplified, "a % 2 == 0 and a % 3 == 0", "a % 6 == 0"},
    {simplified, "a % 1000 == 0 and a % 999 == 0", "a % 999000 == 0"},
    {simplified, "a % 4 == 1 or a % 4 == 3", "a % 2 == 1"},
    {simplified, "a % 2 == 0 and b > a and a % 5 == 0", "a % 10 == 0 and b > a"},
    {simplified, "b > a or a % 2 == 0 and a % 5 == 0", "b > a or a % 10 == 0"},
    {simplified, "a % 2 == 0 and a % 4 == 1", "false"},
    {simplified, "k % 2 == 0 and k % 3 == 0 and k < 0 given signed(k)", "k <= -6 and k % 6 == 0"},
    {simplified, "a % 2 == 0 and a % 3 == 0 and a > 0 given a >= 4", "a % 6 == 0"},
    {simplified, SKIP(4, 2) " given h % 2 == 0", "h % 4 == 0"},
    {simplified, "h if h % 2 == 0 and h % 3 == 0 else 0", "h if h % 6 == 0 else 0"},
    {simplified, "in0.d2 % 2 == 0 and in0.d2 % 3 == 0", "in0.d2 % 6 == 0"},
    {simplified, "a * a % 3 == 1 and a % 2 == 0", "a * a % 3 == 1 and a % 2 == 0"},
};
TABLE_TEST(conditions)

static const text_row remainders[] = {
    {simplified, "2 * ceildiv(a + b, 2) == a + b", "(a + b) % 2 == 0"},
    {simplified, "7 * (w // 7) != w", "w % 7 != 0"},
    {simplified, SKIP(4, 2), "ceildiv(h, 2) % 2 == 0"},
    {simplified, "w % 2 <= 0", "w % 2 == 0"},
    {simplified, "w - align(w, 7)", "w - align(w, 7)"},
    {simplified, "a % -3 + a // -3 % 5 * -3", "a % -15"},
};
TABLE_TEST(remainders)

static const char *rules_of(const char *program)
{
    static char text[1024];

    dx_parse_statements(scope, dx_string(program));
    dx_print_size_rules(scope, text, sizeof text);
    refusal(DX_OK);
    return text;
}

#define ON_N(condition) "param n\nrequire " condition

static const text_row programs[] = {
    {rules_of, "input x: [a, b]", "# every size is accepted\n"},
    {rules_of, "input x: [a, b]\nrequire floor(float32(a) * 0.7) == b",
     "floor(float32(a) * 0.7) == b\n"},
    {rules_of,
     "input x: [height, seq, past, total]\nrequire seq <= 512, '/embeddings/Expand'\n"
     "require past + seq <= total\nrequire height > 0 and 32 * ceildiv(height, 32) == height",
     "height >= 32 and height % 32 == 0    # 32, 64, 96, ...\n"
     "seq <= 512                           # /embeddings/Expand\n"
     "past + seq <= total\n"},
    {rules_of, "input x: [a, b]\nrequire float32(min(a, b)) != 0 and max(a, b) < 9",
     "a >= 1 and a <= 8\nb >= 1 and b <= 8\n"},
    {rules_of, ON_N("n // 14 == 16"), "n >= 224 and n <= 237\n"},
    {rules_of, ON_N("n % 8 == 0 and n <= 1000, 'a\\nb'"),
     "n <= 1000 and n % 8 == 0    # 0, 8, 16, ..., 1000; a\\nb\n"},
    {rules_of, ON_N("ceildiv(n, 2) % 2 == 0"), "(n + 1) % 4 < 2    # 0, 3, 4, 7, ...\n"},
    {rules_of, ON_N("n % 3 != 0 and n % 5 != 0"),
     "n % 3 != 0 and n % 5 != 0    # 1, 2, 4, 7, 8, 11, ...\n"},
    {rules_of, ON_N("n % 8 == 1 or n % 8 == 4"),
     "n % 8 == 1 or n % 8 == 4    # 1, 4, 9, 12, ...\n"},
    {rules_of, ON_N("n > 1 and n != 7"), "n >= 2 and n != 7\n"},
    {rules_of, ON_N("abs(n - 50) > 10"), "n <= 39 or n >= 61\n"},
    {rules_of, ON_N("n * n <= 1000"), "n <= 31\n"},
    {rules_of, ON_N("n > 2 and n * n % 1000003 != 1"), "n >= 3 and n * n % 1000003 != 1\n"},
    {rules_of, ON_N("n % 1048576 == 0 and n % 2097152 != 0"),
     "n >= 1048576 and n % 1048576 == 0 and n % 2097152 != 0\n"},
    {rules_of, "param signed k\nrequire k < 0", "k <= -1\n"},
    {rules_of, "input x\nrequire x.d1 > 3", "x.rank >= 2\nx.d1 >= 4\n"},
    {rules_of, "input x: [n]\ninput y: [n - 3]", "n >= 3\n"},
    {rules_of, "input x: [h, s]\noutput y = [h / 2, 9 // s]",
     "h % 2 == 0    # 0, 2, 4, ...\ns >= 1\n"},
    {rules_of, "input x: [a, b]\nrequire a <= b\nguard b <= a", "a == b\n"},
    {rules_of, "input x: [a, b]\nrequire a * b <= 100\nrequire b == 7", "a <= 14\nb == 7\n"},
    {rules_of, "param data u <= 9\nparam n\nrequire n > 1",
     "n >= 2\n# on sizes that depend on data:\nu <= 9\n"},
};
TABLE_TEST(programs)

#define ON_AXES "param flag\ninput x: [a, b, c]\n"

static const text_row alternatives[] = {
    {rules_of, ON_AXES "require min(a + b, 64) == a + b or min(a + b, 64) == 1 or a + b == 1",
     "a + b <= 64\n"},
    {rules_of, ON_AXES "require a == 0 or b <= 40\nrequire a >= 1 or b <= 40", "b <= 40\n"},
    {rules_of, ON_AXES "require a + b > 9 or b == c\nrequire a + b <= 9 or b == c", "b == c\n"},
    {rules_of, ON_AXES "require a == 0 or a + b == 0 or a + b <= c", "a == 0 or a + b <= c\n"},
    {rules_of, ON_AXES "require a == 1 or b == 1 or a == b", "a == 1 or b == 1 or a == b\n"},
    {rules_of, ON_AXES "require flag == 0 or a + b <= 448, 'cache'\nrequire flag != 0 or b <= 448",
     "b <= 448\na + b <= 448 if flag    # cache\n"},
    {rules_of, ON_AXES "require flag != 0 or a == b or a == 1", "a == b or a == 1 if not flag\n"},
    {rules_of, ON_AXES "require flag != 16000 or a >= 192", "a >= 192 if flag == 16000\n"},
    {rules_of, "param signed k\ninput x: [a]\nrequire k <= 0 or a >= 2", "a >= 2 if k > 0\n"},
    {rules_of, "param p\nparam q\nrequire p == 1 or q == 1", "p == 1 or q == 1\n"},
    {rules_of, ON_AXES "require a == (a if trunc(float32(a)) == 0 else trunc(float32(a)))",
     "a == trunc(float32(a))\n"},
    {rules_of, ON_AXES "require a == trunc(float32(a))\nrequire a <= 4096", "a <= 4096\n"},
};
TABLE_TEST(alternatives)

/* More conditions on one size than the prover reads for a question. */
START_TEST(finds_what_both_branches_of_a_deep_model_need)
{
    dx_size_rule rule;
    char line[128];

    dx_parse_statements(scope, dx_string(ON_AXES "require flag == 0 or a >= 1"));
    for (int layer = 0; layer < 120; layer++) {
        snprintf(line, sizeof line, "input key%d: [batch%d]\nrequire flag %s 0 or batch%d == a",
                 layer, layer, layer % 2 ? "==" : "!=", layer);
        dx_parse_statements(scope, dx_string(line));
        if (layer == 60)
            dx_parse_statements(scope, dx_string("require flag != 0 or a >= 1"));
    }
    ck_assert_uint_eq(dx_size_rules(scope, &rule, 1), 121);
    ck_assert_str_eq(printed(rule.condition), "a >= 1");
}
END_TEST

static const char *own_rule_of_b(const char *program)
{
    dx_size_rule rule;

    dx_parse_statements(scope, dx_string(program));
    dx_size_rule_for(scope, expr_of("b"), &rule);
    refusal(DX_OK);
    return printed(rule.condition);
}

static const text_row implied_bounds[] = {
    {own_rule_of_b, ON_AXES "require a + b <= 64\nrequire a >= 1", "b <= 63"},
    {own_rule_of_b, ON_AXES "require a <= 2 * b\nrequire a >= 9\nrequire b % 4 == 0",
     "b >= 8 and b % 4 == 0"},
    {own_rule_of_b, ON_AXES "require flag == 0 or a + b <= 448\nrequire flag != 0 or c + b <= 400",
     "b <= 448"},
    {own_rule_of_b, ON_AXES "require flag == 0 or b <= 448", "true"},
    {own_rule_of_b, ON_AXES "require a <= 10\noutput y = [a - b]", "b <= 10"},
};
TABLE_TEST(implied_bounds)

START_TEST(gives_a_size_its_rule)
{
    dx_size_rule rule, all[1];

    dx_parse_statements(scope, dx_string("input x: [n, h, w]\nrequire h <= 999, 'table'\n"
                                         "require h > 100 and h % 16 == 12\nrequire w <= h"));
    ck_assert_int_eq(dx_size_rule_for(scope, expr_of("x.d1"), &rule), DX_OK);
    ck_assert_str_eq(printed(rule.condition), "h >= 108 and h <= 988 and h % 16 == 12");
    ck_assert(rule.range.low == 108 && rule.range.high == 988 && rule.range.has_high);
    ck_assert_int_eq(rule.period, 16);
    ck_assert_str_eq(rule.origin.data, "table");

    ck_assert_int_eq(dx_size_rule_for(scope, expr_of("n"), &rule), DX_OK);
    ck_assert_str_eq(printed(rule.condition), "true");
    ck_assert(rule.range.low == 0 && !rule.range.has_high && rule.period == 1);
    ck_assert_uint_eq(dx_size_rules(scope, all, COUNT(all)), 2);
    ck_assert_str_eq(printed(all[0].size), "h");
}
END_TEST

static const struct {
    const char *condition;
    int64_t value, below, above; /* -1 for none */
} neighbours[] = {
    {"n >= 32 and n % 32 == 0", 100, 96, 128},
    {"n >= 32 and n % 32 == 0", 64, 64, 64},
    {"n >= 32 and n % 32 == 0", -5, -1, 32},
    {"n % 32 == 0", INT64_MAX, INT64_MAX - 31, -1},
    {"n <= 1000000000000 and n % 7 == 3", INT64_MAX, 999999999995, -1},
    {"n * n <= 1000", 1000000000, 31, -1},
    {"n * n % 1009 == 4", 500, 2, 1007},
    {"next_power_of_2(n) == n", 2100000, 1 << 21, 1 << 22},
    {"next_power_of_2(n) == n", (INT64_C(1) << 61) + 1, INT64_C(1) << 61, INT64_C(1) << 62},
    {"n > 0 and (n & n - 1) == 0", 2100000, 1 << 21, 1 << 22},
    {"(n & -n) == n", 2100000, 1 << 21, 1 << 22},
    {"4 ** (floor_log2(n) // 2) == n", INT64_C(1) << 41, INT64_C(1) << 40, INT64_C(1) << 42},
    {"isqrt(n) ** 2 == n", 100000000000001, 100000000000000, 100000020000001},
    {"n % 3 == 2 and next_power_of_2(n) == n", 2100000, 1 << 21, 1 << 23},
};

START_TEST(finds_the_nearest_size)
{
    for (int side = 0; side < 2; side++) {
        int64_t nearest;
        bool is_found;
        dx_nearest_size(scope, expr_of("n"), expr_of(neighbours[_i].condition),
                        neighbours[_i].value, side ? DX_UP : DX_DOWN, &nearest, &is_found);
        refusal(DX_OK);
        ck_assert_int_eq(is_found ? nearest : -1,
                         side ? neighbours[_i].above : neighbours[_i].below);
    }
}
END_TEST

static const char *rule_of_n(void)
{
    dx_size_rule rule;

    dx_size_rule_for(scope, expr_of("n"), &rule);
    return printed(rule.condition);
}

START_TEST(keeps_no_rule_past_a_change)
{
    dx_parse_statements(scope, dx_string("param n\nrequire n <= 99"));
    ck_assert_str_eq(rule_of_n(), "n <= 99");
    for (int i = 0; i < 2; i++) {
        dx_push(scope);
        dx_add_output(scope, dx_string("y"), expr_of(i ? "n / 3" : "n / 2"));
        ck_assert_str_eq(rule_of_n(), i ? "n <= 99 and n % 3 == 0" : "n <= 98 and n % 2 == 0");
        dx_pop(scope);
    }
    ck_assert_str_eq(rule_of_n(), "n <= 99");
    dx_require(scope, expr_of("n >= 5"), dx_string(""));
    ck_assert_str_eq(rule_of_n(), "n >= 5 and n <= 99");
}
END_TEST

START_TEST(refuses_what_is_not_about_one_size)
{
    dx_expr n = expr_of("n");
    dx_size_rule rule;
    int64_t nearest;
    bool is_found;

    dx_size_rule_for(scope, dx_symbol(cx, dx_string("hight")), &rule);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_NAME), "no size `hight`"));
    dx_size_rule_for(scope, expr_of("2 * n"), &rule);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_ARGUMENT), "`2 * n`"));
    dx_nearest_size(scope, n, expr_of("n < m"), 1, DX_UP, &nearest, &is_found);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_ARGUMENT), "`n < m`"));
    dx_nearest_size(scope, n, expr_of("n < 3"), 1, (dx_direction)0, &nearest, &is_found);
    refusal(DX_ERROR_ARGUMENT);
    dx_nearest_size(scope, n, expr_of("n * n % 1000000007 == 5"), 1, DX_UP, &nearest, &is_found);
    refusal(DX_ERROR_UNDECIDED);
    ck_assert(!is_found);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    ADD_TABLE(tests, conditions);
    ADD_TABLE(tests, remainders);
    ADD_TABLE(tests, programs);
    ADD_TABLE(tests, alternatives);
    ADD_TABLE(tests, implied_bounds);
    tcase_add_test(tests, finds_what_both_branches_of_a_deep_model_need);
    tcase_add_test(tests, gives_a_size_its_rule);
    tcase_add_loop_test(tests, finds_the_nearest_size, 0, COUNT(neighbours));
    tcase_add_test(tests, keeps_no_rule_past_a_change);
    tcase_add_test(tests, refuses_what_is_not_about_one_size);
}
