/* Text as Python and PyTorch write it. */
#include "support/programs.h"
#include "support/table.h"

static const text_row named_inputs[] = {
    {evaluated, "x.shape[0] * x.shape[-1] given x = [12, 3]", "36"},
    {evaluated, "x.size(0) + x.size(dim=-1) + x.size()[1] given x = [1, 20, 300]", "321"},
    {evaluated, "[x.ndim, x.dim(), x.numel(), x.nelement()] given x = (3, 4)", "[2, 2, 12, 12]"},
    {evaluated, "x.size() given x = [7, 1]", "[7, 1]"},
    {evaluated, "x given x = []", "[]"},
    {evaluated, "input[0] * output.size(0) given input = [2], output = [5]", "10"},
    {evaluated, "x[0] * in0[0] given x = [2], in0 = [5]", "10"},
    {evaluated, "x[0] given in0 = [5], x = [2]", "2"},
    {evaluated, "x[0] - y[0] given in0 = [5], in1 = [2]", "3"},
    {evaluated, "x[1] given x = [3, ?], x.shape[1] = 4", "4"},
    {evaluated, "let s = x\ns[0] given x = [3]", "3"},
    {reprinted, "len(y) + x.d0", "in0.rank + in1.d0"},
    {reprinted, "reshape(x, [-1])", "[in0.numel]"},
    {simplified, "squeeze(x, 0)[0] + in0.d0", "x.d1 + in0.d0 given x.d0 == 1"},
    {simplified, "x.shape", "x"},
    {proved, "x.size(0) >= 0", "true"},
    {proved, "x.size(0) >= 1", "depends: true at x.d0=1; false at x.d0=0"},
    {evaluated, "x[2] given x = [3, 4]", "error: has no axis 2"},
    {evaluated, "x.size(0) + x given x = [3]", "error: is a shape"},
    {evaluated, "x.size(axis=0) given x = [3]", "error: expected an axis"},
    {evaluated, "x.view(3)", "error: unknown method '.view()'"},
    {evaluated, "(n + 1)[0]", "error: only a list can be indexed, but `n + 1` is an integer"},
    {evaluated, "3 .shape", "error: only a list has a shape"},
};
TABLE_TEST(named_inputs)

static const text_row paths[] = {
    {evaluated, "L['x'].size()[0] % 4 == 0 given L['x'] = [8]", "true"},
    {evaluated, "L[\"x\"].size()[0] given L['x'] = [8]", "8"},
    {evaluated, "L['a'][0].size()[-1] - L['a'][1].size(0) given L['a'][0] = [7], L['a'][1] = [2]",
     "5"},
    {evaluated, "L['a'][1] + L['a'][-1] given L['a'] = [1, 2, 30]", "32"},
    {evaluated, "L['n'] + L['k'][0] given L['n'] = 2, L['k'][0] = 3", "5"},
    {evaluated, "L['n'] given L['n'] = -2, signed(L['n'])", "-2"},
    {evaluated, "L['self']._modules['fc'].weight.ndim given L['self']._modules['fc'].weight = [1]",
     "1"},
    {evaluated, "G['w'].shape[0] given G['w'] = [6]", "6"},
    {evaluated,
     "L['x'].stride()[0] == L['x'].size()[1] given L['x'] = [3, 4], L['x'].stride() = [4, 1]",
     "true"},
    {evaluated,
     "x.stride(1) + x.storage_offset() given x.stride() = [4, 1], x.storage_offset() = 8", "9"},
    {evaluated, "math.floor(math.pow(L['n'], -1) * 8) given L['n'] = 2", "4"},
    {reprinted, "L['n'] + L + G", "`L['n']` + L + G"},
    {evaluated, "in0.stride(0)", "error: only the name of a tensor has .stride()"},
    {evaluated, "x['a']", "error: found ''a''"},
};
TABLE_TEST(paths)

static const text_row modules[] = {
    {evaluated, "math.floor(n / 2) + math.ceil(n / 2) + math.trunc(n / 2) given n = 7", "10"},
    {evaluated, "torch.Size([x.size(0), 5]) given x = [7]", "[7, 5]"},
    {evaluated, "torch.sym_max(1, 2) + torch.sym_min (30, 40)", "32"},
    {evaluated, "torch.sym_ite(torch.sym_not(1 > 2), 3, 4)", "3"},
    {evaluated, "math + torch given math = 1, torch = 2", "3"},
    {evaluated, "math.cos(0)", "error: unsupported function 'math.cos'"},
    {evaluated, "torch.symmax(1, 2)", "error: did you mean 'torch.sym_max'?"},
    {evaluated, "2 ^ 3", "8"},
    {evaluated, "2 ^ math.floor(3)", "error: write xor(a, b) or a ** b"},
    {evaluated, "n ^ 2 given n = 3, L['k'] = 1", "error: write xor(a, b) or a ** b"},
};
TABLE_TEST(modules)

static const text_row python_meanings[] = {
    {evaluated, "x.size(0) ^ 1 given x = [4]", "error: write xor(a, b) or a ** b"},
    {evaluated, "x.dim() ^ x.numel() given x = [4]", "error: write xor(a, b) or a ** b"},
    {evaluated, "int(x.size(0) * (800 / x.size(0))) given x = [289]", "799"},
    {evaluated, "int(x.d0 * (800 / x.d0)) given x = [289]", "800"},
    {simplified, "max(L['k'], 0)", "max(`L['k']`, 0)"},
    {simplified, "[max(L['k'], 0), abs(G['m'].n)]", "[max(`L['k']`, 0), abs(`G['m'].n`)]"},
    {simplified, "max(`L['k']`, 0)", "`L['k']`"},
    {proved, "L['x'].storage_offset() >= 0", "true"},
    {evaluated, "L['k'] // 2 given L['k'] = -3", "-2"},
    {evaluated, "len(L['x']) given L['x'] = [3, 4]", "error: write L['x'].size(0) or len(list("},
    {evaluated, "len(list(L['a'])) + len(L['x'].size()) given L['a'] = [3], L['x'] = [3, 4]", "3"},
    {evaluated, "len(x) * x.size(1) given x = [3, 4]", "error: x is a tensor and not its shape"},
    {evaluated, "x.stride(0) * len(x[1:])", "error: x is a tensor and not its shape"},
    {evaluated, "x[1:].size(0) given x = [3, 4]", "error: x is a tensor and not its shape"},
    {evaluated, "(x + x).numel() given x = [3]", "error: x is a tensor and not its shape"},
    {evaluated, "L['x'] == y and L['x'].dim() == 1", "error: L['x'] is a tensor and not its shape"},
    {evaluated, "max(*L['x']) + L['x'].dim()", "error: L['x'] is a tensor and not its shape"},
    {evaluated, "L['x'][0] + L['x'].dim() given L['x'] = [3]", "error: L['x'] is a tensor"},
    {evaluated, "x.numel() == math.prod(s) given x = [3, 4], s = [2, 6]", "true"},
    {evaluated, "let s = x.size()\ns[1:].numel() + len(s) given x = [3, 4]", "6"},
    {evaluated, "reshape(x, [x.size(1), -1]) given x = [3, 4]", "[4, 3]"},
    {evaluated, "len(x) + x[1] + x.shape[0] given x = [3, 4]", "9"},
};
TABLE_TEST(python_meanings)

static const text_row added_clauses[] = {
    {evaluated, "int(s * (800 / s))\nand given math.floor(s) > 1, s = 289", "800"},
    {evaluated, "int(s * (800 / s))\ngiven math.floor(s) > 1, s = 289", "799"},
    {evaluated, "s ^ 2\nand given math.floor(s * (800 / s)) == 799\nand given s = 289", "83521"},
    {evaluated, "s\nand given L['k'] = 1\nand given s * (800 / s) == 800, s = 289", "289"},
    {evaluated, "math.floor(s)\nand given s * (800 / s) < 800, s = 289", "289"},
    {evaluated, "s\nand given math.floor(s) ^ 1 > 0", "error: write xor(a, b) or a ** b"},
    {evaluated, "s > 1\nand s < 3", "error: expected 'given'"},
};
TABLE_TEST(added_clauses)

START_TEST(a_program_keeps_its_own_meanings)
{
    dx_program *program = compiled_from("input x\noutput y = [x.size(0) ^ 2, len(x), x[0]]\n"
                                        "output z = int(x.size(0) * (800 / x.size(0)))\n"
                                        "and given math.floor(x.size(0)) > 0");
    ck_assert_str_eq(outputs_of(program, "[289]"), "[83521, 1, 289]; 800");
    dx_program_free(program);
    program = compiled_from("input L['x']\nparam L['k']\noutput y = len(L['x']) + L['k']");
    ck_assert_str_eq(outputs_of(program, "[7, 7] 1"), "3");
    ck_assert(!dx_parameter_port(program, 0).is_signed);
    dx_program_free(program);
}
END_TEST

static const text_row implied_names[] = {
    {evaluated, "int_oo", "9223372036854775807"},
    {evaluated, "n <= int_oo given n = 5", "true"},
    {evaluated, "int_oo given int_oo = 5", "5"},
    {evaluated, "let int_oo = 2\nint_oo", "2"},
    {reprinted, "`int_oo` + max(None, 1)", "`int_oo` + max(`None`, 1)"},
    {evaluated, "slice([10], 0, None, 9, 1) given None = 4", "[5]"},
    {evaluated, "broadcast(None, [1])", "error: None"},
};
TABLE_TEST(implied_names)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, named_inputs);
    ADD_TABLE(tests, paths);
    ADD_TABLE(tests, modules);
    ADD_TABLE(tests, python_meanings);
    ADD_TABLE(tests, added_clauses);
    tcase_add_test(tests, a_program_keeps_its_own_meanings);
    ADD_TABLE(tests, implied_names);
}
