/* Repeating a call holds no more memory: by itself, inside one dx_push, or each time in its own. */
#include "support/fixture.h"
#include "support/random.h"
#include "support/random_scope.h"

enum { CALL_COUNT = 34, WARM_UP = 3, ROUNDS = 400 };

static const dx_text origin = {"a rather long origin, such as a stack trace would give", 54};
static const dx_dims example = {(const int64_t[]){6, 40}, 2};

static dx_scope *callee;

static void build_something(int call, dx_expr x, dx_expr n, dx_expr condition)
{
    dx_expr target = dx_list(cx, (dx_expr[]){n, dx_hole(cx)}, 2), result;
    int64_t value;
    bool outcome;

    switch (call) {
    case 0:
        expr_of("(a + b) * in0.d1 // 2 + [a - 3, b].numel");
        break;
    case 1:
        expr_of("a * c given a % 4 == 0, signed(c), d = 3, in1 = [2, ?], in2.d0 = 5");
        break;
    case 2:
        expr_of("reshape(broadcast([a, 1], [b, n]), [7, -1])");
        break;
    case 3:
        expr_of("a + (b < 1) given a > 2");
        break;
    case 4:
        dx_parse_statements(scope, dx_string("require n % 3 == 0, \"why\"\nguard n != 9"));
        break;
    case 5:
        dx_reshape(scope, x, target, origin);
        break;
    case 6:
        dx_require(scope, condition, origin);
        break;
    case 7:
        dx_assume(scope, condition);
        break;
    case 8:
        dx_add_decision(scope, condition, origin);
        break;
    case 9:
        dx_require(scope, dx_not(cx, condition), origin);
        break;
    case 10:
        dx_decide(scope, condition, origin, &outcome);
        break;
    case 11:
        dx_specialize(scope, dx_numel(cx, x), origin, &value);
        break;
    case 12:
        dx_bind_symbol(scope, n, 3);
        break;
    case 13:
        dx_bind_input(scope, 3, example);
        break;
    case 14:
        dx_set_example(scope, n, 3);
        break;
    case 15:
        dx_trace_tensor(scope, 7, example);
        break;
    case 16:
        dx_add_data_size(scope, dx_string("count"), n, dx_numel(cx, x));
        break;
    case 17:
        dx_add_input(scope, dx_string("y"), expr_of("[2 * half, n]"));
        break;
    case 18:
        dx_add_output(scope, dx_string("z"), x);
        break;
    case 19:
        dx_map_inputs(scope, (uint64_t[]){7}, 1);
        break;
    default:
        dx_inline(scope, callee, &x, 1, &result, 1);
    }
}

static void call_something(int call)
{
    dx_expr x = dx_tensor(cx, 7), n = dx_symbol(cx, dx_string("n")), checks[64];
    dx_expr size = dx_mod(cx, dx_numel(cx, x), n), condition = dx_eq(cx, size, dx_constant(cx, 0));
    dx_proof proof;
    dx_range range;
    int64_t value;
    bool outcome;

    switch (call) {
    case 21:
        dx_simplify(scope, size);
        break;
    case 22:
        dx_lower(scope, size);
        break;
    case 23:
        dx_bounds(scope, size, &range);
        break;
    case 24:
        dx_most_bytes(scope, dx_list(cx, &size, 1), 4, &value);
        break;
    case 25:
        dx_prove(scope, condition, &proof);
        break;
    case 26:
        dx_prove_equal(scope, x, dx_input(cx, 5), &outcome);
        break;
    case 27:
        dx_get_example(scope, size, &value);
        break;
    case 28:
        dx_upper_bound(scope, size);
        dx_key(scope, size);
        break;
    case 29:
        dx_evaluate(scope, size);
        break;
    case 30:
        dx_program_free(dx_compile(scope));
        break;
    case 31:
        dx_print_scope(scope, NULL, 0);
        dx_print_size_rules(scope, NULL, 0);
        break;
    case 32:
        dx_simplify_guards(scope, checks, COUNT(checks));
        break;
    case 33:
        dx_scope_free(dx_scope_copy(cx, scope));
        break;
    default:
        build_something(call, x, n, condition);
    }
    dx_take_error(cx, NULL);
}

typedef enum nesting { ALONE, IN_ONE_PUSH, EACH_IN_A_PUSH, NESTINGS } nesting;

static void expect_no_growth(const int *calls, int count, nesting how, int rounds)
{
    size_t warm = 0;

    callee = dx_scope_new(cx);
    dx_parse_statements(callee, dx_string("input x: [r, 2*h]\nrequire r > 1\noutput y = r * h"));
    dx_set_example(scope, expr_of("n"), 3);
    dx_trace_tensor(scope, 7, example);
    refusal(DX_OK);
    if (how == IN_ONE_PUSH)
        dx_push(scope);
    for (int round = 0; round < WARM_UP + rounds; round++) {
        warm = round <= WARM_UP ? dx_memory_used(cx) : warm;
        if (how == EACH_IN_A_PUSH)
            dx_push(scope);
        for (int i = 0; i < count; i++)
            call_something(calls[i]);
        if (how == EACH_IN_A_PUSH)
            dx_pop(scope);
    }
    ck_assert_msg(dx_memory_used(cx) <= warm, "calls from %d, nesting %d: %zu bytes became %zu",
                  calls[0], how, warm, dx_memory_used(cx));
    dx_scope_free(callee);
}

START_TEST(holds_no_more_for_one_call)
{
    expect_no_growth(&(int){_i / NESTINGS}, 1, (nesting)(_i % NESTINGS), ROUNDS);
}
END_TEST

START_TEST(holds_no_more_for_a_random_round_of_calls)
{
    uint64_t first = setting("DX_TEST_SEED", 0);

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 30); seed++) {
        uint64_t state = seed;
        int calls[5];
        for (int i = 0; i < COUNT(calls); i++)
            calls[i] = (int)(random_bits(&state) % CALL_COUNT);
        close_fixture();
        open_fixture();
        expect_no_growth(calls, COUNT(calls), (nesting)(seed % NESTINGS), ROUNDS / 2);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, holds_no_more_for_one_call, 0, CALL_COUNT * NESTINGS);
    tcase_add_test(tests, holds_no_more_for_a_random_round_of_calls);
}
