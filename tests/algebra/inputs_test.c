/* Tries every small shape against proofs about an input whose rank is not known. */
#include "support/fixture.h"
#include "support/generate.h"
#include "support/random_scope.h"

enum { READING_COUNT = 6, HIGHEST_RANK = 6, SIZE_COUNT = 3 };

static const char *const readings[READING_COUNT] = {"in0.rank",      "in0.numel", "in0.d0",
                                                    "in0.shape[-1]", "in0.d1",    "in0.shape[-2]"};

static bool is_contradicted_at(dx_expr e, dx_truth truth, reference_point point, int rank, int code)
{
    int64_t dims[HIGHEST_RANK + 2] = {0}, numel = 1, value;

    for (int axis = 0; axis < rank; axis++, code /= SIZE_COUNT) {
        dims[axis + 2] = code % SIZE_COUNT;
        numel *= dims[axis + 2];
    }
    point.values = (int64_t[]){rank, numel, dims[2], dims[rank + 1], dims[3], dims[rank]};
    return reference_evaluate(cx, e, point, &value) == REFERENCE_VALUE &&
           truth == (value ? DX_FALSE : DX_TRUE);
}

static void check_every_shape(dx_expr e, dx_truth truth, reference_point point, int least_rank)
{
    for (int rank = 0, count = 1; rank <= HIGHEST_RANK; rank++, count *= SIZE_COUNT)
        for (int code = 0; rank >= least_rank && code < count; code++)
            if (is_contradicted_at(e, truth, point, rank, code))
                ck_abort_msg("%s is wrongly decided at rank %d", printed(e), rank);
}

static void check_point(dx_expr e, const dx_proof *proof, bool outcome)
{
    dx_expr there = dx_substitute(cx, e, proof->names, outcome ? proof->true_at : proof->false_at,
                                  proof->count);

    ck_assert_str_eq(printed(dx_simplify(scope, there)), outcome ? "true" : "false");
}

/* Each pair of readings needs one more axis. */
START_TEST(is_right_for_every_small_shape)
{
    dx_expr names[READING_COUNT];
    generator g = {cx, setting("DX_TEST_SEED", 0), GENERATE_LOGIC, names, 2 * (size_t)_i + 2, {0}};
    uint64_t count = setting("DX_TEST_COUNT", 300), decided = 0;

    dx_set_budget(scope, 40000);
    for (size_t i = 0; i < g.variable_count; i++)
        names[i] = expr_of(readings[i]);
    for (uint64_t i = 0; i < count; i++) {
        dx_expr e = generate_condition(&g, 2);
        dx_proof proof;
        dx_prove(scope, e, &proof);
        if (proof.truth == DX_DEPENDS)
            check_point(e, &proof, i % 2);
        else
            check_every_shape(e, proof.truth, (reference_point){names, NULL, g.variable_count}, _i);
        decided += proof.truth != DX_UNKNOWN;
    }
    ck_assert_uint_ge(decided, count * 9 / 10);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, is_right_for_every_small_shape, 0, READING_COUNT / 2);
}
