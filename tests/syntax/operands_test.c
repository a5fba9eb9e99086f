/* Numbers, names, inputs and lists. */
#include "support/table.h"

static const text_row integers[] = {
    {parsed, "0", "0"},
    {parsed, "00", "0"},
    {parsed, "1_000_000", "1000000"},
    {parsed, "9223372036854775807", "9223372036854775807"},
    {parsed, "9223372036854775808", "error: overflow"},
    {parsed, "-9223372036854775809", "error: overflow"},
    {parsed, "18446744073709551617", "error: overflow"},
    {parsed, "-9223372036854775808 ** 1", "error: overflow"},
    {parsed, "010", "error: leading zero"},
    {parsed, "0x10", "error: '0x10' is neither"},
    {parsed, "1_", "error: '1_' is neither"},
};
TABLE_TEST(integers)

static const text_row decimals[] = {
    {parsed, "2.0", "2.0"},
    {parsed, "2.", "2.0"},
    {parsed, "0.0e99", "0.0"},
    {parsed, ".50", "0.5"},
    {parsed, "1_0.125", "10.125"},
    {parsed, "1e3", "1000.0"},
    {parsed, "1.5E+2", "150.0"},
    {parsed, "625e-4", "0.0625"},
    {parsed, "0.00001", "1e-05"},
    {parsed, "0.7", "0.7"},
    {parsed, "0.1000000000000000055511151231257827", "0.1"},
    {parsed, "9007199254740993.0", "9007199254740992.0"},
    {parsed, "9007199254740993.00000000000000000001", "9007199254740994.0"},
    {parsed, "1e16", "1e+16"},
    {parsed, "4.9e-324", "5e-324"},
    {parsed, "2.2250738585072011e-308", "2.225073858507201e-308"},
    {parsed, "1.7976931348623157e308", "1.7976931348623157e+308"},
    {parsed, "1e-99999999999999999999", "0.0"},
    {parsed, "1.8e308", "error: overflow"},
    {parsed, "1e99999999999999999999", "error: overflow"},
};
TABLE_TEST(decimals)

static const text_row names[] = {
    {reprinted, "batch_2 + _x", "batch_2 + _x"},
    {reprinted, "`batch`", "batch"},
    {reprinted, "`batch size` + `größe` + `a``b`", "`batch size` + `größe` + `a``b`"},
    {reprinted, "`if` + `in0` + `given` + `True`", "`if` + `in0` + `given` + `True`"},
    {reprinted, "in + inx + in0x + TRUE", "in + inx + in0x + TRUE"},
    {reprinted, "max + max(select, tensor)", "max + max(select, tensor)"},
    {reprinted, "let", "let"},
    {reprinted, "let - let", "let - let"},
    {reprinted, "input * output + param", "input * output + param"},
    {reprinted, "require - 1 < guard", "require - 1 < guard"},
    {reprinted, "guard if let < 1 else signed", "guard if let < 1 else signed"},
    {reprinted, "shape + rank + numel + d0", "shape + rank + numel + d0"},
    {evaluated, "signed given signed(signed), signed = -1", "-1"},
    {evaluated, "input given input = 2", "2"},
    {reprinted, "``", "error: cannot be empty"},
};
TABLE_TEST(names)

static const text_row function_names[] = {
    {parsed, "FloorDiv(a, 2) + floor_div(a, 2) + _FLOOR__DIV_(a, 2)",
     "+(+(//(a, 2), //(a, 2)), //(a, 2))"},
    {parsed, "max (a, b)", "max(a, b)"},
    {parsed, "mxa(a, b)", "error: unknown function 'mxa'; did you mean 'max'?"},
    {parsed, "CeilDvi(a, b)", "error: did you mean 'ceildiv'?"},
    {parsed, "max(a, \"b\")",
     "error: expected an expression here in max(a, b, ...), found a string"},
    {parsed, "mod(a, b=1)", "error: found name=value"},
};
TABLE_TEST(function_names)

static const text_row axes[] = {
    {parsed, "in0.d1", ".shape(in0, 1)"},
    {parsed, "in12.shape[-1]", ".shape(in12, -1)"},
    {parsed, "in0.shape[1 + 1]", ".shape(in0, 2)"},
    {parsed, "in0.d0 ** 2", "**(.shape(in0, 0), 2)"},
    {reprinted, "in0.shape[0] + in0.shape[-2]", "in0.d0 + in0.shape[-2]"},
    {reprinted, "tensor(7).d0 + Tensor (18446744073709551615).rank",
     "tensor(7).d0 + tensor(18446744073709551615).rank"},
    {simplified, "[a, b].d1", "b"},
    {evaluated, "in0.shape[-2] given in0 = [3, 0]", "3"},
    {evaluated, "in0.shape[in0.rank - 1] given in0 = [3, 4]", "4"},
    {evaluated, "in0.d2 given in0 = [3, 4]", "error: rank 2"},
    {evaluated, "in0.shape[-3] given in0 = [3, 4]", "error: rank 2"},
    {parsed, "in0.shape[n]", "error: an axis must be a constant integer, but is n"},
    {parsed, "in0.d64", "error: DX_MAX_RANK"},
    {parsed, "in65536.d0", "error: DX_MAX_INPUTS"},
    {parsed, "tensor(18446744073709551616).d0", "error: does not fit in uint64_t"},
};
TABLE_TEST(axes)

static const text_row ranks_and_counts[] = {
    {parsed, "in0.rank * in0.numel", "*(.rank(in0), .numel(in0))"},
    {reprinted, "(in0).rank + ([a]).numel", "in0.rank + [a].numel"},
    {simplified, "[a, b].rank", "2"},
    {simplified, "[a, 1].numel", "a"},
    {evaluated, "[in0.rank, in0.numel] given in0 = []", "[0, 1]"},
    {evaluated, "in0.numel given in0 = [9223372036854775807, 2, 0]", "0"},
    {evaluated, "in0.numel given in0 = [9223372036854775807, 2]", "error: overflow"},
    {evaluated, "[2, -3].numel", "error: axis 1 has size -3"},
};
TABLE_TEST(ranks_and_counts)

static const text_row lists[] = {
    {parsed, "[a, b + 1,]", "[](a, +(b, 1))"},
    {reprinted, "[ ]", "[]"},
    {reprinted, "[?, 3]", "[?, 3]"},
    {reprinted, "as_strides([a, -1])", "as_strides([a, -1])"},
    {simplified, "[x + 0, 2 * 3]", "[x, 6]"},
    {evaluated, "[0, 1 + 1]", "[0, 2]"},
    {evaluated, "in0 given in0 = [2, 3]", "[2, 3]"},
    {evaluated, "as_strides([4, -1])", "[4, -1]"},
    {evaluated, "[2 - 3]", "error: negative"},
    {evaluated, "[[1]]", "error: must be a number"},
    {evaluated, "[?]", "error: hole"},
};
TABLE_TEST(lists)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, integers);
    ADD_TABLE(tests, decimals);
    ADD_TABLE(tests, names);
    ADD_TABLE(tests, function_names);
    ADD_TABLE(tests, axes);
    ADD_TABLE(tests, ranks_and_counts);
    ADD_TABLE(tests, lists);
}
