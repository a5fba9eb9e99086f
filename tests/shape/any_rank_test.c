/* Shape functions on inputs of any rank, against the same calls with the ranks known. */
#include <stdio.h>
#include <stdlib.h>

#include "support/programs.h"
#include "support/random.h"
#include "support/table.h"

static const char *const calls[] = {
    "transpose(x, -1, -2)",
    "transpose(x, 0, -1)",
    "transpose(x, 2, -2)",
    "transpose([*x, 5], 0, 1)",
    "squeeze(x, -1)",
    "squeeze(x, [0, -1])",
    "unsqueeze(x, 0)",
    "unsqueeze(x, -2)",
    "unsqueeze(x, [0, 2, -1])",
    "flatten(x)",
    "flatten(x, 1)",
    "flatten(x, 0, -2)",
    "flatten(x, 1, 2)",
    "flatten(x, -3, -2)",
    "flatten(x, -1, 1)",
    "flatten(x, -1, 0)",
    "flatten(x, 0, 0)",
    "permute(x)",
    "reduce(x)",
    "reduce(x, -1)",
    "reduce(x, [1, 0], keepdims=True)",
    "slice(x, -1, 1, None, 2)",
    "array_split(x, 2, 1, axis=-2)",
    "concat(-1, x, y)",
    "concat(1, x, y, x)",
    "stack([x, y], axis=-2)",
    "stack([x, y], axis=1)",
    "tile(x, [2, 3])",
    "broadcast(x, [2, 1])",
    "broadcast([1, 3], x)",
    "broadcast(x, reduce(x, -1, keepdims=True))",
    "broadcast(reduce(x, 0, keepdims=True), x)",
    "matmul(x, [2, 5])",
    "matmul(x, [2])",
    "matmul(x, [3, 2, 5])",
    "matmul([4, 2], x)",
    "matmul(x, transpose(x, -1, -2))",
    "einsum('...ij,jk->...ik', x, [2, 5])",
    "einsum('...i,...i->...', x, x)",
    "einsum('i...j->j...', x)",
    "rearrange(x, '... (h d) -> ... h d', h=2)",
    "rearrange(x, 'b ... c -> c (b ...)')",
    "repeat(x, '... c -> ... r c', r=3)",
    "reduce(x, 'b ... -> b')",
    "reshape(x, [*x[:-1], 2, -1])",
    "reshape(x, [-1, *x[1:]])",
    "reshape(x, x[:-1] + [1, 2])",
    "reshape(x, [*y, -1])",
    "reshape(x if len(x) > 1 else [1, *x], [-1])",
    "permute(x[1:], [1, 0])",
};

static void draw_shape(char *text, int64_t rank, uint64_t *state)
{
    text += sprintf(text, "[");
    for (int64_t axis = 0; axis < rank; axis++)
        text += sprintf(text, "%s%d", axis > 0 ? ", " : "",
                        (int)random_between(state, random_between(state, 0, 9) > 0, 2));
    sprintf(text, "]");
}

START_TEST(agrees_with_every_known_rank)
{
    char source[256], x[64], y[64], point[160], query[400];
    uint64_t state = (uint64_t)_i;
    int successes = 0;

    sprintf(source, "input x\ninput y\noutput r = %s", calls[_i]);
    dx_program *program = compiled_from(source);
    for (int i = 0; i < 300; i++) {
        draw_shape(x, i % 5, &state);
        draw_shape(y, i % 2 ? i % 5 : random_between(&state, 0, 3), &state);
        sprintf(point, "%s %s", x, y);
        sprintf(query, "%s given x = %s, y = %s", calls[_i], x, y);

        program_arguments arguments = arguments_from(point);
        program_run run = run_program_on(program, &arguments);
        const char *expected = evaluated(query), *found = outputs_of(program, point);
        if (run.status == DX_OK ? strcmp(found, expected) != 0 : expected[0] == '[')
            ck_abort_msg("%s\nis %s, but at any rank %s", query, expected, found);
        successes += run.status == DX_OK;
        free(run.work);
    }
    ck_assert_int_gt(successes, 10);
    dx_program_free(program);
}
END_TEST

static const text_row forms[] = {
    {simplified, "transpose(in0, -1, -2)", "[*in0[:-2], in0.shape[-1], in0.shape[-2]]"},
    {simplified, "flatten(in0, 1)", "[in0.d0, prod(in0[1:])]"},
    {simplified, "matmul(in0, [64, m])", "[*in0[:-1], m] given in0.shape[-1] == 64"},
    {simplified, "transpose(in0, 0, 1) given in0.rank == 2", "[in0.d1, in0.d0]"},
    {simplified, "broadcast(in0, in1) given in0 == in1", "in0"},
    {simplified, "broadcast(in0, in1)", "error: they do not share one run of axes"},
    {simplified, "strides(in0[1:])", "error: the rank of in0[1:] is not known"},
    {simplified, "flatten(in0, 2, 1)", "error: the first axis, 2, comes after the last, 1"},
    {simplified, "squeeze(in0, [-1, -1])", "error: axis -1 is repeated"},
    {simplified, "squeeze(in0, 100)", "error: these axes need 101"},
    {simplified, "squeeze([*in0, 2], -1)", "error: axis -1 has size 2, not 1"},
};
TABLE_TEST(forms)

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_every_known_rank, 0, COUNT(calls));
    ADD_TABLE(tests, forms);
}
