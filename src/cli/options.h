/* The command line. */
#ifndef DX_CLI_OPTIONS_H
#define DX_CLI_OPTIONS_H

#include "answer.h"

enum { EXIT_USAGE = 2 };

typedef enum option_kind {
    OPTION_IN = 1,
    OPTION_SET = 2,
    OPTION_GIVEN = 4,
    OPTION_OUTPUT = 8,
    OPTION_EMIT = 16,
    OPTION_NAME = 32,
    OPTION_RULE = 64,
    OPTION_ALL = 128,
    OPTION_TRUST = 256,
    OPTION_SIGNATURE = 512, /* not an option: --in may name axes */
    OPTION_PLAN = 1024,
    OPTION_IN_PLACE = 2048,
    OPTION_BUDGET = 4096,
    OPTIONS_WITHOUT_VALUE = OPTION_ALL | OPTION_TRUST | OPTION_PLAN | OPTION_IN_PLACE
} option_kind;

/* One of --in, --set and --given. */
typedef struct clause {
    option_kind kind;
    const char *option, *text; /* as written */
    int64_t *sizes;            /* of --in, with DX_DYNAMIC for `?` */
    buffer *axis_names;        /* one for each size, which is empty unless the axis has a name */
    size_t rank;
    size_t position;   /* of an --in without a name: how many came before it */
    bool is_signature; /* an axis has a name, so it declares the input anew */
    buffer name;       /* of the input or the size, without backquotes; empty if there is none */
    int64_t value;
} clause;

typedef struct options options;

typedef struct command {
    const char *name;
    int (*run)(const options *given); /* returns the exit status */
    question *ask;                    /* NULL for a command on a file */
    unsigned takes;                   /* option_kind */
} command;

struct options {
    const command *command;
    const char *subject; /* QUERY or FILE */
    clause *clauses;
    size_t clause_count, unnamed_input_count;
    const char **rules;
    size_t rule_count;
    const char *model_option; /* one that was given, and that only an ONNX model takes */
    const char *output, *function_name;
    bool emits_c, emits_onnx, wants_all, trusts_declared, plans, is_in_place, has_budget;
    int64_t budget;
};

static inline bool folds(const options *given)
{
    return strcmp(given->command->name, "fold") == 0;
}

static inline bool shows_memory(const options *given)
{
    return strcmp(given->command->name, "memory") == 0;
}

/* Reads the arguments after the command's name, or explains what is wrong with them. */
bool read_options(options *given, int count, char **arguments);
void free_options(options *given);

/* queries.c, run_command.c, programs.c and memory_command.c */
int answer_queries(const options *given);
int run_program(const options *given);
int check_program(const options *given);
int list_sizes(const options *given);
int compile_program(const options *given);
int rewrite_model(const options *given);
int show_memory(const options *given);

#endif
