/*
 * What a scope holds, and the way into it.
 *
 * A *variable* is a number that the algebra cannot see into: a symbol, or the
 * DIM, RANK or NUMEL of an input or tensor. A *lowered* node is what
 * dx_lower_node gives.
 */
#ifndef DX_SCOPE_SCOPE_H
#define DX_SCOPE_SCOPE_H

#include <dimexpr/sizes.h>

#include "base/interval.h"
#include "expr/node.h"
#include "expr/print.h"

/* Of a lowered node. */
static inline bool dx_is_variable(const dx_context *cx, dx_id node)
{
    return dx_kind_has(dx_node_kind(cx, node), DX_IS_VARIABLE);
}

/* The only other variable is `a == b` of runs. */
static inline bool dx_is_integer_variable(const dx_context *cx, dx_id node)
{
    return dx_is_variable(cx, node) && dx_node_kind(cx, node) != DX_KIND_LIST_EQ;
}

/* What is known of one variable, input or tensor. */
typedef struct dx_record {
    dx_id node;
    dx_id binding;     /* lowering puts this in its place: a constant, or a tensor's input */
    dx_id replacement; /* an equality solved for this variable; only the algebra uses it */
    dx_id shape;       /* of an input or tensor whose rank is known: a list of its sizes */
    dx_id signature;   /* of an input that is declared with a run of axes: see cases.h */
    dx_id run_name;    /* the symbol that calls that run, if it is the input's own */
    dx_text name;      /* of a declared input */
    dx_interval range; /* of a variable, by its sign and the facts on it alone */
    int64_t example;
    uint32_t least_rank; /* of an input or tensor, by the axes that were read */
    uint32_t last_link;  /* one more than the index in `links` of its latest fact, or 0 */
    uint32_t link_count;
    bool is_signed, has_example;
    bool is_solved;    /* a symbol that an input's signature gives its value */
    dx_id data_bound;  /* of a data-dependent size: its upper bound as written */
    bool is_data_size; /* a symbol that has no example because it depends on data */
} dx_record;

/* A symbol that gets its value from an input: `axis == factor * symbol + known`, where `known`
 * is lowered and uses only parameters and what earlier axes gave. */
typedef struct dx_solution {
    dx_id symbol, known;
    uint32_t input;
    int32_t axis; /* from the end, if it comes after a run */
    int64_t factor;
} dx_solution;

typedef struct dx_guard {
    dx_id condition; /* as written */
    dx_guard_kind kind;
    dx_status code; /* of its failure */
    dx_text origin;
    dx_span span;
    /* What to say when it fails: a template (base/template.h) of `values`, which are numbers, lists
     * or inputs. If it is empty, the failure is told in terms of dx_wording. */
    dx_text message;
    const dx_id *values;
    uint32_t value_count;
    int32_t axis;        /* for dx_error, or -1 */
    bool may_lack_value; /* a decision that earlier guards do not keep from an arithmetic error */
} dx_guard;

/* Of a guard with no message: the condition as the user first wrote it. That is its one value, if
 * it was read back from simplified source. */
static inline dx_id dx_wording(const dx_guard *guard)
{
    return guard->value_count > 0 ? guard->values[0] : guard->condition;
}

typedef struct dx_output {
    dx_text name;
    dx_id value; /* as written */
    dx_span span;
} dx_output;

typedef struct dx_place {
    dx_id node;
    dx_span span;
} dx_place;

/* One of the facts on a variable. `previous` is as `last_link`. */
typedef struct dx_link {
    uint32_t fact, previous;
} dx_link;

/* A link of a list of nodes. `previous` is one more than the index of the one before it, or 0. */
typedef struct dx_node_link {
    dx_id node;
    uint32_t previous;
} dx_node_link;

typedef DX_VECTOR(dx_node_link) dx_node_links;

/* A tall node in brief: see simplifier/summary.h. */
typedef struct dx_summary {
    dx_id simplified;
    uint32_t futile_segments; /* in a row, up to this node's, that the algebra could not improve */
    dx_interval range;
} dx_summary;

/* The answer that a question had in one version of the scope: see policy/ask.h. */
typedef struct dx_answer {
    uint64_t version;
    dx_interval value;
} dx_answer;

/* What dx_size_rules gave at one version, with so many guards and outputs. */
typedef struct dx_kept_rules {
    bool are_found;
    uint32_t guards, outputs;
    uint64_t version;
    DX_VECTOR(dx_size_rule) rules;
    dx_map index_of; /* from a size to its rule */
} dx_kept_rules;

/* What a key held in the map at this offset in the scope. */
typedef struct dx_entry {
    uint32_t map_offset, key, value;
} dx_entry;

/* A state to go back to. */
typedef struct dx_mark {
    uint32_t records, inputs, declared_inputs, solutions, guards, float_limits, outputs, places,
        facts, links, changes, entries;
    uint64_t version;
    int64_t excess_steps;
    dx_arena texts;
    bool is_question;        /* of an extension: see dx_push_question */
    bool keeps_float_limits; /* of one that gave the host another form of an expression */
} dx_mark;

struct dx_scope {
    dx_context *cx;
    uint64_t stamp; /* of the context when the scope was made */
    dx_arena arena;
    dx_arena texts; /* the guards' texts and values, which go when they do */
    uint64_t budget;
    /* The algebra knows the same whenever `version` is the same. A rollback restores it. */
    uint64_t version, latest_version;
    uint64_t steps;       /* that its questions have taken; only differences mean anything */
    int64_t excess_steps; /* see policy/effort.h */

    /* In the order first met. The parameters are the symbols here neither bound nor solved. */
    DX_VECTOR(dx_record) records;
    uint32_t input_count; /* one more than the highest input declared or met */
    uint32_t declared_input_count;
    DX_VECTOR(dx_solution) solutions;
    DX_VECTOR(dx_guard) guards;
    DX_VECTOR(dx_place) float_limits; /* see policy/float_limits.h */
    DX_VECTOR(dx_output) outputs;

    DX_VECTOR(dx_place) places; /* where the parser saw nodes; the first for a node counts */
    dx_span span;               /* what the parser is at, or none: new guards and outputs take it */
    dx_text origin;             /* of the shape operation under way: so do its guards */

    /* What the algebra assumes beside the records' ranges and replacements: see facts.h. */
    dx_ids facts;
    DX_VECTOR(dx_link) links;

    /* Maps from a node, changed through dx_scope_set so that a rollback can undo it. */
    dx_map record_of; /* from a node to its index in `records` */
    dx_map input_of;  /* from the symbol that names an input or its run, to the input */
    dx_map output_of; /* from the symbol that names an output, to its value */
    dx_map admitted;  /* nodes whose checks are recorded */
    dx_map admitted_but_symbols;
    dx_map accepted;        /* written conditions that were recorded or proved: see guards.c */
    dx_map told;            /* the dx_truth of lowered conditions that were learned */
    dx_map low_of, high_of; /* the constants that facts bound a number by: see node_ranges.h */
    dx_map fact_of_key;     /* from a key of simplifier/question.h, to an index in `facts` */
    dx_map is_float_limit;  /* those in `float_limits`, and the `and`s of them */
    dx_map is_popped;       /* data-dependent sizes whose bounds a dx_pop took away */

    DX_VECTOR(dx_record) changes; /* earlier states of records */
    DX_VECTOR(dx_entry) entries;  /* and of the maps */
    DX_VECTOR(dx_mark) extensions;
    uint32_t open_calls;

    /* Caches. Each holds only what would be computed again, so none can change an answer. */
    dx_map lowered;         /* see lower.h */
    dx_ids lowered_nodes;   /* the keys that have a value there */
    unsigned defined_flags; /* a node with none of these uses no binding and no shape */
    dx_map restored;        /* see dx_for_reading */
    dx_map python_types;    /* see python_types.c */
    dx_map float_limit_of;  /* of a node, but for an exact form that it is itself */
    dx_map examples;        /* what lowered nodes come to on the example sizes: see example.c */
    dx_map heights, summary_of, is_in_summary; /* the last is of the variables that they read */
    DX_VECTOR(dx_summary) summaries;
    dx_ids data_bounds;          /* summaries of the first records' bounds: see upper_bound.c */
    dx_kept_rules kept_rules[2]; /* without implied bounds, and with them */
    dx_map answer_of;
    DX_VECTOR(dx_answer) answers;
    dx_map place_of; /* a hint of the index, for the first `indexed_places` */
    uint32_t indexed_places;
    uint32_t checked_guards; /* the first so many do not fail, by `lowered` and `examples` */
    dx_map needs_of, shape_needs_of; /* see policy/needs.c */
    dx_node_links needs;
    dx_map is_indexed, last_user, guard_of; /* see policy/guard_index.h */
    dx_node_links users;
    uint32_t indexed_guards; /* the first so many are in that index, as they are lowered now */

    bool has_runs; /* a lowered node may rest on an input's least rank */

    dx_arena answer; /* holds what the last call returned, such as a proof's points */
};

/* Whether the scope is neither NULL nor from before a reset. */
bool dx_scope_is_current(dx_scope *scope);

/* Whether a call may go on: the scope is not NULL or stale, and no error is pending. */
bool dx_scope_is_usable(dx_scope *scope);

/* The pending error's code, for a call to return; DX_ERROR_HANDLE for NULL. */
dx_status dx_scope_status(const dx_scope *scope);

/* Maps each input that has a name to the symbol of that name. */
void dx_find_input_names(const dx_scope *scope, dx_arena *arena, dx_map *names);

/* The same for only the inputs that `root` reads. Many roots can share `seen`, and so the work. */
void dx_find_input_names_in(const dx_scope *scope, dx_arena *arena, dx_map *names, dx_map *seen,
                            dx_id root);

/* dx_brief, with inputs by their names. */
dx_brief_text dx_brief_as_named(const dx_scope *scope, dx_id id);

/* What a message calls a public function: its name in the language, the command and the bindings,
 * which is that of C less the prefix. */
static inline const char *dx_call_name(const char *function)
{
    return function + strlen("dx_");
}

/* dx_unwrap for a call's argument, where an invalid handle is an error too. `type` is what it must
 * be: DX_TYPE_FRACTION takes any number, and DX_TYPE_INVALID anything. */
dx_id dx_scope_argument(dx_scope *scope, dx_expr e, dx_type type, const char *caller);

/* Brackets a call that changes the scope. If an error is pending at the end, the changes are
 * undone. dx_scope_end returns dx_scope_status. They nest. */
dx_mark dx_scope_begin(dx_scope *scope);
dx_status dx_scope_end(dx_scope *scope, dx_mark mark);

/* dx_scope_end for a call that returns a node, which is invalid if the call failed. */
dx_expr dx_scope_end_with(dx_scope *scope, dx_mark mark, dx_id result);

/* dx_scope_end for a question or a trial, whose changes are undone however it went. */
dx_status dx_scope_discard(dx_scope *scope, dx_mark mark);

/* Undoes the changes since `mark`, which is still open. */
void dx_scope_rollback(dx_scope *scope, dx_mark mark);

/* NULL if the scope has not met the node. Any change to the scope may move it. */
const dx_record *dx_find_record(const dx_scope *scope, dx_id node);

/* The list that stands for an input or tensor, or 0. */
static inline dx_id dx_declared_sizes(const dx_record *record)
{
    return record->shape ? record->shape : record->signature;
}

/* The input that a tensor is mapped to, or the node itself. */
static inline dx_id dx_mapped_shape(const dx_scope *scope, dx_id shape)
{
    const dx_record *record = dx_find_record(scope, shape);
    return record && record->binding ? record->binding : shape;
}

static inline bool dx_is_parameter(const dx_scope *scope, const dx_record *record)
{
    return dx_node_kind(scope->cx, record->node) == DX_KIND_SYMBOL && !record->binding &&
           !record->is_solved;
}

/* Once its symbol is bound, the axis is only checked. */
static inline bool dx_is_open_solution(const dx_scope *scope, const dx_solution *solution)
{
    return !dx_find_record(scope, solution->symbol)->binding;
}

/* Notes where the parser saw a node. Says whether there was memory. */
static inline bool dx_note_place(dx_scope *scope, dx_id node, dx_span span)
{
    return DX_PUSH(&scope->arena, &scope->places, (dx_place){node, span});
}

/* The record to change, made if need be. NULL on failure. */
dx_record *dx_change_record(dx_scope *scope, dx_id node);

/* Narrows a variable to a range, or gives it a replacement. */
void dx_set_range(dx_scope *scope, dx_id variable, dx_interval range);
void dx_set_replacement(dx_scope *scope, dx_id variable, dx_id replacement);

/* Gives a variable an example, unless it has one. Says whether it did. */
bool dx_set_new_example(dx_scope *scope, dx_id variable, int64_t example);

/* For a change that the algebra would notice. dx_change_record counts as one. */
static inline void dx_new_version(dx_scope *scope)
{
    scope->version = ++scope->latest_version;
}

/* Raises the least rank of an input or tensor. */
void dx_require_rank(dx_scope *scope, dx_id input, uint32_t least_rank);

/* Sets a key in one of the scope's maps. */
bool dx_scope_set(dx_scope *scope, dx_map *map, dx_id key, uint32_t value);

#endif
