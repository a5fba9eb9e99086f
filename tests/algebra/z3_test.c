/*
 * Asks Z3 for a point that contradicts what the algebra says of random queries.
 * DX_TEST_COUNT sets how many answers are checked, and DX_TEST_SEED the first seed.
 */
#include <inttypes.h>
#include <stdio.h>
#include <z3.h>

#include "expr/node.h"
#include "support/random.h"
#include "support/random_scope.h"
#include "support/suite.h"

enum { ANSWERS_PER_CONTEXT = 500, Z3_RESOURCES = 16000, TEST_BUDGET = 40000 };

typedef struct oracle {
    Z3_context z3;
    Z3_solver solver;
    Z3_sort integer;
    dx_context *cx;
    bool is_untranslatable;
    Z3_ast box; /* where the translations that are unrolled hold */
} oracle;

typedef struct meaning {
    Z3_ast value, has_value;
} meaning;

static void open_oracle(oracle *o)
{
    Z3_config config = Z3_mk_config();

    o->z3 = Z3_mk_context(config);
    Z3_del_config(config);
    o->integer = Z3_mk_int_sort(o->z3);
    o->solver = Z3_mk_simple_solver(o->z3);
    Z3_solver_inc_ref(o->z3, o->solver);

    Z3_params params = Z3_mk_params(o->z3);
    Z3_params_inc_ref(o->z3, params);
    Z3_params_set_uint(o->z3, params, Z3_mk_string_symbol(o->z3, "rlimit"), Z3_RESOURCES);
    /* The newer arithmetic solver can run for minutes without looking at the limit. */
    Z3_params_set_uint(o->z3, params, Z3_mk_string_symbol(o->z3, "arith.solver"), 2);
    Z3_solver_set_params(o->z3, o->solver, params);
    Z3_params_dec_ref(o->z3, params);
}

static void close_oracle(oracle *o)
{
    Z3_solver_dec_ref(o->z3, o->solver);
    Z3_del_context(o->z3);
}

static Z3_ast number(oracle *o, int64_t value)
{
    return Z3_mk_int64(o->z3, value, o->integer);
}

static Z3_ast both(oracle *o, Z3_ast a, Z3_ast b)
{
    return Z3_mk_and(o->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast either(oracle *o, Z3_ast a, Z3_ast b)
{
    return Z3_mk_or(o->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast times(oracle *o, Z3_ast a, Z3_ast b)
{
    return Z3_mk_mul(o->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast minus(oracle *o, Z3_ast a, Z3_ast b)
{
    return Z3_mk_sub(o->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast negative(oracle *o, Z3_ast a)
{
    return Z3_mk_unary_minus(o->z3, a);
}

static Z3_ast differs(oracle *o, Z3_ast a, Z3_ast b)
{
    return Z3_mk_not(o->z3, Z3_mk_eq(o->z3, a, b));
}

/* Z3's division rounds down only for a positive divisor. */
static Z3_ast floor_quotient(oracle *o, Z3_ast a, Z3_ast b)
{
    return Z3_mk_ite(o->z3, Z3_mk_gt(o->z3, b, number(o, 0)), Z3_mk_div(o->z3, a, b),
                     Z3_mk_div(o->z3, negative(o, a), negative(o, b)));
}

static Z3_ast ceiling_quotient(oracle *o, Z3_ast a, Z3_ast b)
{
    return negative(o, floor_quotient(o, negative(o, a), b));
}

/* An exponent that is not constant is unrolled, and confined to the box. */
static Z3_ast power(oracle *o, Z3_ast base, dx_expr written_exponent, Z3_ast exponent)
{
    enum { HIGHEST_CONSTANT = 4, HIGHEST_UNROLLED = 10 };
    Z3_ast product = number(o, 1), value = product;
    int64_t count;

    if (dx_get_constant(o->cx, written_exponent, &count)) {
        o->is_untranslatable |= count > HIGHEST_CONSTANT;
        for (int64_t i = 0; i < count && !o->is_untranslatable; i++)
            product = times(o, product, base);
        return product;
    }
    count = Z3_is_numeral_ast(o->z3, base) ? HIGHEST_UNROLLED : HIGHEST_CONSTANT;
    o->box = both(o, o->box, Z3_mk_le(o->z3, exponent, number(o, count)));
    for (int64_t k = 1; k <= count; k++) {
        product = times(o, product, base);
        value = Z3_mk_ite(o->z3, Z3_mk_eq(o->z3, exponent, number(o, k)), product, value);
    }
    return value;
}

/* Z3 knows no bits, roots or divisors of integers, so these are unrolled for small operands. */
enum { BOX_BITS = 4, BOX = 1 << BOX_BITS };

static Z3_ast is_multiple(oracle *o, Z3_ast a, int64_t divisor)
{
    return Z3_mk_eq(o->z3, Z3_mk_mod(o->z3, a, number(o, divisor)), number(o, 0));
}

static Z3_ast bitwise(oracle *o, dx_kind kind, Z3_ast a, Z3_ast b)
{
    Z3_ast terms[BOX_BITS + 1];

    for (int bit = 0; bit <= BOX_BITS; bit++) {
        Z3_ast weight = number(o, 1 << bit);
        Z3_ast x = Z3_mk_not(o->z3, is_multiple(o, Z3_mk_div(o->z3, a, weight), 2));
        Z3_ast y = Z3_mk_not(o->z3, is_multiple(o, Z3_mk_div(o->z3, b, weight), 2));
        Z3_ast is_set = kind == DX_KIND_BIT_AND  ? both(o, x, y)
                        : kind == DX_KIND_BIT_OR ? either(o, x, y)
                                                 : Z3_mk_xor(o->z3, x, y);
        terms[bit] =
            Z3_mk_ite(o->z3, is_set, bit < BOX_BITS ? weight : negative(o, weight), number(o, 0));
    }
    return Z3_mk_add(o->z3, BOX_BITS + 1, terms);
}

/* The value is that of the last `k` that applies. */
static Z3_ast by_cases(oracle *o, dx_kind kind, Z3_ast a, Z3_ast b)
{
    Z3_context z3 = o->z3;
    Z3_ast value = number(o, 0);

    for (int64_t k = 0; k <= BOX; k++) {
        Z3_ast applies = Z3_mk_gt(z3, a, number(o, (1 << k) / 2)), own = number(o, k);
        Z3_ast scale = number(o, 1 << k);
        if (kind == DX_KIND_SHIFT_LEFT || kind == DX_KIND_SHIFT_RIGHT) {
            applies = Z3_mk_eq(z3, b, own);
            own = kind == DX_KIND_SHIFT_LEFT ? times(o, a, scale) : Z3_mk_div(z3, a, scale);
        } else if (kind == DX_KIND_GCD || kind == DX_KIND_LCM) {
            applies =
                k == 0 ? Z3_mk_false(z3) : both(o, is_multiple(o, a, k), is_multiple(o, b, k));
            applies = both(o, applies, either(o, differs(o, a, b), differs(o, a, number(o, 0))));
            own = kind == DX_KIND_GCD ? own : times(o, Z3_mk_div(z3, a, own), b);
        } else if (kind == DX_KIND_ISQRT || kind == DX_KIND_FLOOR_LOG2) {
            applies = Z3_mk_ge(z3, a, kind == DX_KIND_ISQRT ? number(o, k * k) : scale);
        } else if (kind == DX_KIND_NEXT_POWER_OF_2) {
            own = scale;
        }
        value = Z3_mk_ite(z3, applies, own, value);
    }
    return kind != DX_KIND_LCM
               ? value
               : Z3_mk_ite(z3, Z3_mk_lt(z3, value, number(o, 0)), negative(o, value), value);
}

static Z3_ast unrolled(oracle *o, dx_kind kind, Z3_ast a, Z3_ast b)
{
    for (int i = 0; i < 2; i++)
        o->box = both(o, o->box,
                      both(o, Z3_mk_ge(o->z3, i ? b : a, number(o, -BOX)),
                           Z3_mk_lt(o->z3, i ? b : a, number(o, BOX))));
    return kind == DX_KIND_BIT_AND || kind == DX_KIND_BIT_OR || kind == DX_KIND_BIT_XOR
               ? bitwise(o, kind, a, b)
               : by_cases(o, kind, a, b);
}

static Z3_ast value_of_operation(oracle *o, dx_expr e, Z3_ast a, Z3_ast b)
{
    Z3_context z3 = o->z3;

    switch (dx_kind_of(o->cx, e)) {
    case DX_KIND_ADD:
        return Z3_mk_add(z3, 2, (Z3_ast[]){a, b});
    case DX_KIND_SUB:
        return minus(o, a, b);
    case DX_KIND_MUL:
        return times(o, a, b);
    case DX_KIND_FLOORDIV:
    case DX_KIND_EXACTDIV:
        return floor_quotient(o, a, b);
    case DX_KIND_MOD:
        return minus(o, a, times(o, b, floor_quotient(o, a, b)));
    case DX_KIND_CEILDIV:
        return ceiling_quotient(o, a, b);
    case DX_KIND_ALIGN:
        return times(o, b, ceiling_quotient(o, a, b));
    case DX_KIND_POW:
        return power(o, a, dx_operand(o->cx, e, 1), b);
    case DX_KIND_MIN:
        return Z3_mk_ite(z3, Z3_mk_lt(z3, a, b), a, b);
    case DX_KIND_MAX:
        return Z3_mk_ite(z3, Z3_mk_lt(z3, a, b), b, a);
    case DX_KIND_EQ:
    case DX_KIND_SAME_TRUTH:
        return Z3_mk_eq(z3, a, b);
    case DX_KIND_NE:
    case DX_KIND_DIFFERENT_TRUTH:
        return differs(o, a, b);
    case DX_KIND_LT:
        return Z3_mk_lt(z3, a, b);
    case DX_KIND_LE:
        return Z3_mk_le(z3, a, b);
    case DX_KIND_GT:
        return Z3_mk_gt(z3, a, b);
    case DX_KIND_GE:
        return Z3_mk_ge(z3, a, b);
    case DX_KIND_AND:
        return both(o, a, b);
    case DX_KIND_OR:
        return either(o, a, b);
    case DX_KIND_NOT:
        return Z3_mk_not(z3, a);
    case DX_KIND_NEG:
        return negative(o, a);
    case DX_KIND_ABS:
        return Z3_mk_ite(z3, Z3_mk_lt(z3, a, number(o, 0)), negative(o, a), a);
    case DX_KIND_INVERT:
        return minus(o, number(o, -1), a);
    default:
        ck_assert_int_eq(dx_operators[dx_kind_of(o->cx, e)].takes, DX_TAKES_INTEGERS);
        return unrolled(o, dx_kind_of(o->cx, e), a, b);
    }
}

static Z3_ast is_known_as(oracle *o, meaning m, bool outcome)
{
    return both(o, m.has_value, outcome ? m.value : Z3_mk_not(o->z3, m.value));
}

static Z3_ast where_operation_has_value(oracle *o, dx_kind kind, meaning a, meaning b)
{
    Z3_ast operands = both(o, a.has_value, b.has_value), zero = number(o, 0);

    switch (kind) {
    case DX_KIND_AND:
    case DX_KIND_OR:
        return either(o, operands,
                      either(o, is_known_as(o, a, kind == DX_KIND_OR),
                             is_known_as(o, b, kind == DX_KIND_OR)));
    case DX_KIND_EXACTDIV:
        operands = both(o, operands, Z3_mk_eq(o->z3, Z3_mk_mod(o->z3, a.value, b.value), zero));
        return both(o, operands, differs(o, b.value, zero));
    case DX_KIND_FLOORDIV:
    case DX_KIND_MOD:
    case DX_KIND_CEILDIV:
        return both(o, operands, differs(o, b.value, zero));
    case DX_KIND_ALIGN:
    case DX_KIND_FLOOR_LOG2:
    case DX_KIND_CEIL_LOG2:
        return both(o, operands, Z3_mk_gt(o->z3, b.value, zero));
    case DX_KIND_POW:
    case DX_KIND_SHIFT_LEFT:
    case DX_KIND_SHIFT_RIGHT:
    case DX_KIND_ISQRT:
        return both(o, operands, Z3_mk_ge(o->z3, b.value, zero));
    default:
        return operands;
    }
}

static meaning translate(oracle *o, dx_expr e)
{
    Z3_context z3 = o->z3;
    dx_kind kind = dx_kind_of(o->cx, e);
    size_t count = dx_operand_count(o->cx, e);
    meaning parts[3] = {{0}};
    int64_t value;
    dx_text name;

    if (dx_get_name(o->cx, e, &name))
        return (meaning){Z3_mk_const(z3, Z3_mk_int_symbol(z3, name.data[0]), o->integer),
                         Z3_mk_true(z3)};
    if (dx_get_constant(o->cx, e, &value))
        return (meaning){kind == DX_KIND_CONSTANT ? number(o, value)
                         : value                  ? Z3_mk_true(z3)
                                                  : Z3_mk_false(z3),
                         Z3_mk_true(z3)};
    for (size_t i = 0; i < count; i++)
        parts[i] = translate(o, dx_operand(o->cx, e, i));
    meaning a = parts[0], b = parts[count > 1], c = parts[2];
    if (kind == DX_KIND_SELECT)
        return (meaning){Z3_mk_ite(z3, a.value, b.value, c.value),
                         both(o, a.has_value, Z3_mk_ite(z3, a.value, b.has_value, c.has_value))};
    return (meaning){value_of_operation(o, e, a.value, b.value),
                     where_operation_has_value(o, kind, a, b)};
}

/* Each asks about `*e`, and returns what would contradict the answer, or NULL if nothing would. */
typedef Z3_ast asker(oracle *o, random_scope *r, dx_expr *e, int depth);

static Z3_ast ask_for_proof(oracle *o, random_scope *r, dx_expr *e, int depth)
{
    dx_proof proof;

    *e = random_condition(r, depth);
    dx_prove(r->scope, *e, &proof);
    if (proof.truth != DX_TRUE && proof.truth != DX_FALSE)
        return NULL;
    return is_known_as(o, translate(o, *e), proof.truth == DX_FALSE);
}

static Z3_ast ask_for_bounds(oracle *o, random_scope *r, dx_expr *e, int depth)
{
    dx_range range;

    *e = random_integer(r, depth);
    dx_bounds(r->scope, *e, &range);
    if (!range.has_low && !range.has_high)
        return NULL;
    meaning m = translate(o, *e);
    Z3_ast never = Z3_mk_false(o->z3);
    Z3_ast below = range.has_low ? Z3_mk_lt(o->z3, m.value, number(o, range.low)) : never;
    Z3_ast above = range.has_high ? Z3_mk_gt(o->z3, m.value, number(o, range.high)) : never;
    return both(o, m.has_value, either(o, below, above));
}

static Z3_ast ask_for_simpler(oracle *o, random_scope *r, dx_expr *e, int depth)
{
    *e = r->seed % 2 ? random_integer(r, depth) : random_condition(r, depth);
    dx_expr simple = dx_simplify(r->scope, *e);
    if (dx_is_same(simple, *e))
        return NULL;
    meaning before = translate(o, *e), after = translate(o, simple);
    return both(
        o, before.has_value,
        either(o, Z3_mk_not(o->z3, after.has_value), differs(o, before.value, after.value)));
}

static Z3_lbool find_point(oracle *o, random_scope *r, Z3_ast goal)
{
    for (size_t i = 0; i < SYMBOL_COUNT; i++)
        if (!r->is_signed[i])
            goal = both(o, goal, Z3_mk_ge(o->z3, translate(o, r->symbols[i]).value, number(o, 0)));
    for (size_t i = 0; i < r->fact_count; i++)
        goal = both(o, goal, is_known_as(o, translate(o, r->facts[i]), true));
    if (o->is_untranslatable)
        return Z3_L_UNDEF;
    Z3_solver_push(o->z3, o->solver);
    Z3_solver_assert(o->z3, o->solver, both(o, goal, o->box));
    Z3_lbool found = Z3_solver_check(o->z3, o->solver);
    Z3_solver_pop(o->z3, o->solver, 1);
    return found;
}

/* Counts a confirmed answer in `tally[0]`, and one that Z3 cannot decide in `tally[1]`. */
static void check_seed(oracle *o, uint64_t seed, uint64_t *tally)
{
    static asker *const askers[] = {ask_for_proof, ask_for_bounds, ask_for_simpler};
    random_scope r;
    dx_expr e;

    if (seed % 5 == 4)
        open_product_scope(&r, seed, 0, 2);
    else
        open_random_scope(&r, seed,
                          GENERATE_SYMBOLIC_DIVISORS | GENERATE_CHOICES | GENERATE_LOGIC |
                              (seed % 5 < 2 ? GENERATE_INTEGERS : 0),
                          2);
    dx_set_budget(r.scope, TEST_BUDGET);
    o->cx = r.cx;
    o->is_untranslatable = false;
    o->box = Z3_mk_true(o->z3);
    Z3_ast goal = askers[seed % COUNT(askers)](o, &r, &e, (int)random_between(&r.g.state, 2, 4));
    Z3_lbool found = goal ? find_point(o, &r, goal) : Z3_L_UNDEF;
    if (found == Z3_L_TRUE)
        fail_on_query(&r, "Z3 contradicts the answer", e, NULL);
    tally[found == Z3_L_UNDEF] += goal && !o->is_untranslatable;
    close_random_scope(&r);
}

START_TEST(z3_confirms_the_answers)
{
    uint64_t count = setting("DX_TEST_COUNT", 2000), seed = setting("DX_TEST_SEED", 0);
    uint64_t tally[2] = {0};
    oracle o;

    while (tally[0] + tally[1] < count) {
        uint64_t end = tally[0] + tally[1] + ANSWERS_PER_CONTEXT;
        open_oracle(&o);
        while (tally[0] + tally[1] < (end < count ? end : count))
            check_seed(&o, seed++, tally);
        close_oracle(&o);
    }
    Z3_finalize_memory();
    printf("Z3 confirmed %" PRIu64 " answers, and could not decide %" PRIu64 "\n", tally[0],
           tally[1]);
    (void)fflush(stdout);
    ck_assert_uint_ge(tally[0], count * 9 / 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, z3_confirms_the_answers);
}
