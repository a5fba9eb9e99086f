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
static const char hostile[] =
    "in x: f32[n]; `*/\"\\\n\x1B[2J` = Reshape(x, [-1, 2]); out `*/\"\\\n\x1B[2J`";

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
    {halving, "dimexpr compile m --emit onnx --given 'n > 1' -o o", "does not take --given"},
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
