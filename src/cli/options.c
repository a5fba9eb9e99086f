#include "options.h"

#include <stdlib.h>

#include "io.h"
#include "values.h"

static const struct {
    const char *name;
    option_kind kind;
} known_options[] = {
    {"--in", OPTION_IN},         {"--set", OPTION_SET},
    {"--given", OPTION_GIVEN},   {"-o", OPTION_OUTPUT},
    {"--output", OPTION_OUTPUT}, {"--emit", OPTION_EMIT},
    {"--name", OPTION_NAME},     {"--all", OPTION_ALL},
    {"--rule", OPTION_RULE},     {"--trust-declared", OPTION_TRUST},
    {"--plan", OPTION_PLAN},     {"--in-place", OPTION_IN_PLACE},
    {"--budget", OPTION_BUDGET},
};

static bool add_clause(options *given, option_kind kind, const char *option, const char *text)
{
    clause *added = &given->clauses[given->clause_count++];
    const char *problem = NULL;

    *added = (clause){.kind = kind, .option = option, .text = text};
    if (kind == OPTION_IN)
        problem = read_sizes(added);
    else if (kind == OPTION_SET)
        problem = read_setting(added);
    if (kind == OPTION_IN && added->name.length == 0)
        added->position = given->unnamed_input_count++;
    if (!problem && added->is_signature && !(given->command->takes & OPTION_SIGNATURE))
        problem = given->command->ask
                      ? expected_sizes
                      : "run needs every size as a number; give a name one with --set";
    return !problem || complain("%s '%s': %s", option, text, problem);
}

static bool refuse_option(const command *chosen, const char *option)
{
    buffer others = {0};

    for (size_t i = 0; i < sizeof known_options / sizeof *known_options; i++)
        if (chosen->takes & known_options[i].kind) {
            append(&others, others.length > 0 ? ", " : "");
            append(&others, known_options[i].name);
        }
    complain("%s does not take %s, only %s", chosen->name, option, others.data);
    free(others.data);
    return false;
}

static bool apply_option(options *given, option_kind kind, const char *option, const char *value)
{
    if (!(given->command->takes & kind))
        return refuse_option(given->command, option);
    if (kind & (OPTIONS_WITHOUT_VALUE | OPTION_RULE))
        given->model_option = option;
    if (kind & OPTIONS_WITHOUT_VALUE) {
        given->wants_all |= kind == OPTION_ALL;
        given->trusts_declared |= kind == OPTION_TRUST;
        given->plans |= kind == OPTION_PLAN;
        given->is_in_place |= kind == OPTION_IN_PLACE;
        return !value || complain("%s takes no value", option);
    }
    if (!value)
        return complain("%s needs a value", option);
    switch (kind) {
    case OPTION_OUTPUT:
        given->output = value;
        return true;
    case OPTION_NAME:
        given->function_name = value;
        return true;
    case OPTION_RULE:
        given->rules[given->rule_count++] = value;
        return true;
    case OPTION_BUDGET:
        given->has_budget = true;
        return read_bytes(value, &given->budget) ||
               complain("--budget '%s': expected bytes, such as 1000000, 256MiB or 1.5GB", value);
    case OPTION_EMIT:
        given->emits_c = strcmp(value, "c") == 0;
        given->emits_onnx = strcmp(value, "onnx") == 0;
        return given->emits_c || given->emits_onnx ||
               complain("--emit '%s': expected c or onnx", value);
    default:
        return add_clause(given, kind, option, value);
    }
}

/* `-n + 1` and `--n + 1` are queries, so only a word after two dashes is taken for an option. */
static bool looks_like_option(const options *given, const char *argument)
{
    size_t word = strspn(argument, "-abcdefghijklmnopqrstuvwxyz");

    if (!given->command->ask)
        return argument[0] == '-' && argument[1] != '\0';
    return strncmp(argument, "--", 2) == 0 && word > 3 &&
           (argument[word] == '\0' || (argument[word] == '=' && argument[word + 1] != '='));
}

/* `next` is the argument after this one, or NULL. Counts in `taken` those that it uses. */
static bool read_option(options *given, const char *argument, const char *next, int *taken)
{
    size_t length = strcspn(argument, "=");
    bool is_joined = argument[length] == '=';

    for (size_t i = 0; i < sizeof known_options / sizeof *known_options; i++) {
        const char *name = known_options[i].name;

        if (strlen(name) == length && memcmp(name, argument, length) == 0) {
            bool takes_next = !is_joined && !(known_options[i].kind & OPTIONS_WITHOUT_VALUE);

            *taken += takes_next;
            return apply_option(given, known_options[i].kind, name,
                                is_joined    ? argument + length + 1
                                : takes_next ? next
                                             : NULL);
        }
    }
    return complain("unknown option '%s'", argument);
}

static bool has_other_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');

    return dot && !strpbrk(dot, "/\\") && strcmp(dot, extension) != 0;
}

static bool check_complete(const options *given)
{
    const command *chosen = given->command;

    if (!given->subject)
        return complain("%s needs a %s", chosen->name, chosen->ask ? "QUERY" : "FILE");
    if (chosen->takes & OPTION_OUTPUT && !given->output && !shows_memory(given))
        return complain("%s needs -o OUT, or -o - for standard output", chosen->name);
    if (given->output && strcmp(given->output, given->subject) == 0 &&
        strcmp(given->output, "-") != 0)
        return complain("-o %s would overwrite the file that is %s", given->output,
                        folds(given)          ? "folded"
                        : shows_memory(given) ? "read"
                                              : "compiled");
    if (given->output && shows_memory(given) && has_other_extension(given->output, ".svg"))
        return complain("-o %s: memory draws SVG, so the name should end in .svg", given->output);
    if (given->is_in_place && !given->plans)
        return complain("--in-place needs --plan");
    if (given->plans && (given->wants_all || given->emits_onnx))
        return complain("--plan gives offsets, and %s gives shapes: choose one",
                        given->wants_all ? "--all" : "--emit onnx");
    return !given->function_name || given->emits_c || complain("--name needs --emit c");
}

static const char *advice_on_extra_argument(const command *chosen)
{
    if (chosen->ask)
        return "; put the query in quotes";
    return chosen->takes & OPTION_OUTPUT ? "; name the output with -o"
                                         : "; give each input's sizes with --in";
}

bool read_options(options *given, int count, char **arguments)
{
    bool takes_options = true;

    given->clauses = allocate((size_t)count, sizeof *given->clauses);
    given->rules = allocate((size_t)count, sizeof *given->rules);
    given->emits_onnx = folds(given);
    given->plans = shows_memory(given);
    for (int i = 0; i < count; i++) {
        const char *argument = arguments[i];

        if (takes_options && strcmp(argument, "--") == 0) {
            takes_options = false;
        } else if (takes_options && looks_like_option(given, argument)) {
            if (!read_option(given, argument, i + 1 < count ? arguments[i + 1] : NULL, &i))
                return false;
        } else if (given->subject) {
            return complain("unexpected argument '%s'%s", argument,
                            advice_on_extra_argument(given->command));
        } else {
            given->subject = argument;
        }
    }
    return check_complete(given);
}

void free_options(options *given)
{
    for (size_t i = 0; i < given->clause_count; i++) {
        for (size_t axis = 0; axis < given->clauses[i].rank; axis++)
            free(given->clauses[i].axis_names[axis].data);
        free(given->clauses[i].axis_names);
        free(given->clauses[i].sizes);
        free(given->clauses[i].name.data);
    }
    free(given->clauses);
    free(given->rules);
}
