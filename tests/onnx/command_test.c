/* The command on a model, as a shell runs it in an empty folder. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "onnx/model_text.h"
#include "support/suite.h"

enum { TEXT = 4096 };

static const char halving[] = "in x: f32[n]; h = Reshape(x, [-1, 2]); y = Relu(h); out y";
static const char counting[] = "in x: f32[n]; y = NonZero(x); z = Novel(x); out y, z";
static const char novel[] = "in x: f32[n, m]; y = my.Twice(x); out y: f32[n, 8]";
static const char pinned[] =
    "in x: f32[1, 6], m: f32[1]; y = Reshape(x, [1, 2, -1]); z = Relu(x); out y, z: f32[1, 6]";
static const char merged[] =
    "in x: f32[b, n], past: f32[b, p], cached: bool[1]; y = If(cached, then_branch={a = Concat(x, "
    "past, axis=1); out a: f32}, else_branch={a = Identity(x); out a: f32}); out y";
static const char hostile[] =
    "in x: f32[n]; `*/\"\\\n\x1B[2J` = Reshape(x, [-1, 2]); out `*/\"\\\n\x1B[2J`";

static const char chain[] =
    "in x: f32[b, n]; a = Relu(x); c = Concat(a, a, axis=1); y = Add(c, f32[1]); out y";
static const char attending[] =
    "in x: f32[n, 64]; t = Transpose(x); s = MatMul(x, t); y = ReduceSum(s); w = Neg(x); out y";
static const char cached[] =
    "in x: f32[seq], k: f32[past], mask: f32[total]; c = Concat(k, x, axis=0); "
    "y = Gather(mask, Range(0, Size(c), 1)); out y";
static const char markup[] = "in x: f32[`<i>`]; `</title><script>&\n\xFF\xEF\xBF\xBF` = Neg(x);"
                             "out `</title><script>&\n\xFF\xEF\xBF\xBF`";

/* One tensor of this many bytes, where `n` is the size of the input. */
#define OF_BYTES(bytes) \
    "in x: f32[m]; n = Shape(x); y = ConstantOfShape(" bytes ", value=u8[1](0)); out y"

/* The file `e`: a model whose one output is an initializer `w` that lies in the file `data`. */
#define WRITE_EXTERNAL                                                                     \
    "printf '\\10\\10\\72\\40\\52\\31\\20\\1\\102\\1w\\152\\20\\12\\10location\\22\\4data" \
    "\\160\\1\\142\\3\\12\\1w\\102\\2\\20\\21' >e; echo weights >data; "

/* The model is the file `m`. What the script prints on either stream must hold `expected`. */
static const struct {
    const char *model, *script, *expected;
} rows[] = {
    {halving, "dimexpr run m --in 6", "y = [3, 2]\n[0]"},
    {halving, "dimexpr run - --all --in 6 <m | tail -n 2", "h = [3, 2]\ny = [3, 2]\n[0]"},
    {halving, "dimexpr run m --in 5", "m: error: Reshape -> h: cannot reshape [5] to [-1, 2]"},
    {halving, "dimexpr sizes m", "n % 2 == 0"},
    {halving, "dimexpr check m --given 'n == 8'", "output y = [4, 2]\n[0]"},
    {halving, "dimexpr compile m --emit onnx -o - | grep -ac 'n // 2'", "[0]"},
    {halving, "dimexpr compile m --emit onnx --set n=6 -o o && dimexpr run o", "y = [3, 2]\n[0]"},
    {halving, "dimexpr compile m --emit onnx --given 'q > 1' -o o", "undeclared name 'q'"},
    {halving, "dimexpr check m --set q=1", "--set names 'q', which is no size"},
    {halving, "dimexpr check m --set n=-1", "negative"},
    {halving, "dimexpr check m --in y=4", "which is not among the program's 1 input (x)"},
    {halving, "dimexpr check m --in 2x2", "`x` has rank 2, but must have rank 1"},
    {"in x: f32[n]; y = Slice(x, [0], [8]); out y",
     "dimexpr compile m --emit onnx -o - | grep -aq min", "[0]"},
    {pinned, "dimexpr run m", "y = [1, 2, 3]\nz = [1, 6]\n[0]"},
    {pinned, "dimexpr check m --in x=2x6", "axis 0 of `x` has size 2, but must be 1"},
    {pinned, "dimexpr sizes m --in x=1,width", "width % 2 == 0"},
    {"in x: f32[1, 6]; y = Reshape(x, [1, 6]); out y", "dimexpr sizes m --in x=batch,6",
     "batch == 1    # Reshape -> y\n[0]"},
    {pinned, "dimexpr compile m --in x=batch,6 --emit onnx -o o && dimexpr run o --set batch=2",
     "y = [1, 2, 6]\nz = [2, 6]\n[0]"},
    {novel, "dimexpr check m --in a,b,c --trust-declared", "param data"},
    {"in x: f32[n, n]; y = Transpose(x); out y", "dimexpr check m --in x=h,w", "y = [w, h]"},
    {merged, "dimexpr run m --set b=2 --set n=3 --set p=4 --set cached=true", "y = [2, 7]\n[0]"},
    {merged, "dimexpr run m --in x=2x3 --in past=1x0 --set cached=false", "y = [2, 3]\n[0]"},
    {merged, "dimexpr check m | dimexpr run - --in x=2x3 --set p=4 --set cached=1",
     "y = [2, 7]\n[0]"},
    {merged, "dimexpr check m", "input cached: [1]\n"},
    {merged, "dimexpr check m --in x=2x3 --set cached=true",
     "input x: [2, 3]\ninput past: [2, p]\ninput cached: [1]\noutput y = [2, 3 + p]\n[0]"},
    {merged, "dimexpr check m --in x=2x3 --in past=1x4 --set cached=true", "cannot run"},
    {"in x: f32[n]; y = Neg(Reshape(x, Shape(x))); out y",
     "dimexpr fold m -o o --set n=3 && dimexpr run o", "3 nodes, folded to 1\ny = [3]\n[0]"},
    {halving, "dimexpr fold m -o o --given 'n <= 8' && dimexpr run o --in 10",
     "dimexpr/check/n <= 8"},
    {halving, "dimexpr compile m --emit onnx -o o --given 'n <= 8' && dimexpr run o --in 10",
     "dimexpr/check/n <= 8"},
    {halving, "dimexpr fold m -o o --given 'n <= 8' && dimexpr run o --in 6", "y = [3, 2]\n[0]"},
    {halving, "dimexpr fold m -o o --set q=1", "--set names 'q', which is no size"},
    {halving, "dimexpr fold m -o m", "would overwrite the file that is folded"},
    {halving, "echo 'param n' >p.dx; dimexpr fold p.dx -o o",
     "not an ONNX model, which fold needs"},
    {halving, WRITE_EXTERNAL "mkdir d; dimexpr fold e -o d/o; ls d",
     "e keeps its weights in data, so -o d/o must be in the model's folder too"},
    {halving,
     WRITE_EXTERNAL "for c in fold compile memory; do dimexpr $c e -o ./data; done; cat data",
     "-o ./data would overwrite the weights of e\nweights\n[0]"},
    {halving, "dimexpr check m --set q=1", "it can set n\n[1]"},
    {halving, WRITE_EXTERNAL "mkdir d; dimexpr fold e -o d/../o", "0 nodes, folded to 0\n[0]"},
    {halving, "dimexpr check m --all=yes", "--all takes no value"},
    {halving, "echo 'param n' >p.dx; dimexpr check p.dx --all",
     "p.dx is not an ONNX model, which --all needs\n[1]"},
    {halving, "echo 'version https://git-lfs.github.com/spec/v1' >p; dimexpr check p",
     "p: error: this is a Git LFS pointer"},
    {halving, "echo '<html>' >p.onnx; dimexpr check p.onnx",
     "p.onnx: error: this is not an ONNX model"},
    {counting, "dimexpr compile m -o p && dimexpr run p --in 6",
     "m: warning: there is no rule for Novel, so the sizes of its outputs are "
     "unknown\ny = [1, ?]\nz = ?\n[0]"},
    {novel, "dimexpr sizes m 2>/dev/null", "# not checked: my.Twice: "},
    {novel, "dimexpr sizes m 2>/dev/null | grep -c 'every size'", "0\n"},
    {novel, "dimexpr check m 2>/dev/null | tee p | grep -c 'not checked' && dimexpr run p --in 2x3",
     "1\ny = [?, ?]\n[0]"},
    {novel, "dimexpr run m --in 2x3 --trust-declared", "y = [2, 8]\n[0]"},
    {novel, "dimexpr run m --in 2x3 --rule ' my.Twice : [*lead, n] -> [*lead, 2*n]'",
     "y = [2, 6]\n[0]"},
    {novel, "dimexpr sizes m --rule='my.Twice: [a, b] -> [a, b]'", "# every size is accepted\n[0]"},
    {novel, "dimexpr sizes m --rule '[a] -> [a]'", "the rule '[a] -> [a]' is not like"},
    {novel, "echo 'param n' >p.dx; dimexpr sizes p.dx --trust-declared",
     "p.dx is not an ONNX model, which --trust-declared needs"},
    {halving, "dimexpr compile m --emit onnx -o ./m && dimexpr run m --in 6", "y = [3, 2]\n[0]"},
    {halving, "dimexpr compile m --emit onnx -o - 1<>m && dimexpr run m --in 6", "y = [3, 2]\n[0]"},
    {halving, "dimexpr compile m --emit onnx -o absent/o", "cannot write absent/o: No such file"},
    {counting, "dimexpr run m --in 6 --set NonZero_1=4", "y = [1, 4]\n"},
    {"in x: f32[n], sr: i64[]; y = Range(0, Div(sr, 100), 1); out y",
     "dimexpr check m | dimexpr run - --in 1 --in '[]' --set sr=16000", "y = [160]\n[0]"},
    {"in x: f32[2]; y = Reshape(x, [3]); out y", "dimexpr compile m -o p; ls",
     "m: error: Reshape -> y cannot run on [2], [1]: cannot reshape [2] to [3]: they have 2 and 3 "
     "elements\nm\n"},
    {hostile, "dimexpr run m --in 2", "*/\"\\\\x0A\\x1B[2J = [1, 2]\n[0]"},
    {hostile, "dimexpr compile m --emit c -o m.c && '" TEST_C_COMPILER "' -fsyntax-only m.c",
     "[0]"},

    /* Plans. */
    {halving, "dimexpr run m --plan --in 20", "arena = 128\ny = 0\n[0]"},
    {chain, "dimexpr run m --plan --in 4x4 | head -n 1", "arena = 256\n"},
    {chain, "dimexpr run m --plan --in-place --in 4x4 | head -n 1", "arena = 192\n"},
    {chain,
     "dimexpr compile m --plan --set b=4 -o p && dimexpr run p --set n=4 >a &&"
     "dimexpr run m --plan --in 4x4 | cmp - a",
     "[0]"},
    {chain, "dimexpr compile m --plan --in x=2,w --given 'w <= 8' -o p && dimexpr run p --set w=9",
     "w <= 8"},
    {chain, "dimexpr compile m --plan --emit c -o m.c && '" TEST_C_COMPILER "' -fsyntax-only m.c",
     "[0]"},
    {counting, "dimexpr run m --plan --in 20", "arena = 192\ny = 0\nz = ?\n[0]"},
    {novel,
     "dimexpr compile m --plan --given 'Twice_1 <= 4' --given 'Twice_2 <= 8' -o p &&"
     "dimexpr run p --in 1x1",
     "arena = 128\ny = 0\n[0]"},
    {merged,
     "dimexpr compile m --plan --set b=2 --set p=5 -o p &&"
     "dimexpr run p --set n=3 --set cached=1",
     "arena = 64\ny = 0\n[0]"},
    {chain, "dimexpr compile m --plan --given 'b <' -o p", "--given:1:4: error: expected"},
    {chain, "dimexpr compile m --plan --set q=1 -o p", "it can set b, n\n[1]"},
    {chain, "dimexpr run m --in-place", "--in-place needs --plan"},
    {chain, "dimexpr run m --plan --all", "--plan gives offsets, and --all gives shapes"},
    {chain, "dimexpr compile m --plan --emit onnx -o o", "and --emit onnx gives shapes"},
    {chain, "dimexpr compile m -o p; dimexpr run p --plan",
     "not an ONNX model, which --plan needs"},

    /* The report. */
    {chain, "dimexpr memory m",
     "weights      4 bytes\ninputs       b * n * 4 bytes\nactivations  b * n * 16 bytes\n"
     "               at step 2, Add -> y\n[0]"},
    {chain, "dimexpr memory m --in-place --set b=2", "activations  24 * n bytes\n"},
    {chain, "dimexpr memory m --in 100x10 --in-place --budget 12kB",
     "activations  12000 bytes (11.7 KiB) at step 1, Concat -> c\n              8000  c\n"
     "              4000  a\narena        12032 bytes (11.8 KiB)\n"
     "budget       12000 bytes (11.7 KiB): the arena does not fit\n[0]"},
    {chain, "dimexpr memory m --in 0x10 --budget 0",
     "activations  0 bytes\narena        0 bytes\nbudget       0 bytes: the arena fits\n[0]"},
    {"in x: f32[8]; a, b, c, d, e, f, g, h = Split(x, num_outputs=8); out a", "dimexpr memory m",
     " 4  e\n             12  (the others)\n"},
    {"in x: f32[n], z: f32[k]; a = Neg(x); b = Neg(z); out z",
     "dimexpr memory m | tail -n +3 | sed 's/^ *//' | LC_ALL=C sort",
     "activations  the greatest of\nat step 0, Neg -> a\nat step 1, Neg -> b\nk * 4 bytes\nn * 4 "
     "bytes\n[0]"},
    {"in p: f32[a], q: f32[b], r: f32[c], s: f32[d]; t = Neg(p); u = Neg(q); v = Neg(r); w = "
     "Neg(s);"
     "out p",
     "dimexpr memory m", "approximate: at some sizes, another step may need more\n"},
    {"in x: f32[n]; y = Identity(x); out y", "dimexpr memory m --budget 0",
     "activations  0 bytes\nbudget       0 bytes for the arena alone\n"
     "             n: every value that the model accepts\n[0]"},
    {"in x: f32[n]; y = Add(x, Neg(f32[1])); out y", "dimexpr memory m",
     "constants    4 bytes, computed from the weights\n"},
    {counting, "dimexpr memory m",
     "counts as its upper bound\nnot counted  z, whose bytes have no known bound\n[0]"},
    {merged, "dimexpr memory m --set cached=1 --set b=2 --set n=3 --set p=5",
     "arena        64 bytes\nnot counted  the tensors inside If -> y\n[0]"},
    {merged, "dimexpr memory m --set cached=1 --set n=3 --set p=5 --budget 3200", " b <= 100\n"},
    {counting, "dimexpr memory m --budget 1kB",
     "activations  at least n * 8 bytes\n               at step 0, NonZero -> y\nbudget       1000 "
     "bytes for the arena alone, but some tensors are not counted in it\n"},
    {chain, "dimexpr memory m --given 'b <= 3 and b >= 3' --given 'n * 2 == 8'",
     "arena        256 bytes\n"},
    {halving, "dimexpr memory m --in 3", "note: dimexpr sizes lists"},
    {halving, "dimexpr memory m --set n=3", "--set 'n=3': "},
    {chain, "dimexpr memory m --in 4000000000x4000000000", "error: "},
    {chain, "echo 'param n' >p.dx; dimexpr memory p.dx", "not an ONNX model, which memory needs"},

    /* Budgets. Every value up to a limit must fit, even where greater ones fit again. */
    {chain, "dimexpr memory m --budget 1.5GiB",
     " b <= 100663296    with n = 1\n             n <= 100663296    with b = 1\nnote         each "
     "limit holds alone"},
    {chain, "dimexpr memory m --budget 16384 --given 'n == b'", " b <= 32    with n = b\n[0]"},
    {chain, "dimexpr memory m --budget 127 --given 'b >= 1'", " b: its least value does not fit"},
    {chain, "dimexpr memory m --budget 1MB --set b=1 --given 'n <= 512'",
     " n <= 512 (all that the model accepts)\n"},
    {chain, "dimexpr memory m --budget 16384 --given 'b * n >= 50'",
     " b <= 128    with n = 8\n             n <= 128    with b = 8\n"},
    {chain, "dimexpr memory m --budget 9223372036854775807 --set b=1",
     " n <= 576460752303423480\n"},
    {halving, "dimexpr memory m --budget 1MB --given 'n % 300 == 0'", " n <= 249900\n"},
    {attending, "dimexpr memory m --budget 4.256MB", " n <= 1000\n"},
    {cached, "dimexpr memory m --budget 1200000 --set past=0", "    with total = seq\n"},
    {cached, "dimexpr memory m --budget 1200000", " seq <= 99999    with past = 1, total = "},
    {OF_BYTES("Add(n, Mul(Mod(n, [7]), [1000]))"), "dimexpr memory m --budget 4000", " m <= 3\n"},
    {OF_BYTES("Where(Equal(n, [7654321]), [1000000000], n)"), "dimexpr memory m --budget 64MB",
     " m <= 7654320\n"},
    {OF_BYTES("Mod(n, [1000])"), "dimexpr memory m --budget 1KiB", " m: every value that"},
    {"in k: i64[1]; y = ConstantOfShape(Mul(k, k)); out y", "dimexpr memory m --budget 40000",
     " 0 <= k <= 99\n"},
    {"in x: f32; y = Neg(x); out y", "dimexpr memory m --budget 1MB",
     "--budget needs the rank of the input `x`: give its axes with --in"},
    {"in x: f32; y = Neg(x); out y", "dimexpr memory m --budget 1MB --in n,4", " n <= 62500\n"},
    {"in x: f32; y = Neg(x); out y", "dimexpr memory m --in 4x4", "arena        64 bytes\n"},
    {chain,
     "for b in 1 '2 B' 3kb 4KiB 0.5mib 6.GB 1TiB; do dimexpr memory m --in 1x1 --budget \"$b\" |"
     "awk '/^budget/ { printf \"%s \", $2 }'; done",
     "1 2 3000 4096 524288 6000000000 1099511627776 [0]"},
    {chain,
     "for b in '' -1 1M 1XB MiB 1e9 9000000TiB; do dimexpr memory m --budget \"$b\"; done 2>&1 |"
     "grep -c 'expected bytes, such as'",
     "7\n"},

    /* The picture. */
    {chain, "dimexpr memory m --set b=2 -o o.svg >/dev/null && cat o.svg",
     ">An arena of 2 KiB, at b = 2, n = 64</text>"},
    {chain, "dimexpr memory m --in 4x4 -o - | grep -c '^<rect class=.buffer peak\\|^weights'",
     "2\n"},
    {markup,
     "dimexpr memory m -o - | python3 -c 'import sys, xml.etree.ElementTree as x;"
     "print(*x.parse(sys.stdin.buffer).getroot().itertext())'",
     "</title><script>&\\x0A\\xFF\\xEF\\xBF\\xBF\n256 bytes at 0, steps 0 to 0"},
    {"in x: f32[n]; out x", "dimexpr memory m -o - | tail -n 1", "</svg>\n[0]"},
    {chain, "dimexpr memory m -o a.png", "the name should end in .svg"},
    {chain, "dimexpr memory m -o m", "-o m would overwrite the file that is read"},
    {chain, "dimexpr memory m -o absent/o.svg", "cannot write absent/o.svg"},
};

START_TEST(the_command_takes_a_model)
{
    char path[] = "/tmp/dimexpr-XXXXXX", script[TEXT], printed[TEXT] = "";
    bytes model = model_from_text(rows[_i].model);
    int file = mkstemp(path);

    ck_assert(write(file, model.data, model.size) == (ssize_t)model.size && close(file) == 0);
    free(model.data);
    snprintf(script, TEXT,
             "dimexpr() { '" TEST_COMMAND
             "' \"$@\"; }; folder=$(mktemp -d) && cd \"$folder\" && mv %s m || exit\n"
             "(%s) </dev/null 2>&1; printf '[%%d]' $?; rm -r \"$folder\"",
             path, rows[_i].script);

    FILE *pipe = popen(script, "r");
    ck_assert(pipe && fread(printed, 1, TEXT - 1, pipe) > 0 && pclose(pipe) == 0);
    ck_assert_msg(strstr(printed, rows[_i].expected), "%s\n%s", rows[_i].script, printed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_command_takes_a_model, 0, COUNT(rows));
}
