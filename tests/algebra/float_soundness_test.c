/* What the algebra says of random expressions that round, against their values at each point of a
 * box. DX_TEST_COUNT and DX_TEST_SEED make other runs. */
#include <math.h>

#include <dimexpr/compile.h>

#include "support/random.h"
#include "support/random_scope.h"
#include "support/suite.h"

enum { SIDE = 4, TEST_BUDGET = 20000 };

#define PICK(r, array) (array)[random_between(&(r)->g.state, 0, COUNT(array) - 1)]

typedef dx_expr unary_builder(dx_context *, dx_expr);
typedef dx_expr binary_builder(dx_context *, dx_expr, dx_expr);

static dx_expr random_float(random_scope *r, int depth)
{
    static const double decimals[] = {0.7, 0.1, 1.1, -2.3, 37.0, 1.5, 3.0, 1e-300, 1e300};
    static unary_builder *const unary[] = {dx_float32, dx_float32, dx_float,
                                           dx_sqrt,    dx_neg,     dx_abs};
    static binary_builder *const binary[] = {dx_add, dx_sub,      dx_mul, dx_mul, dx_true_div,
                                             dx_div, dx_floordiv, dx_mod, dx_min, dx_max};
    int64_t form = random_between(&r->g.state, 0, 9);

    if (depth == 0)
        return form < 6 ? dx_float_constant(r->cx, PICK(r, decimals))
                        : dx_float(r->cx, r->symbols[form % 2]);
    dx_expr a = random_float(r, depth - 1), symbol = r->symbols[form % 2];
    if (form < 2)
        return PICK(r, unary)(r->cx, a);
    if (form == 2)
        return dx_pow(r->cx, a, r->symbols[1]);
    dx_expr b = form < 7 ? symbol : random_float(r, depth - 1);
    return form < 5 ? PICK(r, binary)(r->cx, b, a) : PICK(r, binary)(r->cx, a, b);
}

static dx_expr random_rounding(random_scope *r)
{
    static unary_builder *const roundings[] = {dx_floor, dx_ceil, dx_trunc, dx_round};
    dx_expr number = random_float(r, (int)random_between(&r->g.state, 1, 3));

    return PICK(r, roundings)(r->cx, number);
}

/* One whose steps are exact while its integers are small. */
static dx_expr random_single(random_scope *r, int depth)
{
    static const double decimals[] = {0.5, 0.125, 1.5, -2.0, 32.0, 3.0, 1.0, 16777216.0};
    static unary_builder *const unary[] = {dx_floor, dx_ceil, dx_trunc, dx_round, dx_neg};
    static binary_builder *const binary[] = {dx_add, dx_sub, dx_mul, dx_div};
    int64_t form = random_between(&r->g.state, 0, 5);

    if (depth == 0)
        return dx_float32(r->cx, r->symbols[form == 0]);
    dx_expr a = random_single(r, depth - 1);
    if (form < 2)
        return dx_float32(r->cx, PICK(r, unary)(r->cx, a));
    dx_expr b = form < 5 ? dx_float_constant(r->cx, PICK(r, decimals)) : random_single(r, 0);
    return PICK(r, binary)(r->cx, a, b);
}

/* Of a rounding with another, or with itself a step further on, as monotony decides. */
static dx_expr random_comparison(random_scope *r, dx_expr e)
{
    dx_expr next = dx_add(r->cx, r->symbols[0], dx_constant(r->cx, 1));
    dx_expr others[] = {random_rounding(r), r->symbols[0],
                        dx_substitute(r->cx, e, r->symbols, &next, 1), random_float(r, 1)};

    return (r->seed % 2 ? dx_le : dx_ge)(r->cx, e, PICK(r, others));
}

static bool value_in_box(random_scope *r, dx_expr e, const int64_t *point, int64_t *value)
{
    dx_expr values[] = {dx_constant(r->cx, point[0]), dx_constant(r->cx, point[1])};
    dx_expr found = dx_evaluate(r->scope, dx_substitute(r->cx, e, r->symbols, values, 2));

    dx_take_error(r->cx, NULL);
    return dx_get_constant(r->cx, found, value);
}

/* Says whether the condition was decided. The box starts at `least`. */
static bool check_claims(random_scope *r, const int64_t *least, dx_expr e, dx_expr condition)
{
    int64_t value, simple_value;

    for (int i = 0; i < 2; i++) {
        dx_assume(r->scope, dx_ge(r->cx, r->symbols[i], dx_constant(r->cx, least[i])));
        if (r->seed % 3 != 0)
            dx_assume(r->scope, dx_lt(r->cx, r->symbols[i], dx_constant(r->cx, least[i] + SIDE)));
    }
    dx_expr simple = dx_simplify(r->scope, e), simple_condition = dx_simplify(r->scope, condition);
    dx_range range;
    dx_proof proof;
    dx_bounds(r->scope, e, &range);
    ck_assert_int_eq(dx_prove(r->scope, condition, &proof), DX_OK);
    dx_scope_free(r->scope);
    r->scope = dx_scope_new(r->cx);

    for (int n = 0; n < SIDE * SIDE; n++) {
        int64_t point[SYMBOL_COUNT] = {least[0] + n % SIDE, least[1] + n / SIDE};
        if (!value_in_box(r, e, point, &value))
            continue;
        if (value < range.low || value > range.high)
            fail_on_query(r, "the value is out of bounds", e, point);
        if (!value_in_box(r, simple, point, &simple_value) || simple_value != value)
            fail_on_query(r, "simplifying changes the value", e, point);
        if (!value_in_box(r, condition, point, &value))
            continue;
        if (proof.truth == (value ? DX_FALSE : DX_TRUE))
            fail_on_query(r, "the proof is wrong", condition, point);
        if (!value_in_box(r, simple_condition, point, &simple_value) || simple_value != value)
            fail_on_query(r, "simplifying changes the truth", condition, point);
    }
    return proof.truth == DX_TRUE || proof.truth == DX_FALSE;
}

static bool check_any_floats(random_scope *r)
{
    int64_t least[2];

    for (int i = 0; i < 2; i++)
        least[i] = random_between(&r->g.state, r->is_signed[i] ? -4 : 0, i == 0 ? 90 : 2);
    dx_expr e = random_rounding(r);
    return check_claims(r, least, e, random_comparison(r, e));
}

/* Around the sizes at which a single stops holding an integer, its half or its triple. */
static bool check_edges_of_singles(random_scope *r)
{
    static const int64_t edges[] = {5, 4096, 5592405, 1 << 23, 1 << 24, 1 << 24, 1 << 25, 1 << 30};
    static unary_builder *const roundings[] = {dx_floor, dx_ceil, dx_trunc, dx_round};
    static binary_builder *const comparisons[] = {dx_le, dx_ge, dx_eq};
    int64_t edge = PICK(r, edges) * (r->is_signed[0] && r->seed % 2 ? -1 : 1);
    int64_t least[] = {edge - random_between(&r->g.state, 0, 5), random_between(&r->g.state, 0, 2)};
    dx_expr number = random_single(r, (int)random_between(&r->g.state, 0, 4));
    dx_expr e = PICK(r, roundings)(r->cx, number);
    dx_expr others[] = {dx_constant(r->cx, least[0] + 1), r->symbols[0], random_single(r, 1)};
    dx_expr other = PICK(r, others);

    return check_claims(r, least, e, PICK(r, comparisons)(r->cx, r->seed % 5 ? e : number, other));
}

START_TEST(nothing_is_claimed_that_rounding_breaks)
{
    uint64_t count = setting("DX_TEST_COUNT", 1000), first = setting("DX_TEST_SEED", 0),
             decided = 0;

    for (uint64_t seed = first; seed < first + count; seed++) {
        random_scope r;
        open_random_scope(&r, seed, 0, 0);
        dx_set_budget(r.scope, TEST_BUDGET);
        decided += _i ? check_edges_of_singles(&r) : check_any_floats(&r);
        close_random_scope(&r);
    }
    ck_assert_uint_gt(decided, count / 3);
}
END_TEST

START_TEST(a_simplified_float_is_still_one)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_expr n = dx_symbol(cx, dx_string("n")), two = dx_float_constant(cx, 2);
    double decimal;
    int64_t whole;

    ck_assert_int_eq(dx_type_of(cx, dx_mul(cx, n, two)), DX_TYPE_INTEGER);
    ck_assert_int_eq(dx_precision_of(cx, dx_simplify(scope, dx_mul(cx, n, two))),
                     DX_PRECISION_DOUBLE);
    ck_assert_int_eq(dx_precision_of(cx, dx_simplify(scope, dx_float32(cx, two))),
                     DX_PRECISION_SINGLE);
    ck_assert(dx_get_float(
        cx, dx_simplify(scope, dx_div(cx, dx_whole(cx, two), dx_float_constant(cx, 8))), &decimal));
    ck_assert_double_eq(decimal, 0.25);
    ck_assert(dx_get_constant(cx, two, &whole) && whole == 2);
    ck_assert(!dx_is_valid(dx_lower(scope, dx_floor(cx, dx_sqrt(cx, n)))));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_TYPE);
    ck_assert(!dx_is_valid(dx_float_constant(cx, HUGE_VAL)));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_OVERFLOW);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nothing_is_claimed_that_rounding_breaks, 0, 2);
    tcase_add_test(tests, a_simplified_float_is_still_one);
}
