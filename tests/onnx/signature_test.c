/* Rules given as text, what the file declares, and the list of what was not checked. */
#include <stdio.h>

#include "onnx/models.h"

enum { TEXT = 1024 };

#define APPEND(text, ...) snprintf((text) + strlen(text), TEXT - strlen(text), __VA_ARGS__)

/* The outputs' types and shapes, and then what is left of the guards. */
static const char *summary(void)
{
    static char text[TEXT];
    dx_expr guards[32];

    text[0] = '\0';
    for (size_t i = 0; i < dx_scope_output_count(scope); i++) {
        dx_text name;

        dx_get_output(scope, i, &name);

        dx_onnx_tensor tensor = tensor_named(name.data);
        APPEND(text, "%s%d %.200s", i > 0 ? "; " : "", tensor.element_type,
               dx_is_valid(tensor.shape) ? printed(tensor.shape) : "?");
    }
    ck_assert_int_eq(dx_simplify_guards(scope, guards, COUNT(guards)), DX_OK);
    for (size_t i = 0; i < dx_guard_count(scope); i++) {
        dx_guard_kind kind;

        dx_get_guard(scope, i, &kind, NULL);
        if (kind == DX_GUARD_REQUIREMENT && dx_kind_of(cx, guards[i]) != DX_KIND_BOOLEAN)
            APPEND(text, " | %.200s", printed(guards[i]));
    }
    return text;
}

static bool infer_with_signature(const char *signature, const char *text)
{
    char rule[TEXT] = "my.Op: ";

    APPEND(rule, "%s", signature);
    ck_assert(load(text));
    return dx_onnx_add_signature(model, dx_string(rule), &failure) == DX_OK && infer(0);
}

#define ON(inputs, call) "in " inputs "; y = my.Op(" call "); out y"

static const struct {
    const char *signature, *model, *expected;
} applied[] = {
    {"[*lead, n] -> [*lead, 2*n]", ON("x: f32[a, b]", "x"), "1 [a, 2 * b]"},
    {"[*lead, n] -> [*lead, 2*n]", ON("x: i64", "x"), "7 [*in0[:-1], 2 * in0.shape[-1]]"},
    {"[n], [n] -> [n]", ON("x: f32[a], z: f32[b]", "x, z"), "1 [a] | a == b"},
    {"[2*h + 1, 9 - k] -> [h, k]", ON("x: f32[a, 4]", "x"),
     "1 [(a - 1) // 2, 5] | (a - 1) % 2 == 0"},
    {"[h * d, d - 1], [h] -> [d]", ON("x: f32[12, a], z: f32[3]", "x, z"), "1 [4] | a == 3"},
    {"x, x -> x", ON("x: f32[a, 2], z: f32[b, 2]", "x, z"), "1 [a, 2] | a == b"},
    {"a, _, b -> broadcast(a, b)", ON("x: f32[n, 1], z: f32[4]", "x, x, z"), "1 [n, 4]"},
    {"a, b -> matmul(a, b)", ON("x: f32[n, k]", "x, f32[3, 5]"), "1 [n, 5] | k == 3"},
    {"[b, s], [b, p]? -> [b, p + s]", ON("x: f32[n, m]", "x"), "1 [n, m]"},
    {"[b, s], [b, p]? -> [b, p + s]", ON("x: f32[n, m], z: f32[n, k]", "x, z"), "1 [n, k + m]"},
    {"[n], [*more]? -> [n, *more]", ON("x: f32[n]", "x"), "1 [n]"},
    {"[?, c], [] | [c] -> in0", ON("x: f32[n, m]", "x, f32[3]"), "1 [n, 3] | m == 3"},
    {"[?, c], [] | [c] -> in0", ON("x: f32[n, m]", "x, f32[]"), "1 [n, m]"},
    {"(times, axis=-1) x -> [x[axis] * times]", ON("x: f32[n, m]", "x, times=3"), "1 [m * 3]"},
    {"(axes) x -> reduce(x, axes)", ON("x: f32[n, m, k]", "x, axes=[0, -1]"), "1 [m]"},
    {"[n], =[k] -> [k] given k <= n", ON("x: f32[n]", "x, 5"), "1 [5] | 5 <= n"},
    {"_, =shape -> [1, *shape]", ON("x: f32[n, m]", "x, Shape(x)"), "1 [1, n, m]"},
    {"[n] -> [count, ?] as int64 given count <= n", ON("x: f32[n]", "x"),
     "7 [Op_1, Op_2] | Op_1 <= n"},
    {"[n] -> [kept], [kept, 2], _", "in x: f32[n]; y, z, w = my.Op(x); out y, z: i32, w",
     "1 [Op_1]; 6 [Op_1, 2]; 1 ?"},
    {"[..., n] -> [n]", ON("x: f32[n]", "my.Other(x)"), "0 [Op_1]"},
    {"\t[n]\r\n->\r\n[n,\tn] ", ON("x: f32[n]", "x"), "1 [n, n]"},
    {"x -> x", ON("x: f32[n]", "x"), "1 [n]"},
};

START_TEST(a_signature_gives_shapes_and_guards)
{
    ck_assert_msg(infer_with_signature(applied[_i].signature, applied[_i].model), "%s: %s",
                  applied[_i].signature, failure.message);
    ck_assert_str_eq(summary(), applied[_i].expected);
}
END_TEST

static const struct {
    const char *signature;
    dx_status code;
    const char *message;
} refused[] = {
    {"[n] [n]", DX_ERROR_SYNTAX, "the rule for my.Op is wrong at '[n] [n]': it needs `->`"},
    {"[n -> [n]", DX_ERROR_SYNTAX, "brackets that close"},
    {"[n],, [n] -> [n]", DX_ERROR_SYNTAX, "a part of this list is empty"},
    {"[*a, *b] -> a", DX_ERROR_SYNTAX, "at most one run"},
    {"[n], 3 -> [n]", DX_ERROR_SYNTAX, "at '3': an input is a list"},
    {"(2) [n] -> [n]", DX_ERROR_SYNTAX, "an attribute is a name"},
    {"[n] -> [n] as real", DX_ERROR_SYNTAX, "at 'real': an element type"},
    {"[n] -> [n +]", DX_ERROR_SYNTAX, "at '[n +]'"},
    {"[n] -> n", DX_ERROR_TYPE, "an output is no list"},
    {"[n] -> in3", DX_ERROR_NAME, "no term for in3"},
    {"[n] -> [n] given n", DX_ERROR_TYPE,
     "Op -> y cannot run on [3]: what is given is no condition"},
    {"[n, m] -> [n]", DX_ERROR_SHAPE, "input 0 has rank 1, and needs 2"},
    {"[] | [?, ?, ...] -> []", DX_ERROR_SHAPE, "input 0 has rank 1, which does not fit"},
    {"[n], [n] -> [n]", DX_ERROR_SHAPE, "it needs an input 1"},
    {"(k) [n] -> [k]", DX_ERROR_SHAPE, "it needs the attribute k"},
    {"[2 * n] -> [n]", DX_ERROR_SHAPE, "does not divide evenly"},
    {"[n] -> [n] given n > 3", DX_ERROR_SHAPE, "it does not fit [n] -> [n] given n > 3"},
};

START_TEST(a_wrong_signature_or_node_is_named)
{
    ck_assert(!infer_with_signature(refused[_i].signature, ON("x: f32[3]", "x")));
    expect_failure(refused[_i].code, refused[_i].message);
}
END_TEST

START_TEST(a_signature_is_checked_even_if_it_is_not_used)
{
    ck_assert(!infer_with_signature("[n] -> [n n]", "in x: f32[n]; out x"));
    expect_failure(DX_ERROR_SYNTAX, "the rule for my.Op");
}
END_TEST

static const struct {
    const char *model, *trusted;
} declared[] = {
    {"in x: f32[n]; info z: f32[n, k, 3, k, ?]; z = my.Op(x); y = Relu(z); out y",
     "1 [n, Op_1, 3, Op_1, Op_2]"},
    {"in x: f32[n], a: i64[m]; y = Unsqueeze(x, a); out y: f32[1, n]", "1 ?"},
    {"in x: f32[n]; y = Loop(2, true, x, body={in i: i64[], c: bool[], a: f32; info e: f32[k];"
     "d = Identity(c); e = my.Op(a); f = Concat(e, a, axis=0); out d: bool[], f: f32}); out y",
     "1 [Op_2 + (Op_1 + n)]"},
};

START_TEST(declared_sizes_are_trusted_only_after_an_operator_without_a_rule)
{
    ck_assert(load(declared[_i].model) && infer(DX_ONNX_TRUST_DECLARED));
    ck_assert_str_eq(summary(), declared[_i].trusted);
}
END_TEST

#define LOOP(head, body, goes_on)                                                        \
    "in x: f32[n], z: f32[m]; y = Loop(" head ", true, x, body={in i: i64[], c: bool[]," \
    "a: f32; " body "; d = " goes_on "; out d: bool[], e: f32}); out y"

static const struct {
    const char *model, *expected;
} unchecked[] = {
    {"in x: f32[n], i: i64[m]; y = Gather(Relu(x), i); out y", ""},
    {"in x: f32[n]; y = Relu(my.Op(my.Op(x))); out y", "my.Op: there is no rule for it; "},
    {"in x: f32[n]; y = MatMul(my.Op(x), x); out y",
     "my.Op: there is no rule for it; MatMul: too little is known of its inputs; "},
    {"in x: f32[n]; r = Range(0, Size(x), 1); y = Gather(x, BitwiseXor(r, 1)); out y",
     "Gather: too little is known of its inputs; "},
    {"in x: f32[n]; y = Gather(x, i64[2000000]); out y",
     "Gather: too little is known of its inputs; "},
    {"in x: f32[n, m]; y = GatherND(x, i64[2000000, 2]); out y",
     "GatherND: too little is known of its inputs; "},
    {"function F(a, b) { c = Gather(a, b); out c }; in x: f32[n]; y = my.F(x, i64[2000000]); out y",
     "Gather: too little is known of its inputs; "},
    {LOOP("Size(z)", "e = Concat(a, x, axis=0); f = Gather(a, i)", "Identity(c)"), ""},
    {LOOP("Size(z)", "e = Concat(a, a, axis=0)", "Identity(c)"), ""},
    {LOOP("Size(z)", "e = Concat(a, a, axis=0); f = Add(a, z)", "Identity(c)"),
     "Loop -> y: a size that it carries is not linear in its counter; "},
    {LOOP("Size(z)", "e = Relu(a); f = Gather(a, Mul(i, i))", "Identity(c)"),
     "Loop -> y: a requirement is neither linear nor periodic in its counter; "},
    {LOOP("99", "e = Relu(a); f = Gather(a, i)", "Less(f, 0.0)"),
     "Loop -> y: it is not known how often it runs; "},
    {"in h: f32[n], x: f32[t, 2]; y = Scan(h, x, num_scan_inputs=1, body={in a, c; e = Add(a, c); "
     "out e})",
     "Scan -> y: runtimes differ on whether one iteration may reshape a state; "},
    {"in q: f32[1, 2, s, 4], m: f32[a, b]; y = Attention(q, q, q, m)", ""},
    {"in q: f32[1, 2, s, 4], m: f32[1, b]; y = Attention(q, q, q, m)",
     "Attention: runtimes differ on whether its mask may be stretched or padded; "},
};

START_TEST(what_was_not_checked_is_listed)
{
    char text[TEXT] = "";

    read_model(unchecked[_i].model);
    for (size_t i = 0; i < dx_onnx_unchecked_count(model); i++)
        APPEND(text, "%s: %s; ", dx_onnx_unchecked(model, i).subject.data,
               dx_onnx_unchecked(model, i).reason.data);
    ck_assert_str_eq(text, unchecked[_i].expected);
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, a_signature_gives_shapes_and_guards, 0, COUNT(applied));
    tcase_add_loop_test(tests, a_wrong_signature_or_node_is_named, 0, COUNT(refused));
    tcase_add_test(tests, a_signature_is_checked_even_if_it_is_not_used);
    tcase_add_loop_test(tests, declared_sizes_are_trusted_only_after_an_operator_without_a_rule, 0,
                        COUNT(declared));
    tcase_add_loop_test(tests, what_was_not_checked_is_listed, 0, COUNT(unchecked));
}
