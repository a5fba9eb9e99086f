/* A model's buffers, and its plan as outputs. */
#include <inttypes.h>
#include <stdio.h>

#include "onnx/models.h"

enum { TEXT = 1024 };

/*
 * For each result with a name that starts with a letter: `a:40@0-2` has a buffer, with its bytes at
 * n = 10 and its steps; `b=a` shares one's memory; `c` lies outside; and `d?` is unsized.
 */
static const struct {
    const char *model, *expected;
    unsigned flags;
} rows[] = {
#define X "in x: f32[n]; "
    {X "a = Neg(x); b = Neg(a); c = Add(a, b); out c", "a:40@0-2 b:40@1-2 c:40@2-3", 0},
    {X "a = Neg(x); b = Neg(x); c = Neg(x); out a", "a:40@0-3 b:40@1-1 c:40@2-2", 0},
    {X "b = Neg(a); a = Neg(x); out b", "b:40@1-2 a:40@0-1", 0},
    {X "a, b = Split(x, num_outputs=2); c = Neg(a); out c", "a:20@0-1 b:20@0-0 c:20@1-2", 0},

    /* Views. */
    {X "a = Neg(x); b = Unsqueeze(a, i64[1](0)); c = Flatten(b); d = Squeeze(c, i64[1](0));"
       "e = Identity(d); f = Reshape(e, i64[1](-1)); g = Neg(f); out g",
     "a:40@0-6 b=a c=a d=a e=a f=a g:40@6-7", 0},
    {X "a = Neg(x); b = Identity(a); c = Neg(x); out b", "a:40@0-3 b=a c:40@2-2", 0},
    {X "a = Identity(x); b = Neg(a); out a, x", "a=x b:40@1-1", DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = my.Identity(a); out b", "a:40@0-1 b?", 0},

    /* Sizes and constants. */
    {X "a = Neg(x); b = Neg(a); s = Shape(a); t = Size(a); out b", "a:40@0-1 b:40@1-4 s t", 0},
    {X "s = Shape(x); a = ConstantOfShape(s); out a", "s a:40@1-2", 0},
    {X "s = Shape(x); t = Identity(s); out t", "s:8@0-2 t=s", 0},
    {X "s = Shape(x); a = Expand(s, i64[1](100)); b = Neg(x); out b", "s a:800@1-1 b:40@2-3", 0},
    {X "a = Neg(f32[1]); b = Add(x, a); out a, b", "a b:40@1-2", 0},
    {X "a = RandomNormal(shape=[3]); b = RandomUniformLike(f32[2]); c = Neg(b); out c",
     "a:12@0-0 b:8@1-2 c:8@2-3", 0},
    {"in k: i64[1]; a = Neg(k); out k", "a:8@0-0", 0},

    /* What subgraphs read. */
    {"in x: f32[n], c: bool[]; a = Neg(x); b = Neg(x); y = If(c, then_branch={out a},"
     "else_branch={z = If(c, then_branch={out b}, else_branch={out x}); out z}); out y",
     "a:40@0-2 b:40@1-2 y:40@2-3", DX_ONNX_IN_PLACE},

    /* Types. */
    {X "a = Cast(x, to=10); b = Cast(x, to=9); c = Cast(x, to=15); d = Cast(x, to=17); out x",
     "a:20@0-0 b:10@1-1 c:160@2-2 d:10@3-3", 0},
    {X "a = Cast(x, to=22); b = Cast(x, to=26); c = Cast(x, to=27); d = Cast(x, to=99); out x",
     "a:5@0-0 b:3@1-1 c:8@2-2 d?", 0},
    {X "a = Cast(x, to=8); b = Identity(a); c = Cast(b, to=1); out c", "a? b=a c:40@2-3", 0},
    {X "a = Neg(x); s = SequenceConstruct(a); b = SequenceAt(s, i64[](0)); out b",
     "a:40@0-1 s? b:40@2-3", 0},
    {"in x: f32; a = Neg(x); out a", "a:any@0-1", 0},

    /* Data has room for all that the nodes so far let through. */
    {X "a = NonZero(x); out a", "a:80@0-1", 0},
    {X "a = NonZero(x); b = Neg(a); c = Reshape(b, i64[1](2)); d = Neg(c); e = Neg(a); out d",
     "a:80@0-4 b:80@1-3 c=b d:16@3-5 e:16@4-4", 0},
    {X "a = my.Op(x); out a: f32[?]", "a?", 0},
    {X "a = Cast(NonZero(x), to=1); k = Neg(a); b = Add(a, x);"
       "c = Concat(k, Unsqueeze(x, i64[1](0)), axis=0); out b",
     "a:40@1-3 k:40@2-5 b:40@3-6 c:80@5-5", DX_ONNX_IN_PLACE},
    {"in x: f32[n], c: bool[]; a = If(Greater(ReduceSum(x), f32[](0)), then_branch={t = Expand(x, "
     "i64[2](3, 1)); out t},"
     "else_branch={out x}); b = Concat(a, x, axis=0); out b",
     "a:120@2-3 b:80@3-4", 0},

    /* In place. */
    {X "a = Neg(x); b = Relu(a); c = Add(x, b); out c", "a:40@0-3 b=a c=a", DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = Relu(a); c = Add(a, b); out c", "a:40@0-3 b:40@1-2 c=a", DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = Relu(a); out a, b", "a:40@0-2 b:40@1-2", DX_ONNX_IN_PLACE},
    {X "a = Neg(x); v = Flatten(a); b = Relu(a); c = Neg(v); out b", "a:40@0-3 v=a b:40@2-4 c=a",
     DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = Relu(a); v = Identity(b); c = Neg(b); out v", "a:40@0-4 b=a v=a c:40@3-3",
     DX_ONNX_IN_PLACE},
    {X "a = Neg(x); v = Flatten(a); b = Add(a, v); out b", "a:40@0-2 v=a b:400@2-3",
     DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = Add(a, f32[1, 1]); out b", "a:40@0-2 b=a", DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = Cast(a, to=6); c = Cast(b, to=10); out c", "a:40@0-2 b=a c:20@2-3",
     DX_ONNX_IN_PLACE},
    {X "a = Neg(x); b = Softmax(a); c, d = Dropout(b); out c",
     "a:40@0-1 b:40@1-2 c:40@2-3 d:10@2-2", DX_ONNX_IN_PLACE},
};

static int describe_buffer(char *text, size_t room, dx_buffer buffer)
{
    dx_expr size = dx_symbol(cx, dx_string("n")), ten = dx_constant(cx, 10);
    dx_expr at_ten = dx_simplify(scope, dx_substitute(cx, buffer.bytes, &size, &ten, 1));

    return snprintf(text, room, ":%s@%" PRIu32 "-%" PRIu32,
                    dx_kind_of(cx, at_ten) == DX_KIND_CONSTANT ? printed(at_ten) : "any",
                    buffer.first, buffer.last);
}

START_TEST(each_tensor_has_its_place)
{
    char text[TEXT] = "", *end = text;
    dx_onnx_memory memory;

    read_model(rows[_i].model);
    ck_assert_int_eq(dx_onnx_find_buffers(model, rows[_i].flags, &memory, NULL), DX_OK);
    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++) {
        dx_onnx_place place = memory.places[i];
        dx_text name = dx_onnx_tensor_at(model, i).name;
        bool is_input = false;

        for (size_t k = 0; dx_onnx_input_name(model, k).length > 0; k++)
            is_input |= *dx_onnx_input_name(model, k).data == *name.data;
        if (is_input || *name.data < 'a')
            continue;
        end += snprintf(end, 3, " %c", *name.data);
        ck_assert_uint_eq(place.buffer, memory.places[place.owner].buffer);
        if (place.owner != i)
            end += snprintf(end, 3, "=%c", *dx_onnx_tensor_at(model, place.owner).name.data);
        else if (place.buffer == DX_ONNX_UNSIZED)
            end += snprintf(end, 2, "?");
        else if (place.buffer != DX_ONNX_OUTSIDE)
            end += describe_buffer(end, TEXT / 2, memory.buffers[place.buffer]);
    }
    ck_assert_str_eq(text + 1, rows[_i].expected);
}
END_TEST

START_TEST(a_fact_of_the_hosts_bounds_the_data)
{
    char text[TEXT];
    dx_onnx_memory memory;

    read_model("in x: f32[n]; y = NonZero(x); out y");
    dx_assume(scope, expr_of("NonZero_1 <= 3"));
    ck_assert_int_eq(dx_onnx_find_buffers(model, 0, &memory, NULL), DX_OK);
    ck_assert_uint_eq(memory.bounded_count, 1);
    describe_buffer(text, sizeof text, memory.buffers[0]);
    ck_assert_str_eq(text, ":24@0-1");
}
END_TEST

START_TEST(what_lies_outside_is_counted)
{
    dx_onnx_memory memory;

    read_model("function F(a) { k = Constant(value=f32[2](1, 2)); out k };"
               "in x: f32[n, 5], c: bool[], s: str[n]; w = Transpose(Neg(f32[7, 5]));"
               "y = MatMul(x, w); z = MatMul(x, Identity(w)); p = my.F(x); q = my.F(y);"
               "r = If(c, then_branch={a = Neg(f16[50]); out a}, else_branch={a = Neg(f16[500]);"
               "out a}); out y");
    ck_assert_int_eq(dx_onnx_find_buffers(model, 0, &memory, NULL), DX_OK);
    ck_assert_int_eq(memory.weight_bytes, 8 + 140 + 100 + 1000);
    ck_assert_int_eq(memory.computed_bytes, 140);
    ck_assert(dx_key(scope, memory.input_bytes) == dx_key(scope, expr_of("20 * n + 1")));
    ck_assert_ptr_null(memory.offsets);
}
END_TEST

START_TEST(too_many_weights_stop_at_the_greatest_integer)
{
    dx_onnx_memory memory;

    read_model("a = Identity(f64[2000000000, 2000000000]); out a");
    ck_assert_int_eq(dx_onnx_find_buffers(model, 0, &memory, NULL), DX_OK);
    ck_assert_int_eq(memory.weight_bytes, INT64_MAX);
}
END_TEST

START_TEST(the_plan_is_the_outputs)
{
    static const char *const names[] = {"arena", "arena_2", "b", "c"};
    dx_onnx_memory memory;
    dx_text name;
    bool is_proved;

    ck_assert(
        load("in x: f32[unplaced]; arena = Neg(x); b = Identity(arena); c = my.Op(b); out c"));
    ck_assert(infer(DX_ONNX_NO_OUTPUTS));
    ck_assert_int_eq(dx_onnx_plan(model, 0, &(dx_plan_options){.alignment = 16}, &memory, NULL),
                     DX_OK);
    ck_assert_uint_eq(dx_scope_output_count(scope), 4);
    for (size_t i = 0; i < 4; i++) {
        dx_get_output(scope, i, &name);
        ck_assert(name.length == strlen(names[i]) && !memcmp(name.data, names[i], name.length));
        ck_assert_uint_eq(memory.places[i].output, i);
    }
    dx_prove_equal(scope, dx_get_output(scope, 0, NULL), expr_of("align(4 * unplaced, 16)"),
                   &is_proved);
    ck_assert(is_proved);
    ck_assert_str_eq(printed(dx_get_output(scope, 2, NULL)), "0");
    ck_assert_str_eq(printed(dx_get_output(scope, 3, NULL)), "unplaced_2");
    ck_assert_str_eq(dx_onnx_describe_node(model, 0).data, "Neg -> arena");
    ck_assert_uint_eq(dx_onnx_describe_node(model, 3).length, 0);
}
END_TEST

START_TEST(a_wrong_call_is_refused)
{
    dx_onnx_memory memory = {.buffer_count = 1};

    ck_assert(load("in x: f32[n]; y = Neg(x); out y"));
    dx_onnx_find_buffers(model, 0, &memory, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "dx_onnx_find_buffers needs a model that is inferred");
    ck_assert_uint_eq(memory.buffer_count, 0);
    dx_onnx_external_files(model, NULL, NULL, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "places for its results");
    ck_assert(infer(0));
    dx_onnx_plan(model, 6, NULL, NULL, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "dx_onnx_plan has no flag 0x6");
    dx_onnx_plan(model, 0, &(dx_plan_options){.alignment = -8}, NULL, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "-8");
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, each_tensor_has_its_place, 0, COUNT(rows));
    tcase_add_test(tests, a_fact_of_the_hosts_bounds_the_data);
    tcase_add_test(tests, what_lies_outside_is_counted);
    tcase_add_test(tests, too_many_weights_stop_at_the_greatest_integer);
    tcase_add_test(tests, the_plan_is_the_outputs);
    tcase_add_test(tests, a_wrong_call_is_refused);
}
