/* The statements of a program. Each is run on as many of two fixed inputs as it declares. */
#include "cli/buffer.h"
#include "support/table.h"

static const char *ran(const char *text)
{
    enum { WORDS = 256 };
    static const int64_t first[] = {2, 128, 768}, second[] = {2, 6}, parameters[] = {4, -1};
    static const dx_dims inputs[] = {{first, 3}, {second, 2}};
    static buffer line;
    int64_t work[WORDS];
    dx_error error;
    dx_program *program = dx_compile_text(dx_string(text), NULL, &error);
    bool has_run = program && dx_run(program, inputs, dx_input_count(program), parameters,
                                     dx_parameter_count(program), work, WORDS, &error) == DX_OK;

    line.length = 0;
    append(&line, has_run ? "" : error.code == DX_MISS ? "miss" : "error: ");
    append(&line, has_run || error.code == DX_MISS ? "" : error.message);
    for (size_t i = 0; has_run && i < dx_output_count(program); i++) {
        append(&line, i > 0 ? " " : "");
        append_text(&line, dx_output_port(program, i).name);
        append(&line, "=");
        if (dx_output_port(program, i).type == DX_TYPE_LIST)
            append_dims(&line, dx_output_dims(program, work, i), false);
        else
            append_integer(&line, dx_output_value(program, work, i));
    }
    dx_program_free(program);
    return line.data;
}

static const text_row inputs[] = {
    {ran, "input x: [b, s, 768]\noutput o = [s, b]", "o=[128, 2]"},
    {ran, "input x: [b, ?, ?]\ninput y: [b, 2 * h + b]\noutput h2 = h", "h2=2"},
    {ran, "input x: [\n  b, # batch\n  ?, ?,\n]\noutput o = x.d1 + in0.d0", "o=130"},
    {ran, "input x\noutput o = x\noutput r = x.rank", "o=[2, 128, 768] r=3"},
    {ran, "input in0\ninput in1: [?, n]\noutput o = n + in0.d0", "o=8"},
    {ran, "input x: [b, s, 512]\noutput o = b", "error: 512"},
    {ran, "input x\nrequire x.d0 > x.rank", "error: x.d0 > x.rank does not hold"},
    {ran, "input x\ninput y: [x.d1, ?]", "error: must be x.d1, which is 128"},
    {ran, "input x: [b, s]\noutput o = b", "error: rank"},
    {ran, "input x: [b, s, c]\ninput y: x", "error: rank"},
    {ran, "input x: [a + b]", "error: one new name"},
    {ran, "input x: [n * n]", "error: cannot solve"},
    {ran, "input x: [squeeze([n, m], 1).d0]", "error: undeclared name 'n'"},
    {ran, "input x: [x]\noutput o = x.d0", "error: x"},
    {ran, "input x: 3", "error: expected a signature"},
    {ran, "input x\ninput x", "error: 'x' is already declared"},
    {ran, "input in1", "error: this input is in0"},
    {ran, "input x\noutput o = in1.d0", "error: in1 is not declared: the program has 1 input"},
};
TABLE_TEST(inputs)

static const text_row names[] = {
    {ran, "param n\nparam signed k\noutput o = n + k", "o=3"},
    {ran, "param n\nparam k\noutput o = n + k", "error: -1"},
    {ran, "let f = 1/2\nlet c = f < 1\nlet s = [4]\noutput o = s.d0 * f if c else 0", "o=2"},
    {ran, "output a = [2, 3]\noutput b = a.numel", "a=[2, 3] b=6"},
    {ran, "param n\noutput n = n + 1\noutput m = n", "n=5 m=4"},
    {ran, "input input\nparam param\nlet let = 1\noutput output = input.d0 + param + let",
     "output=7"},
    {ran, "let `a b` = 1\noutput `in0` = `a b`", "in0=1"},
    {ran, "param batch\noutput o = bacth", "error: undeclared name 'bacth'; did you mean 'batch'?"},
    {ran, "output o = later\nlet later = 1", "error: undeclared name 'later'"},
    {ran, "let heads = 2\noutput o = head", "error: did you mean 'heads'?"},
    {ran, "param n\nrequire m > 0", "error: undeclared name 'm'"},
    {ran, "param n\nlet a = a", "error: undeclared name 'a'"},
    {ran, "param n\nlet n = 1", "error: 'n' is already declared"},
    {ran, "let n = 1\nparam n", "error: 'n' is already declared"},
    {ran, "output o = 1\noutput o = 2", "error: already an output"},
    {ran, "input x\nlet unused = x.d3", "error: rank"},
};
TABLE_TEST(names)

static const text_row guards[] = {
    {ran, "param n\nrequire 1 <= n <= 4\nguard -n < 0\noutput o = n", "o=4"},
    {ran, "param n\nrequire (n > 4), \"too few\"", "error: too few"},
    {ran, "param n\nguard n > 4", "miss"},
    {ran, "param n\nrequire n", "error: expected a condition, but n is an integer"},
    {ran, "param n\noutput o = n given n > 0", "error: found 'given'"},
};
TABLE_TEST(guards)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, inputs);
    ADD_TABLE(tests, names);
    ADD_TABLE(tests, guards);
}
