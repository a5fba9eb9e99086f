#include "support/fixture.h"

static const struct {
    const char *text;
    dx_type type;
} types[] = {
    {"a / 2", DX_TYPE_FRACTION},
    {"a / 2 + 1", DX_TYPE_FRACTION},
    {"-(a / 2)", DX_TYPE_FRACTION},
    {"a / 2 % 3", DX_TYPE_FRACTION},
    {"align(a, 1 / 2)", DX_TYPE_FRACTION},
    {"(a / 2) ** 2", DX_TYPE_FRACTION},
    {"1 if a > 0 else a / 2", DX_TYPE_FRACTION},
    {"2 ** (a / 2)", DX_TYPE_INTEGER},
    {"a / 2 // 3", DX_TYPE_INTEGER},
    {"ceildiv(a / 2, 3)", DX_TYPE_INTEGER},
    {"trunc(a / 2)", DX_TYPE_INTEGER},
    {"[a / 2].d0", DX_TYPE_INTEGER},
    {"a / 2 < 1", DX_TYPE_CONDITION},
    {"a > 1 if a > 0 else true", DX_TYPE_CONDITION},
    {"tensor(3)", DX_TYPE_LIST},
};

START_TEST(gives_types)
{
    ck_assert_int_eq(dx_type_of(cx, expr_of(types[_i].text)), types[_i].type);
}
END_TEST

static const struct {
    dx_expr (*build)(dx_context *, dx_expr, dx_expr);
    const char *a, *b, *message;
} misfits[] = {
    {dx_add, "a < 2", "1", "the first operand of '+' must be a number, but `a < 2` is a condition"},
    {dx_min, "1", "[1]", "the second operand of 'min' must be a number, but `[1]` is a shape"},
    {dx_lt, "in0", "in1", "the first operand of '<' must be a number, but `in0` is a shape"},
    {dx_or, "true", "1 / 2",
     "the second operand of 'or' must be a condition, but `1 / 2` is a fraction"},
};

START_TEST(refuses_operands)
{
    dx_expr a = expr_of(misfits[_i].a), b = expr_of(misfits[_i].b);

    ck_assert(!dx_is_valid(misfits[_i].build(cx, a, b)));
    ck_assert_str_eq(refusal(DX_ERROR_TYPE), misfits[_i].message);
}
END_TEST

START_TEST(refuses_other_misfits)
{
    dx_expr one = dx_constant(cx, 1), yes = dx_boolean(cx, true);

    dx_select(cx, one, one, one);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE),
                     "the condition of a choice must be a condition, but `1` is an integer");
    dx_select(cx, yes, one, yes);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE),
                     "a branch of this choice must be a number, but `true` is a condition");
    dx_list(cx, &yes, 1);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE),
                     "element 0 of a list must be a number, but `true` is a condition");
    dx_numel(cx, one);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE),
                     "the operand of '.numel' must be a shape, but `1` is an integer");
    dx_add(cx, one, dx_hole(cx));
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_TYPE), "is a hole"));
    dx_as_strides(cx, dx_input(cx, 0));
    refusal(DX_ERROR_TYPE);
}
END_TEST

START_TEST(holds_to_the_limits)
{
    const int64_t ones[DX_MAX_RANK + 1] = {0};
    dx_expr last = dx_input(cx, DX_MAX_INPUTS - 1);

    ck_assert(dx_is_valid(dx_constant_list(cx, (dx_dims){ones, DX_MAX_RANK})));
    ck_assert(dx_is_valid(dx_dim(cx, last, -DX_MAX_RANK)));
    dx_constant_list(cx, (dx_dims){ones, DX_MAX_RANK + 1});
    ck_assert_str_eq(refusal(DX_ERROR_LIMIT),
                     "a list has 65 elements; the most is 64 (DX_MAX_RANK)");
    dx_axes_of(cx, last, DX_MAX_RANK + 1);
    refusal(DX_ERROR_LIMIT);
    dx_input(cx, DX_MAX_INPUTS);
    refusal(DX_ERROR_LIMIT);
    dx_dim(cx, last, DX_MAX_RANK);
    refusal(DX_ERROR_AXIS);
    dx_dim(cx, last, INT64_MIN);
    refusal(DX_ERROR_AXIS);
}
END_TEST

static const dx_text bad_names[] = {
    {"", 0},     {"a\nb", 3},     {"a\r", 2},          {"a\0b", 3},
    {"\xFF", 1}, {"\xC0\x80", 2}, {"\xED\xA0\x80", 3}, {"a\xC3\xA9", 2},
};

START_TEST(refuses_names)
{
    ck_assert(!dx_is_valid(dx_symbol(cx, bad_names[_i])));
    refusal(DX_ERROR_NAME);
}
END_TEST

START_TEST(reads_nodes)
{
    dx_expr e = expr_of("tensor(18446744073709551615).shape[-2] * n");
    dx_expr dim = dx_operand(cx, e, 0);
    int64_t value = 0;
    uint64_t id = 0;
    dx_text name = {0};

    ck_assert_int_eq(dx_kind_of(cx, e), DX_KIND_MUL);
    ck_assert_uint_eq(dx_operand_count(cx, e), 2);
    ck_assert(dx_get_id(cx, dx_operand(cx, dim, 0), &id) && id == UINT64_MAX);
    ck_assert(dx_get_constant(cx, dx_operand(cx, dim, 1), &value) && value == -2);
    ck_assert(dx_get_name(cx, dx_operand(cx, e, 1), &name));
    ck_assert_str_eq(name.data, "n");
    ck_assert(!dx_get_constant(cx, e, &value) && !dx_get_name(cx, e, &name));
    dx_operand(cx, e, 2);
    refusal(DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(finds_nodes_as_first_written_even_while_an_error_is_pending)
{
    dx_expr e = expr_of("b * in3.d0 + [a, b, in1.rank].numel + (d if c > 0 else 0)"), found[4];

    dx_not(cx, e);
    ck_assert_uint_eq(dx_find(cx, e, DX_KIND_SYMBOL, NULL, 0), 4);
    ck_assert_uint_eq(dx_find(cx, e, DX_KIND_SYMBOL, found, 4), 4);
    ck_assert_int_eq(dx_highest_input(cx, e), 3);
    refusal(DX_ERROR_TYPE);
    ck_assert_str_eq(printed(dx_list(cx, found, 2)), "[b, a]");
    ck_assert_int_eq(dx_highest_input(cx, found[0]), -1);
}
END_TEST

static const struct {
    const char *text, *from[2], *to[2], *expected;
} substitutions[] = {
    {"a - b", {"a", "b"}, {"b", "a + 1"}, "b - (a + 1)"},
    {"in0.d0 * in1.numel", {"in0", "in1"}, {"in1", "[2, n]"}, "in1.d0 * [2, n].numel"},
    {"in0.d1 + in0.d0", {"in0.d1", "in0"}, {"4", "in2"}, "4 + in2.d0"},
    {"in0.d1 + 1", {"1", "1"}, {"n", "n"}, "in0.d1 + n"}, /* an axis is no operand to replace */
};

START_TEST(substitutes_all_at_once)
{
    dx_expr e = expr_of(substitutions[_i].text), from[2], to[2];

    for (int i = 0; i < 2; i++) {
        from[i] = expr_of(substitutions[_i].from[i]);
        to[i] = expr_of(substitutions[_i].to[i]);
    }
    ck_assert_str_eq(printed(dx_substitute(cx, e, from, to, 2)), substitutions[_i].expected);
}
END_TEST

START_TEST(refuses_substitutions)
{
    dx_expr e = expr_of("a + 1"), from[] = {expr_of("a"), expr_of("a")};
    dx_expr to[] = {expr_of("true"), expr_of("2")};

    ck_assert(!dx_is_valid(dx_substitute(cx, e, from, to, 1)));
    refusal(DX_ERROR_TYPE);
    ck_assert(!dx_is_valid(dx_substitute(cx, e, from, to, 2)));
    refusal(DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(copies_a_deep_graph_with_its_hash)
{
    dx_context *other = dx_context_new(NULL);
    dx_expr e = expr_of("[`größe`, in1.shape[-1], tensor(9).rank, [].numel].numel if true else -5");

    for (int i = 0; i < 100000; i++)
        e = dx_add(cx, e, e);
    dx_constant(other, 12345);
    dx_expr copy = dx_copy(other, cx, e);
    ck_assert(dx_hash(other, copy) == dx_hash(cx, e));
    ck_assert(dx_is_same(dx_copy(cx, other, copy), e));
    ck_assert(!dx_is_valid(dx_copy(cx, other, e)));
    refusal(DX_ERROR_HANDLE);
    dx_context_free(other);
}
END_TEST

START_TEST(copies_every_link_of_a_chain_in_one_pass)
{
    enum { LINKS = 100000 };
    static dx_expr links[LINKS], copies[LINKS];
    dx_context *other = dx_context_new(NULL);

    links[0] = expr_of("n");
    for (int i = 1; i < LINKS; i++)
        links[i] = dx_neg(cx, links[i - 1]);
    ck_assert_int_eq(dx_copy_each(other, cx, links, copies, LINKS), DX_OK);
    ck_assert_int_eq(dx_copy_each(cx, other, copies, copies, LINKS), DX_OK);
    ck_assert_mem_eq(copies, links, sizeof links);
    ck_assert_int_eq(dx_copy_each(cx, other, links, copies, 1), DX_ERROR_HANDLE);
    refusal(DX_ERROR_HANDLE);
    dx_context_free(other);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, gives_types, 0, COUNT(types));
    tcase_add_loop_test(tests, refuses_operands, 0, COUNT(misfits));
    tcase_add_test(tests, refuses_other_misfits);
    tcase_add_test(tests, holds_to_the_limits);
    tcase_add_loop_test(tests, refuses_names, 0, COUNT(bad_names));
    tcase_add_test(tests, reads_nodes);
    tcase_add_test(tests, finds_nodes_as_first_written_even_while_an_error_is_pending);
    tcase_add_loop_test(tests, substitutes_all_at_once, 0, COUNT(substitutions));
    tcase_add_test(tests, refuses_substitutions);
    tcase_add_test(tests, copies_a_deep_graph_with_its_hash);
    tcase_add_test(tests, copies_every_link_of_a_chain_in_one_pass);
}
