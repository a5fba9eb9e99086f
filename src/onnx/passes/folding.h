/*
 * What the files of dx_onnx_fold share during one round. A round infers the model, takes notes at
 * each node, and then edits the graph by those notes.
 *
 * Why no refused input gains an answer: take the first node that refuses it. Every requirement
 * before that node holds, and a note rests only on those. So the node still gets the same operands,
 * and it is still there, since a node that may refuse an input never goes.
 */
#ifndef DXO_FOLDING_H
#define DXO_FOLDING_H

#include "onnx/passes/runtime_hazards.h"
#include "onnx/values/elements.h"

/* The names of the tensors that check what the user gave start so. */
#define DXO_CHECK_PREFIX "dimexpr/check/"

/* Before it, operators broadcast otherwise, and take as attributes what are now inputs. */
enum { DXO_FIRST_FOLDED_OPSET = 7 };

/* Zeroed notes leave a node or a variable as it is. */
typedef struct dxo_node_notes {
    bool can_go;            /* it refuses nothing that earlier nodes accept, empty inputs apart */
    bool changes_nothing;   /* its output is its first input */
    bool follows_subgraphs; /* the visits of their nodes that are under way are noted */
    dxo_graph *taken;       /* the branch that an If always takes */
    bool must_check_condition; /* it does so only because the other branch cannot run */
    dxo_list target; /* constants that can stand for its second input; `at` is NULL if none */
    bool is_settled;
    size_t last_count; /* the latest count of nodes that it was in */
} dxo_node_notes;

typedef struct dxo_variable_notes {
    const dxo_value *value; /* NULL unless it is a tensor of a known rank */
    dxo_list sizes;
    dxo_list elements;      /* `at` is NULL unless all are known, and are integers or conditions */
    bool has_computed_zero; /* among its elements, which the file does not store as one */
    bool is_settled;
} dxo_variable_notes;

typedef struct dxo_folding {
    dxo_model *model;
    dxo_arena *arena; /* of the round. What the graph keeps is in the model's. */
    dx_context *cx;
    dx_scope *bare;            /* knows only which parameters are signed */
    dx_scope *nonempty;        /* the requirements so far, and that no axis of an input is 0 */
    DX_VECTOR(dx_expr) untold; /* those of them that it has yet to learn */
    const bool *feeds_output;  /* see dxo_find_feeding_nodes */

    dxo_node_notes *nodes; /* these two go by id, and have none for what the round adds */
    dxo_variable_notes *variables;
    size_t node_count, variable_count;
    bool hides_doubts; /* nothing is known of the outputs of a node that is in doubt */
    bool has_started, has_changed, has_hidden_outputs;
    DX_VECTOR(dx_expr) given; /* the user's conditions, but for sizes that an input can declare */
    dxo_table parameters;     /* from a symbol to the dxo_holder of its input */

    /* Where new nodes go, and what they can read. The tables give a dxo_holder. */
    dxo_graph *graph;
    bool is_checking; /* they check what the user gave */
    dxo_table names;
    size_t name_count;
    dxo_table by_elements, by_shape, by_size;
    dxo_table spellings, representatives; /* see representative_of */
    size_t steps_left;
} dxo_folding;

/* A tensor, and which of its axes or elements is meant. */
typedef struct dxo_holder {
    dxo_variable *variable;
    size_t index;
} dxo_holder;

/* It borrows the items. */
static inline dx_text dxo_key_of(const dx_expr *items, size_t count)
{
    return (dx_text){(const char *)items, count * sizeof *items};
}

typedef struct dxo_subgraph_cursor {
    size_t node, attribute;
} dxo_subgraph_cursor;

/* The next graph that a node of `graph` holds, or NULL. The cursor starts zeroed. */
dxo_graph *dxo_next_subgraph(const dxo_graph *graph, dxo_subgraph_cursor *cursor);

/* Whether a node is this operator of ONNX's own. */
static inline bool dxo_is_operator(const dxo_node *node, const char *op_type)
{
    const dxo_operator *op = node->op;

    return op->name.length > 0 && op->name.data[0] == op_type[0] && op->domain.length == 0 &&
           !op->function && dx_is_same_text(op->name, dx_string(op_type));
}

/* fold_notes.c */

/* A dxo_visitor, whose state is the dxo_folding. */
void dxo_take_notes(void *state, dxo_call *call);

void dxo_note_value(dxo_folding *job, dxo_call *call, const dxo_variable *variable,
                    const dxo_value *value);

/* By id, the nodes of the main graph whose data reaches an output. */
const bool *dxo_find_feeding_nodes(dxo_folding *job);

/* Zeroes the notes of all that is inside a node. */
void dxo_forget_subgraphs(dxo_folding *job, const dxo_node *node);

/* Each is NULL unless it is a tensor of a known rank, and not an optional one. */
const dxo_value *dxo_if_plain(const dxo_value *value);
const dxo_value *dxo_plain_input(const dxo_call *call, size_t index);

/* Simplified. `at` is NULL unless all are known; the value may be NULL. */
dxo_list dxo_known_elements(dxo_call *call, const dxo_value *value);

bool dxo_proves_equal(dxo_call *call, dx_expr a, dx_expr b);

/* The constant that the scope leaves a symbol, or else the symbol. */
dx_expr dxo_value_of_symbol(dxo_call *call, dx_expr symbol);

/* Takes the context's error, and says whether there was one. A lack of memory goes to the trap. */
bool dxo_has_failed(const dxo_folding *job);

/* Not proved, if the question fails. */
bool dxo_holds_in(const dxo_folding *job, dx_scope *scope, dx_expr condition);

/* fold_targets.c */

/* A constant target that refuses the same inputs; `at` is NULL if there is none, or the node takes
 * none. It is asked before the node is inferred. */
dxo_list dxo_target_by_operands(const dxo_folding *job, dxo_call *call);

/* One that gives this result, for a node that refuses nothing. */
dxo_list dxo_target_by_result(const dxo_folding *job, dxo_call *call, dxo_list result);

/* Whether the node, as it is noted, could go wrong once a runtime knew which sizes are 0. */
bool dxo_has_hazardous_target(const dxo_folding *job, dxo_call *call);

/* Sets `has_computed_zero` in the notes of the node's outputs. */
void dxo_note_zeros(dxo_folding *job, dxo_call *call);

/* fold_overflow.c */

/* Makes unknown each of a node's integers that could have left its type. */
void dxo_forget_what_may_wrap(const dxo_folding *job, dxo_call *call);

/* fold_loops.c */

bool dxo_has_body(const dxo_node *node);

/* Before such a node is inferred. Says whether the notes of its body hold in every iteration. */
bool dxo_note_body(dxo_folding *job, dxo_call *call);

/* fold_round.c */

/* Drops the notes of the nodes where it is hazardous to tell a runtime more. */
const dxo_caution *dxo_avoid_hazards(dxo_folding *job, const dx_onnx_model *model,
                                     const dxo_results *results);

/* Returns the cautions, which are whole only if nothing has changed. */
const dxo_caution *dxo_edit_by_notes(dxo_folding *job, const dx_onnx_model *model);

/* fold_edits.c. Each leaves the uses and the order to dxo_sweep. */

/* Gives each variable of a subgraph a name that no other has, so that none hides another. */
void dxo_make_names_distinct(dxo_folding *job, dxo_graph *graph);

dx_text dxo_new_name(dxo_folding *job, dx_text stem);

/* Adds a node to the job's graph, and returns its output. NULL if any input is. */
dxo_variable *dxo_emit(dxo_folding *job, const char *op_type, dxo_variable *const *inputs,
                       size_t count);

#define DXO_EMIT(job, op_type, ...)                         \
    dxo_emit(job, op_type, (dxo_variable *[]){__VA_ARGS__}, \
             sizeof((dxo_variable *[]){__VA_ARGS__}) / sizeof(dxo_variable *))

/* Gives an integer attribute to the node that dxo_emit made, if it did, and returns `output`. */
dxo_variable *dxo_with(dxo_folding *job, dxo_variable *output, const char *name, int64_t value);

/* Its sizes and its elements are constants. */
dxo_variable *dxo_emit_constant(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements);

bool dxo_is_graph_output(const dxo_variable *variable);

/* Whatever reads `old` reads `replacement`. An output of a graph keeps its name, by an Identity. */
void dxo_stand_in(dxo_folding *job, dxo_variable *old, dxo_variable *replacement);

/* Removes a node whose output is its first input, if the graph's outputs can keep their names. */
void dxo_bypass(dxo_folding *job, dxo_node *node);

void dxo_inline_branch(dxo_folding *job, dxo_node *node, dxo_graph *branch);

/* By id, the nodes that cannot go and those that they or the outputs read. `for_data` leaves out
 * the nodes that are read only for elements that the notes have. */
const bool *dxo_find_needed(dxo_folding *job, bool for_data);

/* Removes the nodes and initializers that are not needed, and ends the edits. */
void dxo_sweep(dxo_folding *job);

/* fold_sizes.c */

/* From now on, the sizes of this tensor, or else its elements, can be read from it. */
void dxo_offer_sizes(dxo_folding *job, dxo_variable *variable);
void dxo_offer_elements(dxo_folding *job, dxo_variable *variable);

/* Likewise those of a subgraph's inputs. */
void dxo_offer_body_inputs(dxo_folding *job, dxo_graph *body);

/* Forgets all that was offered or built, and offers the main graph's inputs. */
void dxo_offer_only_inputs(dxo_folding *job);

bool dxo_are_constants(const dxo_folding *job, dxo_list list);

/* A tensor with these elements, which the job's graph can read. NULL if the opset cannot say them,
 * or not briefly; the nodes that it has added by then are dead. */
dxo_variable *dxo_build(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements);

/* The same for a vector. */
dxo_variable *dxo_build_vector(dxo_folding *job, int32_t type, dxo_list elements);

/* fold_checks.c */

/* Notes the inputs and what the user gave, before the first node. */
void dxo_note_inputs(dxo_folding *job, dxo_call *call);

/* Makes the graph fail unless an If would take this branch. */
void dxo_check_branch(dxo_folding *job, const dxo_node *node, const dxo_graph *branch);

/* The axes to declare for an input of which the user has fixed some; else NULL. */
const dxo_axis_type *dxo_fixed_axes(const dxo_folding *job, const dxo_variable *input);

/* Makes the graph fail on an input that breaks a given condition, or a size that was fixed and is
 * too hazardous to declare. */
void dxo_add_checks(dxo_folding *job, const dxo_caution *cautions);

#endif
