/* Tries every small shape against proofs about an input whose rank is not known. */
#include "support/fixture.h"
#include "support/generate.h"
#include "support/random_scope.h"

enum { READING_COUNT = 10, HIGHEST_RANK = 6, SIZE_COUNT = 3 };

/* From RUN_READINGS on, each pair needs one more axis than the last. */
enum { RUN_READINGS = 4 };
static const char *const readings[READING_COUNT] = {"prod(in0[1:])",
                                                    "sum(in0[:-1])",
                                                    "max(in0[::2], default=0)",
                                                    "min(in0[-2:], default=0)",
                                                    "in0.rank",
                                                    "in0.numel",
                                                    "in0.d0",
                                                    "in0.shape[-1]",
                                                    "in0.d1",
                                                    "in0.shape[-2]"};

static dx_expr names[READING_COUNT];

static bool is_contradicted_at(dx_expr e, dx_truth truth, reference_point point, int rank, int code)
{
    int64_t dims[HIGHEST_RANK + 2] = {0}, numel = 1, value;
    int64_t product = 1, sum = 0, largest = 0;

    for (int axis = 0; axis < rank; axis++, code /= SIZE_COUNT) {
        int64_t size = dims[axis + 2] = code % SIZE_COUNT;

        numel *= size;
        product *= axis > 0 ? size : 1;
        sum += axis < rank - 1 ? size : 0;
        largest = axis % 2 == 0 && size > largest ? size : largest;
    }
    int64_t last = dims[rank + 1], smallest = rank >= 2 && dims[rank] < last ? dims[rank] : last;
    int64_t values[] = {product, sum,     largest, smallest, rank,
                        numel,   dims[2], last,    dims[3],  dims[rank]};
    point.values = values + (point.names - names);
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

/* The first three rounds read no run. */
START_TEST(is_right_for_every_small_shape)
{
    int least_rank = _i % 3;
    size_t first = _i < 3 ? RUN_READINGS : 0, end = RUN_READINGS + 2 * (size_t)least_rank + 2;
    generator g = {cx, setting("DX_TEST_SEED", 0), GENERATE_LOGIC, names + first, end - first, {0}};
    reference_point point = {g.variables, NULL, g.variable_count};
    uint64_t count = setting("DX_TEST_COUNT", 300), decided = 0;

    dx_set_budget(scope, 40000);
    for (size_t i = first; i < end; i++)
        names[i] = expr_of(readings[i]);
    for (uint64_t i = 0; i < count; i++) {
        dx_expr e = generate_condition(&g, 2);
        dx_proof proof;
        dx_prove(scope, e, &proof);
        if (proof.truth == DX_DEPENDS)
            check_point(e, &proof, i % 2);
        else
            check_every_shape(e, proof.truth, point, least_rank);
        decided += proof.truth != DX_UNKNOWN;
    }
    ck_assert_uint_ge(decided, count * (first > 0 ? 9 : 8) / 10);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, is_right_for_every_small_shape, 0, 6);
}
