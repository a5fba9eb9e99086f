/* Text as Python and PyTorch write it. */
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
    ADD_TABLE(tests, implied_names);
}
