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

/* The file `e`: a model whose one output is an initializer `w` that lies in another file. */
#define WRITE_EXTERNAL                                                                          \
    "printf '\\10\\10\\72\\16\\52\\7\\20\\1\\102\\1w\\160\\1\\142\\3\\12\\1w\\102\\2\\20\\21' " \
    ">e; "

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
    {halving, "dimexpr fold m -o o --given 'n <= 8' && dimexpr run o --in 6", "y = [3, 2]\n[0]"},
    {halving, "dimexpr fold m -o o --set q=1", "--set names 'q', which is no size"},
    {halving, "dimexpr fold m -o m", "would overwrite the file that is folded"},
    {halving, "echo 'param n' >p.dx; dimexpr fold p.dx -o o",
     "not an ONNX model, which fold needs"},
    {halving, WRITE_EXTERNAL "mkdir d; dimexpr fold e -o d/o; ls d",
     "-o d/o must be in that folder too\n[0]"},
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
