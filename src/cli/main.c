/* The dimexpr command. */
#include <stdlib.h>

#include "io.h"
#include "options.h"

static const char help[] =
    "Usage: dimexpr COMMAND QUERY|FILE [OPTION]...\n"
    "Evaluates, simplifies and compiles symbolic shape expressions.\n"
    "\n"
    "Commands on a query, such as 'in0.d0 * in0.d1 // 2 given in0 = [3, 4]':\n"
    "  eval QUERY           print its value\n"
    "  simplify QUERY       print its simplest form, and the guards that it needs\n"
    "  bounds QUERY         print its least and greatest value: LOW HIGH\n"
    "  prove QUERY          print true, false, unknown, or depends with two points\n"
    "With - as QUERY, each line of standard input is a query and gets a line.\n"
    "\n"
    "Commands on a .dx program or an ONNX model:\n"
    "  run FILE             print each output's value or shape; FILE may be compiled\n"
    "  check FILE           print its inputs, checks and outputs as simplified .dx source\n"
    "  sizes FILE           print the conditions on the sizes that it accepts\n"
    "  compile FILE -o OUT  write the compiled program\n"
    "  fold MODEL -o OUT    write an ONNX model with its size arithmetic folded\n"
    "  memory MODEL         print the bytes of an ONNX model's weights and activations\n"
    "\n"
    "Options:\n"
    "  --in [NAME=]SIZES    the shape of that input, or the next: 3x4, 3,4, '[3, 4]' or '(3, 4)'\n"
    "  --in NAME=batch,3,h  but for run: declare the input anew\n"
    "  --set NAME=VALUE     an integer, true or false for an axis's name, a parameter or a symbol\n"
    "  --given CLAUSE       add a fact to the query or program: 'n % 8 == 0'\n"
    "  -o, --output OUT     where compile or fold writes, or memory draws SVG; - is standard "
    "output\n"
    "  --emit c             compile to a self-contained C function\n"
    "  --name NAME          the name of that function (default: shapes)\n"
    "  --emit onnx          write an ONNX model again, with every shape in it\n"
    "  --all                output every tensor of an ONNX model\n"
    "  --plan               output the bytes of one arena, and each tensor's offset in it\n"
    "  --in-place           in that plan, an elementwise result may overwrite its operand\n"
    "  --budget BYTES       for memory: how far each size may grow in an arena of, say, 256MiB\n"
    "  --rule SIGNATURE     the shapes of an ONNX operator: 'my.Twice: [*b, n] -> [*b, 2*n]'\n"
    "  --trust-declared     after an ONNX operator without a rule, believe the file's shapes\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  dimexpr prove 'n // 8 * 8 == n' --given 'n % 16 == 0'\n"
    "  dimexpr sizes model.onnx\n"
    "  dimexpr run model.onnx --in image=1x3x224x224 --all\n"
    "  dimexpr run model.onnx --set batch=1 --set seq=128\n"
    "  dimexpr memory model.onnx --set batch=1 --budget 256MiB\n"
    "\n"
    "Exit status: 0 success, 1 a query or file was wrong, 2 the command line was wrong.\n";

enum {
    QUERY_OPTIONS = OPTION_IN | OPTION_SET | OPTION_GIVEN,
    MODEL_OPTIONS = OPTION_RULE | OPTION_TRUST,
    OUTPUT_OPTIONS = OPTION_ALL | OPTION_PLAN | OPTION_IN_PLACE,
    /* Of a command that fixes some sizes, and leaves the rest symbolic: see fixed_sizes.h. */
    SOURCE_OPTIONS = QUERY_OPTIONS | OPTION_SIGNATURE | MODEL_OPTIONS
};

static const command commands[] = {
    {"eval", answer_queries, ask_value, QUERY_OPTIONS},
    {"simplify", answer_queries, ask_simplified, QUERY_OPTIONS},
    {"bounds", answer_queries, ask_bounds, QUERY_OPTIONS},
    {"prove", answer_queries, ask_proof, QUERY_OPTIONS},
    {"run", run_program, NULL, OPTION_IN | OPTION_SET | MODEL_OPTIONS | OUTPUT_OPTIONS},
    {"check", check_program, NULL, SOURCE_OPTIONS | OPTION_ALL},
    {"sizes", list_sizes, NULL, SOURCE_OPTIONS},
    {"compile", compile_program, NULL,
     SOURCE_OPTIONS | OUTPUT_OPTIONS | OPTION_OUTPUT | OPTION_EMIT | OPTION_NAME},
    {"fold", rewrite_model, NULL, SOURCE_OPTIONS | OPTION_OUTPUT},
    {"memory", show_memory, NULL, SOURCE_OPTIONS | OPTION_IN_PLACE | OPTION_BUDGET | OPTION_OUTPUT},
};

static const command *find_command(const char *name)
{
    static const char choices[] =
        "eval, simplify, bounds, prove, run, check, sizes, compile, fold or memory";

    for (size_t i = 0; name && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    if (name)
        complain("unknown command '%s'; expected %s", name, choices);
    else
        complain("expected a command: %s", choices);
    return NULL;
}

static bool has_argument(int count, char **arguments, const char *wanted)
{
    for (int i = 1; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], wanted) == 0)
            return true;
    return false;
}

static int run_command(int count, char **arguments)
{
    options given = {.command = find_command(count > 1 ? arguments[1] : NULL)};
    int status = EXIT_USAGE;

    if (given.command && read_options(&given, count - 2, arguments + 2))
        status = given.command->run(&given);
    else
        note("dimexpr --help shows the usage");
    free_options(&given);
    return status;
}

int main(int count, char **arguments)
{
    int status = EXIT_SUCCESS;

    /* After a command, -h is a query. */
    if (has_argument(count, arguments, "--help") ||
        (count > 1 && strcmp(arguments[1], "-h") == 0)) {
        print(dx_string(help));
    } else if (has_argument(count, arguments, "--version")) {
        print(dx_string("dimexpr "));
        print(dx_string(dx_version()));
        print(dx_string("\n"));
    } else {
        status = run_command(count, arguments);
    }
    return finish_output() ? status : EXIT_FAILURE;
}
