/* Tries every point of a small box against what the algebra says of random queries.
 * DX_TEST_COUNT and DX_TEST_SEED make other runs. */
#include "support/random.h"
#include "support/random_scope.h"
#include "support/suite.h"

enum { SIDE = 7, BOX_POINTS = SIDE * SIDE * SIDE, TEST_BUDGET = 40000 };

typedef struct box {
    int64_t points[BOX_POINTS][SYMBOL_COUNT];
    int count;
} box;

/* Says whether the algebra claimed anything. */
typedef bool property(random_scope *r, const box *in_scope);

/* With extreme constants, the last value on each side is like them. */
static void fill_box(random_scope *r, box *in_scope)
{
    int64_t sides[SYMBOL_COUNT][SIDE];

    for (int i = 0; i < SYMBOL_COUNT; i++) {
        for (int j = 0; j < SIDE; j++)
            sides[i][j] = r->is_signed[i] ? j - SIDE / 2 : j;
        int64_t *last = &sides[i][SIDE - 1];
        while ((r->g.options & GENERATE_EXTREMES) && *last == (int32_t)*last)
            *last = generate_value(&r->g);
    }
    in_scope->count = 0;
    for (int n = 0; n < BOX_POINTS; n++) {
        int64_t *point = in_scope->points[in_scope->count];
        for (int i = 0, rest = n; i < SYMBOL_COUNT; i++, rest /= SIDE)
            point[i] = sides[i][rest % SIDE];
        in_scope->count += is_in_scope(r, point);
    }
}

/* In a bounded scope, far more can be proved, and the search goes deeper to prove it. */
static void confine_to_box(random_scope *r, const box *in_scope)
{
    for (int i = 0; i < SYMBOL_COUNT; i++) {
        int64_t low = r->is_signed[i] ? -(SIDE / 2) : 0;
        dx_assume(r->scope, dx_ge(r->cx, r->symbols[i], dx_constant(r->cx, low)));
        dx_assume(r->scope, dx_lt(r->cx, r->symbols[i], dx_constant(r->cx, low + SIDE)));
    }
    if (in_scope->count == 0)
        dx_take_error(r->cx, NULL);
}

static int random_depth(random_scope *r)
{
    return (int)random_between(&r->g.state, 2, 4);
}

static bool simplifying_keeps_values(random_scope *r, const box *in_scope)
{
    int depth = random_depth(r);
    dx_expr e = r->seed % 2 ? random_integer(r, depth) : random_condition(r, depth);
    dx_expr simple = dx_simplify(r->scope, e);
    int64_t before, after;

    for (int i = 0; i < in_scope->count; i++) {
        if (value_at(r, e, in_scope->points[i], &before) != REFERENCE_VALUE)
            continue;
        reference_outcome outcome = value_at(r, simple, in_scope->points[i], &after);
        if (outcome == REFERENCE_NO_VALUE || (outcome == REFERENCE_VALUE && after != before))
            fail_on_query(r, "simplifying changes the value", e, in_scope->points[i]);
    }
    return !dx_is_same(e, simple);
}

static bool bounds_hold(random_scope *r, const box *in_scope)
{
    dx_expr e = random_integer(r, random_depth(r));
    dx_range range;
    int64_t value;

    dx_bounds(r->scope, e, &range);
    for (int i = 0; i < in_scope->count; i++)
        if (value_at(r, e, in_scope->points[i], &value) == REFERENCE_VALUE &&
            (value < range.low || value > range.high))
            fail_on_query(r, "the value is out of bounds", e, in_scope->points[i]);
    return range.has_low || range.has_high;
}

/* Near the ends of int64_t, the reference overflows in some places where the library need not. */
static void check_outcome(random_scope *r, dx_expr e, const int64_t *point, bool outcome)
{
    int64_t value;
    reference_outcome found = value_at(r, e, point, &value);

    if (found == REFERENCE_VALUE
            ? value != outcome
            : found == REFERENCE_NO_VALUE || !(r->g.options & GENERATE_EXTREMES))
        fail_on_query(r, "a witness is wrong", e, point);
}

static void check_witness(random_scope *r, dx_expr e, const dx_proof *proof, bool outcome)
{
    int64_t point[SYMBOL_COUNT] = {0};

    for (size_t i = 0; i < SYMBOL_COUNT; i++) {
        dx_expr given = dx_substitute(r->cx, r->symbols[i], proof->names,
                                      outcome ? proof->true_at : proof->false_at, proof->count);
        if (!dx_get_constant(r->cx, given, &point[i]) || (point[i] < 0 && !r->is_signed[i]))
            fail_on_query(r, "a witness lacks a size", e, NULL);
    }
    check_outcome(r, e, point, outcome);
    for (size_t i = 0; i < r->fact_count; i++)
        check_outcome(r, r->facts[i], point, true);
}

static bool proofs_hold(random_scope *r, const box *in_scope)
{
    dx_expr e = random_condition(r, random_depth(r));
    dx_proof proof;
    bool is_proved;
    int64_t value;

    dx_prove_true(r->scope, e, &is_proved);
    dx_prove(r->scope, e, &proof);
    if (proof.truth == DX_DEPENDS) {
        check_witness(r, e, &proof, true);
        check_witness(r, e, &proof, false);
    }
    for (int i = 0; i < in_scope->count; i++)
        if (value_at(r, e, in_scope->points[i], &value) == REFERENCE_VALUE &&
            (value ? proof.truth == DX_FALSE : proof.truth == DX_TRUE || is_proved))
            fail_on_query(r, "the proof is wrong", e, in_scope->points[i]);
    return proof.truth != DX_UNKNOWN;
}

static bool requirements_are_kept_or_settled(random_scope *r, const box *in_scope)
{
    dx_expr e = random_condition(r, random_depth(r));
    size_t guard_count = dx_guard_count(r->scope);
    dx_require(r->scope, e, dx_string("origin"));
    dx_status status = dx_take_error(r->cx, NULL);
    bool is_refused = status != DX_OK && status != DX_ERROR_OVERFLOW;
    bool is_proved = status == DX_OK && dx_guard_count(r->scope) == guard_count;
    int64_t value;

    for (int i = 0; i < in_scope->count; i++) {
        const int64_t *point = in_scope->points[i];
        if (value_at(r, e, point, &value) != REFERENCE_OVERFLOW && (value ? is_refused : is_proved))
            fail_on_query(r, "the requirement is wrongly settled", e, point);
        if (dx_is_valid(r->refused_fact) && holds_at(r, r->refused_fact, point))
            fail_on_query(r, "the fact is wrongly refused", r->refused_fact, point);
    }
    return is_refused || is_proved;
}

static const struct {
    property *check;
    uint64_t least_percent; /* of the queries, on which it must have had something to check */
} properties[] = {
    {simplifying_keeps_values, 50},
    {bounds_hold, 50},
    {proofs_hold, 80},
    {requirements_are_kept_or_settled, 25},
};

typedef void scope_opener(random_scope *r, uint64_t seed, unsigned options, size_t most_facts);

static void check_property(int index, scope_opener *open_scope, unsigned options)
{
    uint64_t count = setting("DX_TEST_COUNT", 700), first = setting("DX_TEST_SEED", 0), claims = 0;

    for (uint64_t seed = first; seed < first + count; seed++) {
        random_scope r;
        box in_scope;
        open_scope(&r, seed, options, MOST_FACTS);
        dx_set_budget(r.scope, TEST_BUDGET);
        fill_box(&r, &in_scope);
        if (seed % 3 == 0 && !(options & GENERATE_EXTREMES))
            confine_to_box(&r, &in_scope);
        claims += properties[index].check(&r, &in_scope);
        close_random_scope(&r);
    }
    ck_assert_uint_ge(claims, count * properties[index].least_percent / 100);
}

START_TEST(holds_near_zero)
{
    check_property(_i, open_random_scope, GENERATE_ALL & ~(unsigned)GENERATE_EXTREMES);
}
END_TEST

START_TEST(holds_near_the_ends_of_int64)
{
    check_property(_i, open_random_scope, GENERATE_ALL);
}
END_TEST

START_TEST(holds_for_products)
{
    check_property(_i, open_product_scope, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, holds_for_products, 0, COUNT(properties));
    tcase_add_loop_test(tests, holds_near_zero, 0, COUNT(properties));
    tcase_add_loop_test(tests, holds_near_the_ends_of_int64, 0, COUNT(properties));
}
