/* A subexpression can be replaced by its simplified form, or by its printed and reparsed form, and
 * wherever there was a value, it is the same. DX_TEST_COUNT and DX_TEST_SEED make other runs. */
#include <dimexpr/parse.h>

#include "support/query.h"
#include "support/random.h"
#include "support/random_scope.h"
#include "support/suite.h"

enum { POINTS = 40, LONGEST_TEXT = 1 << 16 };

static const struct {
    const char *query, *expected;
    dx_type type;
} simplifications[] = {
    {"h / 32", "h / 32", DX_TYPE_FRACTION},
    {"h / 32 given h < 32", "h / 32", DX_TYPE_FRACTION},
    {"h / 32 given h % 32 == 0", "h // 32", DX_TYPE_INTEGER},
    {"(2 * h + 4) / 2", "h + 2", DX_TYPE_INTEGER},
    {"h / 4 + 1 / 4 * h * 5", "3 * h / 2", DX_TYPE_FRACTION},
    {"6 / 4", "3 / 2", DX_TYPE_FRACTION},
    {"[h / 32, 1 + 1]", "[h / 32, 2]", DX_TYPE_LIST},
    {"[h / 32].d0 + 0", "exactdiv(h, 32)", DX_TYPE_INTEGER},
    {"exactdiv(h, 32) * 1", "exactdiv(h, 32)", DX_TYPE_INTEGER},
};

START_TEST(a_fraction_stays_one_unless_it_is_whole)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_expr simple = dx_simplify(scope, dx_parse(scope, dx_string(simplifications[_i].query)));

    ck_assert_int_eq(dx_type_of(cx, simple), simplifications[_i].type);
    ck_assert_str_eq(simplified(simplifications[_i].query), simplifications[_i].expected);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

START_TEST(a_simplified_fraction_can_still_be_rounded)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_expr h = dx_symbol(cx, dx_string("h")), tile = dx_constant(cx, 32);
    dx_expr tiles = dx_ceil(cx, dx_simplify(scope, dx_div(cx, h, tile)));
    dx_proof proof;

    ck_assert_int_eq(dx_prove(scope, dx_eq(cx, dx_mul(cx, tiles, tile), h), &proof), DX_OK);
    ck_assert_int_eq(proof.truth, DX_DEPENDS);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

START_TEST(an_exact_division_is_whole_wherever_it_stands)
{
    ck_assert_str_eq(evaluated("ceil(exactdiv(h, 32)) given h = 64"), "2");
    ck_assert_ptr_nonnull(strstr(evaluated("ceil(exactdiv(h, 32)) given h = 65"), "not a whole"));
    ck_assert_str_eq(evaluated("exactdiv(3 / 2, 1 / 2)"), "3");
}
END_TEST

static dx_expr reparsed(random_scope *r, dx_expr e)
{
    static char text[LONGEST_TEXT];

    ck_assert_uint_lt(dx_print(r->cx, e, text, sizeof text), sizeof text);
    return dx_parse(r->scope, dx_string(text));
}

/* Builds `e` again as a binding would, which may simplify or print after any operation. */
static dx_expr with_parts_replaced(random_scope *r, dx_expr e)
{
    dx_expr from[3], to[3];
    size_t count = dx_operand_count(r->cx, e);

    for (size_t i = 0; i < count; i++) {
        from[i] = dx_operand(r->cx, e, i);
        size_t first = 0;
        while (!dx_is_same(from[first], from[i]))
            first++;
        to[i] = first < i ? to[first] : with_parts_replaced(r, from[i]);
    }
    e = dx_substitute(r->cx, e, from, to, count);
    uint64_t ways = random_bits(&r->g.state);
    if (ways & 1)
        e = dx_simplify(r->scope, e);
    return ways & 2 ? reparsed(r, e) : e;
}

/* Says whether there was a value to compare. */
static bool compare_at_random_point(random_scope *r, dx_expr e, dx_expr replaced, int bits)
{
    int64_t point[SYMBOL_COUNT], before, after;

    for (int i = 0; i < SYMBOL_COUNT; i++)
        point[i] = random_magnitude(&r->g.state, bits, r->is_signed[i]);
    if (!is_in_scope(r, point) || value_at(r, e, point, &before) != REFERENCE_VALUE)
        return false;
    reference_outcome outcome = value_at(r, replaced, point, &after);
    /* The reference keeps fractions in lowest terms, so its steps are not those of the text. */
    if (outcome == REFERENCE_OVERFLOW && (r->g.options & GENERATE_FRACTIONS))
        return false;
    if (outcome != REFERENCE_VALUE || after != before)
        fail_on_query(r, "replacing a part changes the value", e, point);
    return true;
}

START_TEST(parts_can_be_replaced)
{
    uint64_t count = setting("DX_TEST_COUNT", 3000), first = setting("DX_TEST_SEED", 0),
             compared = 0;

    for (uint64_t seed = first; seed < first + count; seed++) {
        random_scope r;
        open_random_scope(&r, seed, GENERATE_ALL & ~(unsigned)GENERATE_EXTREMES, 1);
        dx_expr e = seed % 3 ? generate_integer(&r.g, 4) : generate_condition(&r.g, 3);
        dx_expr replaced = with_parts_replaced(&r, e);
        for (int i = 0; i < POINTS; i++)
            compared += compare_at_random_point(&r, e, replaced, i % 2 ? 4 : 14);
        close_random_scope(&r);
    }
    ck_assert_uint_gt(compared, count * POINTS / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fraction_stays_one_unless_it_is_whole, 0, COUNT(simplifications));
    tcase_add_test(tests, a_simplified_fraction_can_still_be_rounded);
    tcase_add_test(tests, an_exact_division_is_whole_wherever_it_stands);
    tcase_add_test(tests, parts_can_be_replaced);
}
