/* What a saved model declares. python/tests/test_onnx_runtime.py runs such models. */
#include "onnx/models.h"
#include "onnx/passes/model.h"

enum { TEXT = 1024 };

/* `x.squeeze(1)` as TorchScript exports it, and a branch that needs an axis too many. */
#define SQUEEZED(axis)                                                                 \
    "y = If(Equal(Gather(Shape(t), 1), 1), then_branch={a = Squeeze(t, [" #axis "]); " \
    "out a}, else_branch={b = Neg(t); out b}); out y"

#define AXIS(index) "Unsqueeze(Gather(Shape(x), " #index "), [0])"

/* `bound` is a name that the host sets to 3. `-` is no shape, and a name is in quotes. */
static const struct {
    const char *model, *bound, *declared;
} rows[] = {
    {"in x: f32[n, ?]; y = Pad(x, [0, 0, 2, 0]); out y", NULL, "x['n','x_d1'] y['n + 2','x_d1']"},
    {"in x: f32[None, None]; y = Neg(x)", NULL, "x['x_d0','x_d1'] y['x_d0','x_d1']"},
    {"in x: f32[n, m]; y = Neg(x); out y", "n", "x[3,'m'] y[3,'m']"},

    /* One size has one name. */
    {"in x: f32[p], m: f32[q]; y = Concat(x, m, axis=0); z = ConstantOfShape(Add(Shape(m), "
     "Shape(x)))",
     NULL, "y['p + q'] z['p + q']"},

    /* No two sizes share a name. */
    {"in x: f32[p], m: f32[`p + 1`]; y = Pad(x, [0, 1]); z = Neg(m)", NULL,
     "y['(p + 1)'] z['p + 1']"},

    /* A -1 would be 1 if both axes were empty, but the product could not run then. */
    {"in x: f32[n, c, 4]; t = Reshape(x, Concat(Shape(x, end=1), [-1, 4], axis=0), allowzero=1);"
     "y = MatMul(Transpose(x, perm=[0, 2, 1]), t)",
     NULL, "t['n','c',4]"},

    /* An output. */
    {"in x: f32[n, 2]; y = Tile(x, [2, 1]); out y: f32[n, 5]", NULL, "y['n * 2',2]"},
    {"in x: f32[n, 2]; y = Neg(x); out y: f32[unk__1, dynamic, 1]", NULL, "y['n',2]"},
    {"in x: f32[n]; y = NonZero(x); out y: i64[1, found]", NULL, "y[1,'found']"},
    {"in x: f32[n]; y = NonZero(x); out y: i64[1, n]", NULL, "y[1,'NonZero_1']"},
    {"in x: f32[n]; y = Novel(x); out y: f32[n, 10]", NULL, "y['n',10]"},

    /* No value of an input is taken for granted. */
    {"in x: f32[n], _1: i64[1]; y, i = TopK(x, i64[1](5)); z = Min(x, x)", NULL,
     "y['TopK_1'] i['TopK_1'] z['n']"},
    {"in x: f32[n], k: i64[1]; y, i = TopK(x, k)", "k", "y['TopK_1']"},
    {"in k: i64[2]; y = ConstantOfShape(k)", "k[1]", "y['ConstantOfShape_1','ConstantOfShape_2']"},

    /* Nor is a requirement that ONNX Runtime does not have. */
    {"in x: f32[p, a], z: f32[q, b]; y = Concat(x, z, axis=0); w = Sub(Shape(x, start=1), "
     "Shape(z, start=1)); v = ConstantOfShape(Abs(w))",
     NULL, "v['abs(b - a)']"},
    {"in x: f32[p, a], z: f32[q, b]; y = Concat(x, z, axis=0)", "a", "y['p + q','Concat_1']"},
    {"in x: f32[p, a], z: f32[q, b]; y = Add(Concat(x, z, axis=0), Slice(x, [0], [1]))", NULL,
     ",'Add_2']"},
    {"in x: f32[1, a], z: f32[2, b]; y = Concat(x, z, axis=0)", NULL, "y[3,'a']"},
    {"in x: f32[n, 5], z: i64[2]; y = SoftmaxCrossEntropyLoss(x, z); w = Tile(x, [2, 1])", NULL,
     "w['n * 2',5]"},

    /* Before a dead branch: one that could run, one that needs another size, and another rank. */
    {"in x: f32[n, 2]; t = Neg(x); y = If(false, then_branch={a = Abs(t); out a},"
     "else_branch={b = Neg(t); out b})",
     NULL, "t['n',2] y['n',2]"},
    {"in x: f32[n, 2]; u = Abs(x); t = Neg(u); v = Abs(t);" SQUEEZED(1), NULL,
     "x['n',2] u['n','2'] t['n','2'] v['n',2]"},
    {"in x: f32[n, 2]; info t: f32[m, 2]; u = Abs(x); t = Neg(u);" SQUEEZED(2), NULL, "u- t[?,2]"},

    /* Before a Reshape that the optimizer would give the target [0, -1], and one that gets [0, 0].
     */
    {"in x: f32[n, 4], w: f32[n, 2, 2]; t = Neg(w); y = Reshape(t, Concat(" AXIS(0) ", " AXIS(
         1) ", axis=0))",
     NULL, "t['n #"},
    {"in x: f32[n, m], w: f32[n, m, 4]; t = Neg(w); y = Reshape(t, Concat(" AXIS(0) ", " AXIS(
         1) ", [2, 2], axis=0))",
     NULL, "t['n','m',4]"},

    /* Around a size on which the specification and ONNX Runtime differ. */
    {"in x: f32[1, 1, n]; t = Neg(x); y = MaxPool(t, kernel_shape=[2], dilations=[2],"
     "auto_pad='SAME_UPPER'); z = Neg(y); w = Abs(t)",
     NULL, "t['1','1','n'] y- z- w[1,1,'n']"},
    {"in x: f32[n, 2]; t = Neg(x); y = Loop(Size(x), true, body={in i, c; a = Neg(t); out c, a})",
     NULL, "t- y-"},
    {"in x: f32[n, 2]; t = Neg(x); y = Loop(0, true, body={in i, c; a = Neg(t); out c, a: f32})",
     NULL, "t- y-"},
    {"in x: f32[1]; t = Squeeze(x); y = ReduceSum(t, [-1])", NULL, "t- y-"},
    {"function F(a) { b = NonZero(a); out b }; in x: f32[]; y = my.F(x)", NULL, "y-"},
};

static void save_and_reload(void)
{
    size_t size = dx_onnx_save(model, NULL, 0, &failure);
    bytes file = {malloc(size + 1), size};

    ck_assert_msg(size > 0 && dx_onnx_save(model, file.data, size, NULL) == size, "%s",
                  failure.message);
    ck_assert_msg(load_bytes(file), "%s", failure.message);
}

static void write_declaration(dx_writer *writer, const dxo_variable *variable)
{
    const dxo_type *type = &variable->declared;

    dx_write_text(writer, variable->name);
    dx_write(writer, type->has_rank ? "[" : "-");
    for (size_t i = 0; i < type->rank; i++) {
        const dxo_axis_type *axis = &type->axes[i];

        dx_write(writer, i > 0 ? "," : "");
        if (dxo_is_fixed_axis(axis))
            dx_write_integer(writer, axis->size);
        else if (axis->name.length > 0)
            dx_write_format(writer, "'%.*s'", DX_SHOW(axis->name));
        else
            dx_write(writer, "?");
    }
    dx_write(writer, type->has_rank ? "] " : " ");
}

/* Only variables with names of one letter are shown. */
START_TEST(a_saved_model_declares_what_always_holds)
{
    char text[TEXT];
    dx_writer writer = dx_writer_on(text, TEXT);

    if (rows[_i].bound)
        dx_bind_symbol(scope, dx_symbol(cx, dx_string(rows[_i].bound)), 3);
    read_model(rows[_i].model);
    save_and_reload();
    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++) {
        const dxo_variable *variable = model->graphs.graph->variables.items[i];

        ck_assert(variable->initializer || variable->declared.element_type != 0);
        if (variable->name.length == 1)
            write_declaration(&writer, variable);
    }
    ck_assert_msg(strstr(text, rows[_i].declared), "%s\n%s", rows[_i].model, text);
}
END_TEST

START_TEST(a_saved_model_rests_on_no_fact_that_it_does_not_check)
{
    ck_assert(load("in x: f32[n]; y = Slice(x, [0], [8]); out y"));
    if (_i == 0)
        dx_onnx_assume(model, dx_string("n >= 8"), NULL);
    else
        dx_assume(scope, dx_ge(cx, dx_symbol(cx, dx_string("n")), dx_constant(cx, 8)));
    ck_assert(infer(0));
    ck_assert(dx_is_same(dx_operand(cx, tensor_named("y").shape, 0), dx_constant(cx, 8)));
    save_and_reload();
    ck_assert(!dxo_is_fixed_axis(&model->graphs.graph->outputs[0]->declared.axes[0]));
}
END_TEST

START_TEST(saving_needs_only_the_context)
{
    dx_scope *own = dx_scope_new(cx);

    ck_assert(load("in x: f32[n, 2]; t = Neg(x);" SQUEEZED(1)));
    ck_assert_int_eq(dx_onnx_infer(model, own, 0, NULL), DX_OK);
    dx_scope_free(own);
    save_and_reload();
    ck_assert_uint_eq(model->graphs.graph->outputs[0]->declared.rank, 2);
}
END_TEST

static bool take_bytes(void *room, const void *part, size_t size)
{
    (void)part;
    if (size > *(size_t *)room)
        return false;
    *(size_t *)room -= size;
    return true;
}

START_TEST(a_sink_may_refuse)
{
    read_model("in x: f32[n]; y = Neg(x); out y");

    size_t size = dx_onnx_save(model, NULL, 0, NULL), room = size;
    ck_assert_uint_eq(dx_onnx_stream(model, take_bytes, &room, NULL), size);
    ck_assert_uint_eq(room, 0);
    ck_assert_uint_eq(dx_onnx_stream(model, take_bytes, &room, &failure), 0);
    expect_failure(DX_ERROR_ARGUMENT, "sink");
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, a_saved_model_declares_what_always_holds, 0, COUNT(rows));
    tcase_add_loop_test(tests, a_saved_model_rests_on_no_fact_that_it_does_not_check, 0, 2);
    tcase_add_test(tests, saving_needs_only_the_context);
    tcase_add_test(tests, a_sink_may_refuse);
}
