/*
 * Each allocation of loading, inferring, folding, planning and saving fails in turn. The call must
 * say so and lose no memory; it must never take the failure for a branch that cannot run, or a size
 * that is unknown.
 */
#include "onnx/model_text.h"
#include "support/suite.h"
#include <dimexpr/dimexpr.h>
#include <dimexpr/onnx.h>

#include <stdlib.h>

enum { FILE_SIZE = 8192, MOST_TRIED = 400 };

static const char *const models[] = {
    "in x: f32[n, ?], k: i64[1]; y = Reshape(Relu(x), Concat(k, [-1], axis=0)); z = NonZero(y); w "
    "= Novel(z); out y, w",
    "in x: f32[n]; y = If(Greater(Size(x), 8), then_branch={a = Reshape(x, [-1, 2]); out a},"
    "else_branch={a = my.Op(x); out a}); z = Flatten(y); out z",
    "in x: f32[n, 2], _1: i64[1]; s = Shape(x); z = Tile(s, i64[1](2)); y = If(false, then_branch={"
    "a = Squeeze(x, [1]); out a}, else_branch={a = Neg(x); out a}); out y, z",
    "function F(a) { b = Relu(a); out b }; in x: f32[n]; s = Loop(Size(x), true, SequenceEmpty(), "
    "body={"
    "in i, c, a; e = SequenceInsert(a, my.F(x)); out c, e}); y = ConcatFromSequence(s, axis=0); "
    "out y",
};

typedef struct host {
    size_t allocations, failing, bytes_held;
    bool folds, plans;
    char file[FILE_SIZE];
} host;

static void *reallocate(void *state, void *block, size_t old_size, size_t new_size)
{
    host *self = state;

    if (new_size > 0 && ++self->allocations == self->failing)
        return NULL;
    self->bytes_held += new_size - old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static dx_status same_shape(void *state, dx_onnx_node *node, dx_context *cx, dx_scope *scope)
{
    (void)state, (void)cx, (void)scope;
    return dx_onnx_set_output(node, 0, 1, dx_onnx_input(node, 0).shape);
}

static dx_status use_model(host *self, dx_onnx_model *model, dx_context *cx, dx_scope *scope)
{
    dx_error error;
    dx_status status = dx_onnx_add_rule(model, dx_string("my"), dx_string("Op"), same_shape, NULL);

    if (status == DX_OK)
        status = dx_onnx_assume(model, dx_string("n < 1000"), NULL);
    if (status == DX_OK)
        status = self->folds
                     ? dx_onnx_fold(model, scope, NULL, NULL)
                     : dx_onnx_infer(model, scope,
                                     self->plans ? DX_ONNX_NO_OUTPUTS : DX_ONNX_ALL_TENSORS, NULL);
    if (status == DX_OK && self->plans)
        status = dx_onnx_plan(model, DX_ONNX_IN_PLACE, NULL, NULL, NULL);
    if (status == DX_OK && dx_onnx_save(model, self->file, FILE_SIZE, &error) == 0)
        status = error.code;
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_OK);
    return status;
}

static dx_status tell_story(host *self, bytes file)
{
    dx_allocator allocator = {reallocate, self};
    dx_error error = {.code = DX_ERROR_MEMORY};
    dx_context *cx = dx_context_new(&allocator);
    dx_scope *scope = cx ? dx_scope_new(cx) : NULL;
    dx_onnx_model *model = scope ? dx_onnx_load(file.data, file.size, &allocator, &error) : NULL;
    dx_status status = model ? use_model(self, model, cx, scope) : error.code;

    dx_onnx_free(model);
    dx_scope_free(scope);
    dx_context_free(cx);
    ck_assert_uint_eq(self->bytes_held, 0);
    return status;
}

/* With DX_EXACT_ARENAS there are thousands, of which DX_TEST_COUNT are tried, evenly spread. */
START_TEST(every_allocation_may_fail)
{
    const char *count = getenv("DX_TEST_COUNT");
    bytes file = model_from_text(models[_i / 3]);
    host whole = {.folds = _i % 3 == 1, .plans = _i % 3 == 2};

    ck_assert_int_eq(tell_story(&whole, file), DX_OK);

    size_t step = 1 + whole.allocations / (count ? strtoul(count, NULL, 10) + 1 : MOST_TRIED);
    for (size_t failing = 1; failing <= whole.allocations; failing += step) {
        host self = {.failing = failing, .folds = whole.folds, .plans = whole.plans};
        dx_status status = tell_story(&self, file);

        /* The core may be refusing a case anyway, and only lose the words for it. */
        ck_assert_msg(status == DX_ERROR_MEMORY ||
                          (status == DX_OK && memcmp(self.file, whole.file, FILE_SIZE) == 0),
                      "status %d when allocation %zu fails", status, failing);
    }
    free(file.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, 3 * COUNT(models));
}
