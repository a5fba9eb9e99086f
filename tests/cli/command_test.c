/* The built command, as a shell runs it in an empty folder. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>

#include "cli/buffer.h"
#include "support/table.h"

/* What the script prints on standard output, then "[STATUS]", then what it prints as errors. */
static const char *shell(const char *script)
{
    static buffer printed;
    buffer whole = {0};

    append(&whole, "dimexpr() { '" TEST_COMMAND "' \"$@\"; }\n"
                   "folder=$(mktemp -d) && cd \"$folder\" || exit\n"
                   "printf '%s\\n' 'input x: [batch, seq]' 'param beams' 'guard seq <= 8' "
                   "'output y = [batch * beams, seq]' 'output long = seq > 4' > model.dx\n"
                   "(");
    append(&whole, script);
    append(&whole, "\n) </dev/null 2>.errors; printf '[%d]' $?; cat .errors; rm -r \"$folder\"");
    FILE *pipe = popen(whole.data, "r");
    ck_assert_ptr_nonnull(pipe);
    printed.length = 0;
    for (int c; (c = getc(pipe)) != EOF;)
        append(&printed, (char[]){(char)c, '\0'});
    ck_assert_int_eq(pclose(pipe), 0);
    free(whole.data);
    return printed.data;
}

#define USAGE(problem) \
    "[2]dimexpr: error: " problem "\ndimexpr: note: dimexpr --help shows the usage\n"
#define FAILURE(problem) "[1]dimexpr: error: " problem "\n"
#define ADVICE                                                                                  \
    "dimexpr: note: --set NAME=VALUE gives a size or a parameter, and --in NAME=SIZES a whole " \
    "input\n"
#define NOT_SIZES "expected sizes, such as 3x4, 3,4 or [3, 4]; a scalar is []"

static const text_row arguments[] = {
    {shell, "dimexpr --version", "dimexpr " DX_VERSION "\n[0]"},
    {shell, "dimexpr --help | head -n 1", "Usage: dimexpr COMMAND QUERY|FILE [OPTION]...\n[0]"},
    {shell, "dimexpr eval --help | grep -c Usage", "1\n[0]"},
    {shell, "dimexpr eval '-7 // 2'", "-4\n[0]"},
    {shell, "dimexpr eval -o --set o=1; dimexpr eval -h --set=h=2", "-1\n-2\n[0]"},
    {shell, "dimexpr eval '--n + 1' --set n=1; dimexpr eval --n --set n=1", "2\n1\n[0]"},
    {shell, "dimexpr eval --set help=1 -- --help", "1\n[0]"},
    {shell, "dimexpr",
     USAGE("expected a command: eval, simplify, bounds, prove, run, check, sizes, compile, fold or "
           "memory")},
    {shell, "dimexpr evl 1",
     USAGE("unknown command 'evl'; expected eval, simplify, bounds, prove, run, check, sizes, "
           "compile, fold or memory")},
    {shell, "dimexpr run model.dx 2x5",
     USAGE("unexpected argument '2x5'; give each input's sizes with --in")},
    {shell, "dimexpr compile model.dx m",
     USAGE("unexpected argument 'm'; name the output with -o")},
    {shell, "dimexpr check model.dx m",
     USAGE("unexpected argument 'm'; give each input's sizes with --in")},
    {shell, "dimexpr prove x.shape", FAILURE("prove needs a condition, but `x` is a shape")},
    {shell, "dimexpr eval", USAGE("eval needs a QUERY")},
    {shell, "dimexpr eval 1 + 2", USAGE("unexpected argument '+'; put the query in quotes")},
    {shell, "dimexpr eval 1 --input 3", USAGE("unknown option '--input'")},
    {shell, "dimexpr eval 1 --in", USAGE("--in needs a value")},
    {shell, "dimexpr check model.dx --name f",
     USAGE(
         "check does not take --name, only --in, --set, --given, --all, --rule, --trust-declared")},
    {shell, "dimexpr compile model.dx", USAGE("compile needs -o OUT, or -o - for standard output")},
    {shell, "dimexpr compile model.dx -o model.dx",
     USAGE("-o model.dx would overwrite the file that is compiled")},
    {shell, "dimexpr compile model.dx -o a --emit go", USAGE("--emit 'go': expected c or onnx")},
    {shell, "dimexpr compile model.dx -o a --name f", USAGE("--name needs --emit c")},
};
TABLE_TEST(arguments)

static const text_row sizes[] = {
    {shell, "dimexpr eval in0 --in 3x4", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in 3X4", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in=0x4", "[0, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in ' 3 x 4 '", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in 3,4", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in '[3,\xC2\xA0 4]\r'", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in '(3, 4)'", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in '(3,)'", "[3]\n[0]"},
    {shell, "dimexpr eval in0 --in 'torch.Size([3, 4])'", "[3, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in 'torch.Size([])'", "[]\n[0]"},
    {shell, "dimexpr eval in0 --in '[]'", "[]\n[0]"},
    {shell, "dimexpr eval in0 --in '()'", "[]\n[0]"},
    {shell, "dimexpr eval --in 7 in1 --in 9223372036854775807", "[9223372036854775807]\n[0]"},
    {shell, "dimexpr simplify in0 --in '?x4'", "[in0.d0, 4]\n[0]"},
    {shell, "dimexpr eval in0 --in ''", USAGE("--in '': " NOT_SIZES)},
    {shell, "dimexpr eval in0 --in 3x", USAGE("--in '3x': " NOT_SIZES)},
    {shell, "dimexpr eval in0 --in '[3, 4)'", USAGE("--in '[3, 4)': " NOT_SIZES)},
    {shell, "dimexpr eval in0 --in 1,024x768", USAGE("--in '1,024x768': " NOT_SIZES)},
    {shell, "dimexpr eval in0 --in 3×4",
     USAGE("--in '3×4': it has a multiplication sign (U+00D7); write 'x'")},
    {shell, "dimexpr eval in0 --in -1x4",
     USAGE("--in '-1x4': a size cannot be negative; one that is not known is ?")},
    {shell, "dimexpr eval in0 --in 9223372036854775808",
     USAGE("--in '9223372036854775808': a number does not fit in int64_t")},
};
TABLE_TEST(sizes)

static const text_row clauses[] = {
    {shell, "dimexpr eval 'int(s * (800 / s))' --set s=289 --given 'math.floor(s) > 1'",
     "800\n[0]"},
    {shell, "dimexpr eval 'n given signed(n)' --set n=-1", "-1\n[0]"},
    {shell, "dimexpr eval 'n given n = -1 # note' --given 'signed(n)'", "-1\n[0]"},
    {shell, "dimexpr eval n --set 'n = -9223372036854775808' --given 'signed(n)'",
     "-9223372036854775808\n[0]"},
    {shell, "dimexpr eval '`a b` + `c=``` + `if`' --set 'a b=1' --set '`c=```=2' --set if=+3",
     "6\n[0]"},
    {shell, "dimexpr eval in0 --in '?x4' --set in0.d0=3", "[3, 4]\n[0]"},
    {shell, "dimexpr bounds 'n + m' --given 'n < 4, m < 2'; dimexpr bounds -n", "0 4\n-inf 0\n[0]"},
    {shell, "dimexpr prove 'n > 0' --given 'n <= 1'", "depends: true at n=1; false at n=0\n[0]"},
    {shell, "dimexpr simplify 'height + 0' --set hieght=3",
     FAILURE("--set names 'hieght', which the query lacks")},
    {shell, "dimexpr eval '[a, b][k]' --set a=1 --set b=2 --set k=1 --set c=3",
     FAILURE("--set names 'c', which the query lacks")},
    {shell, "dimexpr bounds x.d0 --set y.d0=3",
     FAILURE("--set names 'y.d0', which the query lacks")},
    {shell, "dimexpr simplify 'x.d0 + y.d0' --set y.d0=3", "x.d0 + 3\n[0]"},
    {shell, "dimexpr eval '[a]' --set a=1 --set b=2 --given 'a < b'", "[1]\n[0]"},
    {shell, "echo 7 | dimexpr eval - --set n=1", "7\n[0]"},
    {shell, "dimexpr eval n --set n",
     USAGE("--set 'n': expected NAME=INTEGER, NAME=true or NAME=false")},
    {shell, "dimexpr eval n --set n=1.5",
     USAGE("--set 'n=1.5': expected NAME=INTEGER, NAME=true or NAME=false")},
    {shell, "dimexpr eval n --set n=−1",
     USAGE("--set 'n=−1': it has a typographic minus (U+2212); write '-'")},
    {shell, "dimexpr eval '(n' --set n=1",
     "[1]query:1:3: error: expected an operator or ')', found the end of the line\n  (n\n    ^\n"},
    {shell, "dimexpr eval n --set n=1 --given 'n > $' --in 3",
     "[1]--given:1:5: error: unexpected character '$'\n  n > $\n      ^\n"},
    {shell, "dimexpr eval n --given 'n >' --in 3",
     "[1]--given:1:4: error: expected an expression, found the end of the line\n  n >\n     ^\n"},
    {shell, "dimexpr eval '' --in 3",
     "[1]query:1:1: error: expected an expression, found the end of the text\n"},
};
TABLE_TEST(clauses)

#define WIDE_VIEW                                                                                 \
    "q='view_strides(x, [k, l, m, n, o, p, q, r], [A, B, C, D, E, F, G, H]) given x = [?, ?, ?, " \
    "?, ?, ?, ?, ?]'\n"

static const text_row batches[] = {
    {shell,
     WIDE_VIEW
     "dimexpr simplify \"$q\" > short; echo \"$q\" | dimexpr simplify - > long\n"
     "test $(wc -c < short) -lt 8000 && test $(wc -c < long) -gt 40000 && grep -c '' long\n"
     "v='x = [2, 3, 1, 1, 1, 1, 1, 4], k = 12, l = 4, m = 4, n = 4, o = 4, p = 4, q = 4, r = 1, "
     "A = 6, B = 1, C = 1, D = 1, E = 1, F = 1, G = 2, H = 2'\n"
     "dimexpr eval \"$(cat short)\" --given \"$v\"; dimexpr eval \"$q\" --given \"$v\"",
     "1\n[4, 4, 4, 4, 4, 4, 2, 1]\n[4, 4, 4, 4, 4, 4, 2, 1]\n[0]"},
    {shell, "printf '1 + 1\\n\\n  # note\\n2 < 1' | dimexpr eval -", "2\nfalse\n[0]"},
    {shell, "printf '\xEF\xBB\xBF# note\\r\\n\xC2\xA0\\t\\r\\n1\xC2\xA0+ 1\\r\\n' | dimexpr eval -",
     "2\n[0]"},
    {shell, "printf '(1\\n2\\n\\000\\n3\\n' | dimexpr eval -",
     "error: expected an operator or ')', found the end of the line\n2\n"
     "error: unexpected control character U+0000\n3\n[1]"},
    {shell, "printf 'n given n = 1\\nn\\n' | dimexpr simplify -", "1\nn\n[0]"},
    {shell, "printf 'n given signed(n)\\nn\\n' | dimexpr eval - --set n=-1 | cut -c -6",
     "-1\nerror:\n[0]"},
    {shell, "seq -s + -f x%g 1000 | dimexpr simplify - | wc -w", "1999\n[0]"},
    {shell, "dimexpr eval -", "[0]"},
};
TABLE_TEST(batches)

#define RUN " --in 2x5 --set beams=3"
#define RESULT "y = [6, 5]\nlong = true\n[0]"

static const text_row programs[] = {
    {shell, "dimexpr run model.dx" RUN, RESULT},
    {shell, "dimexpr run - <model.dx" RUN, RESULT},
    {shell, "(printf '\xEF\xBB\xBF'; sed 's/ /\xC2\xA0/; s/$/\\r/' model.dx) >m; dimexpr run m" RUN,
     RESULT},
    {shell, "dimexpr compile model.dx -o m && dimexpr run m" RUN, RESULT},
    {shell, "dimexpr compile model.dx -o - | dimexpr run -" RUN, RESULT},
    {shell, "dimexpr check model.dx >m && dimexpr run m" RUN, RESULT},
    {shell, "dimexpr compile model.dx --emit c --name plan -o m.c && grep -q 'plan(' m.c", "[0]"},
    {shell, "dimexpr run model.dx --set beams=3",
     FAILURE("the program needs a value for `batch`, `seq`; it lacks the shape of `x`") ADVICE},
    {shell, "dimexpr run model.dx --in 2x5",
     FAILURE("the program needs a value for `beams`") ADVICE},
    {shell, "dimexpr run model.dx --set beam=1" RUN,
     FAILURE("the program has no size named `beam`, only `batch`, `seq`, `beams`") ADVICE},
    {shell, "dimexpr run model.dx --set beams=1" RUN,
     FAILURE("`beams` is given two values: 1 and 3") ADVICE},
    {shell, "dimexpr run model.dx --in '?x5'", FAILURE("--in '?x5': run needs every size")},
    {shell,
     "dimexpr run model.dx --in 2x9 --set beams=1 2>e; echo $?; cut -d' ' -f1 e | head -n 1; "
     "grep -c 'note: .* trace again' e",
     "1\nmodel.dx:3:7:\n1\n[0]"},
    {shell, "echo 'output n = 6 * 7' | dimexpr run -", "n = 42\n[0]"},
    {shell, "dimexpr run /dev/zero",
     FAILURE("/dev/zero is longer than the limit of 67108864 bytes (DX_MAX_TEXT)")},
    {shell, "dimexpr run absent", FAILURE("cannot read absent: No such file or directory")},
    {shell, ": >m; dimexpr run m", FAILURE("m is empty")},
    {shell, "dimexpr check .", FAILURE("cannot read .: Is a directory")},
    {shell, "dimexpr compile model.dx -o m; dimexpr check m",
     FAILURE("m is a compiled program; check reads .dx source")},
    {shell,
     "dimexpr compile model.dx -o - | head -c 40 >m; dimexpr run m 2>e; echo $?; cut -c -9 e",
     "1\nm: error:\n[0]"},
    {shell, "dimexpr check model.dx --given 'seq <= 4' --given 'beams = 2'",
     "input x: [batch, seq]\nrequire seq <= 4\noutput y = [batch * 2, seq]\n"
     "output long = false\n[0]"},
    {shell, "dimexpr check model.dx --given 'x = [?, 5], batch = 1' | tail -n 2",
     "output y = [beams, 5]\noutput long = true\n[0]"},
    {shell, "dimexpr compile model.dx --given 'seq < 5' -o m; dimexpr run m" RUN,
     "[1]m: error: seq < 5 does not hold: the sides are 5 and 5\n"},
    {shell, "dimexpr check model.dx --given 'seq > 0' --given 'sqe < 5'",
     "[1]--given:1:1: error: undeclared name 'sqe'; did you mean 'seq'?\n  sqe < 5\n  ^~~\n"},
    {shell, "dimexpr check model.dx --given 'x = [1, -1]' 2>&1 | head -n 1",
     "--given:1:5: error: axis 1 has the negative size -1\n[0]"},
    {shell, "dimexpr compile model.dx -o m; dimexpr compile m -o n --given 'seq < 5'",
     FAILURE("m is a compiled program; --given needs its source")},
    {shell, "echo 'let a = $' >m; dimexpr check m",
     "[1]m:1:9: error: unexpected character '$'\n  let a = $\n          ^\n"},
};
TABLE_TEST(programs)

#define FILE_OF(lines) "printf '%s\\n' " lines " >m; "
#define UNET FILE_OF("'input x: [n, h, w]' 'require h > 0 and h % 32 == 0 and w % 8 == 0'")
#define NOTES " 2>&1 | sed -n 's/dimexpr: note: //p'"

static const text_row nearest[] = {
    {shell, "dimexpr sizes model.dx --given 'seq % 2 == 1'",
     "seq <= 7 and seq % 2 == 1    # 1, 3, 5, 7\n[0]"},
    {shell, "dimexpr compile model.dx -o m; dimexpr sizes m",
     FAILURE("m is a compiled program; sizes reads .dx source")},
    {shell, UNET "dimexpr run m --in 1x100x16" NOTES,
     "h is 100; the nearest that fit are 96 and 128\n[0]"},
    {shell, UNET "dimexpr run m --in 1x20x9" NOTES,
     "h is 20; the nearest that fits is 32\nw is 9; the nearest that fit are 8 and 16\n[0]"},
    {shell, UNET "dimexpr compile m -o c; dimexpr run c --in 1x100x16" NOTES, "[0]"},
    {shell, UNET "dimexpr run m --in 1x100" NOTES, "[0]"},
    {shell,
     FILE_OF(
         "'input x: [a]' 'param b' 'require a % 4 == 0 and a + b <= 18'") "dimexpr run m --in 16 "
                                                                          "--set b=5" NOTES
                                                                          "; dimexpr run m --in 13 "
                                                                          "--set b=5" NOTES,
     "b is 5; the nearest that fits is 2\na is 16; the nearest that fits is 12\n"
     "a is 13; the nearest that fits is 12\n[0]"},
    {shell,
     FILE_OF("'input x: [2*half + 1, ?]' 'require half % 3 == 0 and x.d1 > 2'") "dimexpr run m "
                                                                                "--in 8x1" NOTES,
     "2 * half + 1 is 8; the nearest that fit are 7 and 13\n"
     "x.d1 is 1; the nearest that fits is 3\n[0]"},
};
TABLE_TEST(nearest)

#define FULL "No space left on device"

static const text_row writes[] = {
    {shell, "dimexpr eval 1 >/dev/full", FAILURE("cannot write to standard output: " FULL)},
    {shell, "yes 1 | dimexpr eval - >/dev/full", FAILURE("cannot write to standard output: " FULL)},
    {shell, "dimexpr --help >/dev/full", FAILURE("cannot write to standard output: " FULL)},
    {shell, "dimexpr check model.dx >/dev/full", FAILURE("cannot write to standard output: " FULL)},
    {shell, "dimexpr compile model.dx -o no/m",
     FAILURE("cannot write no/m: No such file or directory")},
    {shell, "echo old >m; echo 'let' | dimexpr compile - -o m 2>/dev/null; cat m", "old\n[0]"},
    {shell, "echo old >m; dimexpr compile model.dx -o m --emit c --name 1 2>/dev/null; cat m",
     "old\n[0]"},
    {shell,
     "echo old >m; (trap '' XFSZ; ulimit -f 0; dimexpr compile model.dx -o m 2>/dev/null); "
     "echo $?; cat m; ls",
     "1\nold\nm\nmodel.dx\n[0]"},
    {shell, "mkfifo p; dimexpr compile model.dx -o p & cat p | dimexpr run -" RUN, RESULT},
    {shell,
     "echo old >m; chmod 640 m; ln -s m link; dimexpr compile model.dx -o link; "
     "test -L link && ls -l m | cut -c -10; dimexpr run m" RUN,
     "-rw-r-----\n" RESULT},
    {shell,
     "mkdir d; ln -s ../second d/link; ln -s m second; dimexpr compile model.dx -o d/link; "
     "test -L d/link -a -L second && dimexpr run m" RUN,
     RESULT},
    {shell, "ln -s loop loop; dimexpr compile model.dx -o loop 2>/dev/null; test -L loop", "[0]"},
    {shell,
     "echo old >m; ln -s m link; "
     "(trap '' XFSZ; ulimit -f 0; dimexpr compile model.dx -o link 2>/dev/null); cat link",
     "old\n[0]"},
    {shell, "echo old >m; dimexpr compile model.dx --emit c -o /dev/stdout >>m; head -n 2 m",
     "old\n/*\n[0]"},
};
TABLE_TEST(writes)

#define SOURCE(lines) "printf '" lines "' > p.dx; "
#define DECODER                                                                         \
    SOURCE("input ids: [batch, seq]\\ninput past: [batch, 2*half]\\ninput flag: [1]\\n" \
           "param on\\noutput y = [batch, seq + half * on]\\n")

static const text_row by_name[] = {
    {shell, DECODER "dimexpr run p.dx --in past=2x6 --in ids=2x5 --set on=true", "y = [2, 8]\n[0]"},
    {shell, DECODER "dimexpr run p.dx --in 2x5 --set half=3 --set on=false", "y = [2, 5]\n[0]"},
    {shell, DECODER "dimexpr run p.dx --in in1=2x6 --set seq=1 --set on=1", "y = [2, 4]\n[0]"},
    {shell,
     DECODER
     "dimexpr compile p.dx -o p && dimexpr run p --set batch=2 --set seq=5 --set half=3 --set on=1",
     "y = [2, 8]\n[0]"},
    {shell, DECODER "dimexpr run p.dx --set seq=5",
     FAILURE(
         "the program needs a value for `batch`, `half`, `on`; it lacks the shape of `ids`, `past`")
         ADVICE},
    {shell, DECODER "dimexpr run p.dx --set sq=5",
     FAILURE("the program has no size named `sq`, only `batch`, `seq`, `half`, `on`") ADVICE},
    {shell, DECODER "dimexpr run p.dx --in 2x5 --in 2x6 --set on=1 --set half=4",
     "[1]p.dx: error: `half` is given as 4, but the inputs make it 3\n"},
    {shell, DECODER "dimexpr run p.dx --set seq=-1",
     "[1]p.dx: error: `seq` is -1, but a size cannot be negative\n"},
    {shell, DECODER "dimexpr run p.dx --in 2x5 --set on=1 --set half=9223372036854775807",
     "[1]p.dx: error: axis 1 of in1 overflows 64 bits\n"},
    {shell, "dimexpr run model.dx --in 1x1 --in 1",
     FAILURE("the program takes 1 input (x), but --in gives 2")},
    {shell,
     DECODER
     "dimexpr run p.dx --in 2x5 --in 3x6 --set on=1 2>&1 | grep -o 'axis 0 of input `past`.*'",
     "axis 0 of input `past` has size 3, but must be batch, which is 2: axis 0 of input `ids` has "
     "the same name\n[0]"},
    {shell, DECODER "dimexpr run p.dx --in id=2x5",
     FAILURE("--in names 'id', which is not among the program's 3 inputs (ids, past, flag)")},
    {shell, DECODER "dimexpr run p.dx --in 2x5 --in ids=2x5",
     FAILURE("--in '2x5' and --in 'ids=2x5' are for the same input")},
    {shell, DECODER "dimexpr run p.dx --in ids=n,5",
     USAGE("--in 'ids=n,5': run needs every size as a number; give a name one with --set")},
    {shell,
     SOURCE("input in0: [?]\\ninput x\\ninput y: [x.numel]\\noutput o = y") "dimexpr run p.dx",
     FAILURE("the program needs the shape of `in0`, `x`, `y`") ADVICE},
    {shell,
     SOURCE("input x: [*b, n]\\ninput y: [prod(b), n]\\noutput o = y") "dimexpr run p.dx --in "
                                                                       "2x3x4; dimexpr run p.dx "
                                                                       "--set n=4 2>&1 | grep -c "
                                                                       "'shape of `x`, `y`'",
     "o = [6, 4]\n1\n[0]"},
    {shell, "seq 12 | sed 's/.*/param p&/' > p.dx; dimexpr run p.dx 2>&1 | grep -o '`p10.*'",
     "`p10` and 2 more\n[0]"},
    {shell, "dimexpr eval 'x.shape[1] * y.shape[0]' --in y=5 --in x=3x4", "20\n[0]"},
    {shell, "dimexpr eval in0 --in n,4", USAGE("--in 'n,4': " NOT_SIZES)},
};
TABLE_TEST(by_name)

static const text_row fixed[] = {
    {shell, DECODER "dimexpr check p.dx --in past=2x6 --set on=true",
     "input ids: [2, seq]\ninput past: [2, 6]\ninput flag: [1]\noutput y = [2, seq + 3]\n[0]"},
    {shell, DECODER "dimexpr compile p.dx --in 2x5 --set half=3 --set on=1 -o p && dimexpr run p",
     "y = [2, 8]\n[0]"},
    {shell,
     DECODER "dimexpr compile p.dx --set on=0 --emit c -o - | grep -c 'parameter_count != 0'",
     "1\n[0]"},
    {shell,
     SOURCE("input x: [?, ?]\\ninput y: [x.d1]\\ninput z\\noutput o = x.numel + z.rank") "dimexpr "
                                                                                         "check "
                                                                                         "p.dx "
                                                                                         "--in "
                                                                                         "y=4 "
                                                                                         "--in "
                                                                                         "'z=?x2'",
     "input x: [?, 4]\ninput y: [4]\ninput z: [?, 2]\noutput o = x.d0 * 4 + 2\n[0]"},
    {shell, DECODER "dimexpr check p.dx --in flag=2",
     FAILURE("--in 'flag=2': axis 0 of `flag` has size 2, but must be 1") "dimexpr: note: an "
                                                                          "--in that names an "
                                                                          "axis, such as "
                                                                          "batch,3,224,224, "
                                                                          "declares the input "
                                                                          "anew\n"},
    {shell,
     DECODER "dimexpr check p.dx --in ids=2 2>&1 | grep -c 'has rank 1, but must have rank 2'",
     "1\n[0]"},
    {shell, DECODER "dimexpr check p.dx --in past=2x7 2>/dev/null", "[1]"},
    {shell,
     SOURCE(
         "input x: [h, w]\\nrequire (h + w) %% 4 == 0, \"four\"\\noutput o = w") "dimexpr compile "
                                                                                 "p.dx --set h=1 "
                                                                                 "--set w=6 -o p "
                                                                                 "2>&1 | cut -c "
                                                                                 "17-35; "
                                                                                 "dimexpr compile "
                                                                                 "p.dx --in 1x6 -o "
                                                                                 "p 2>&1 | cut -c "
                                                                                 "17-34; ls p*",
     "--set 'w=6': four: \n--in '1x6': four: \np.dx\n[0]"},
    {shell, DECODER "dimexpr sizes p.dx --set y=1",
     FAILURE("--set names 'y', which is no size or parameter of the program\ndimexpr: note: it can "
             "set batch, seq, half, on")},
    {shell, DECODER "dimexpr compile p.dx -o p && dimexpr compile p --set on=1 -o q",
     FAILURE("p is a compiled program; --set needs its source")},
    {shell, DECODER "dimexpr check p.dx --in 'ids=[rows, `a b`]' --in flag=n --set on=1",
     "input ids: [rows, `a b`]\ninput past: [batch, 2 * half]\ninput flag: [n]\n"
     "output y = [batch, `a b` + half]\n[0]"},
    {shell,
     SOURCE("input x: [n, n, 3]\\nrequire x.d2 == 3, \"stem\"\\noutput o = [n, x.d1]") "dimexpr "
                                                                                       "sizes "
                                                                                       "p.dx --in "
                                                                                       "h,w,c; "
                                                                                       "dimexpr "
                                                                                       "check "
                                                                                       "p.dx --in "
                                                                                       "'in0=h,?,"
                                                                                       "3' | tail "
                                                                                       "-n 1",
     "c == 3    # stem\noutput o = [h, x.d1]\n[0]"},
    {shell, DECODER "dimexpr check p.dx --in id=a,b",
     "[1]p.dx: error: the program has no input `id`\n"},
    {shell, DECODER "dimexpr check p.dx --in a,b --in ids=c,d",
     "[1]p.dx: error: the input `ids` is declared anew twice\n"},
    {shell, DECODER "dimexpr check p.dx --in ids=NxC", USAGE("--in 'ids=NxC': " NOT_SIZES)},
    {shell,
     SOURCE("param f\\ninput f: [1]\\ninput n: [?]\\ninput s: [s, n]\\noutput o = f + n + "
            "in1.d0") "dimexpr check p.dx | dimexpr check -",
     "param f\ninput f: [1]\ninput n: [?]\ninput s: [s, n]\noutput o = f + n + in1.d0\n[0]"},
};
TABLE_TEST(fixed)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, arguments);
    ADD_TABLE(tests, sizes);
    ADD_TABLE(tests, clauses);
    ADD_TABLE(tests, batches);
    ADD_TABLE(tests, programs);
    ADD_TABLE(tests, by_name);
    ADD_TABLE(tests, fixed);
    ADD_TABLE(tests, nearest);
    ADD_TABLE(tests, writes);
}
