/* What the engine's files share during one dxo_infer. */
#ifndef DXO_INFERENCE_H
#define DXO_INFERENCE_H

#include "onnx/engine/engine.h"
#include "onnx/engine/rule_tools.h"
#include "onnx/values/extensions.h"

/* How an operator's nodes are inferred. It is found when the model first uses the operator. */
typedef struct dxo_method {
    bool is_found;
    const dxo_domain *domain;
    const dxo_row *row;
    struct dxo_signature *signature;
} dxo_method;

/* What is known of an input of the main graph, beside its value. */
typedef struct dxo_input_facts {
    bool is_parameter;
    const dxo_value *as_named; /* what a branch sees, if only there its axes obey their names */
} dxo_input_facts;

typedef struct dxo_engine {
    const dxo_request *request;
    dxo_results *results;
    dxo_method *methods;     /* by the operator's id */
    dxo_input_facts *inputs; /* by the input's index */
    bool *is_free_of_data; /* by the variable's id: its elements follow from sizes and constants */
    const dxo_node *outermost; /* the node of the main graph that is being inferred */
    size_t visits;
    size_t omission_count; /* how often something was unchecked, with repeats */
    bool is_looking_ahead; /* what is found now is not kept: see dxo_rule_out */
    bool is_surveying;     /* this pass only finds which integer inputs are parameters */
    dxo_table parameters;  /* from the name of one to its input's facts */
    dxo_table axis_sizes;  /* from a name in the file to the axes that it stands for */
    dxo_table said;        /* the warnings, and the subjects that are unchecked */
    dxo_table finished;    /* the subgraphs that have run to their end */
} dxo_engine;

/* Infers each node of a graph whose inputs have their values. `function` is as in dxo_call. */
void dxo_run_graph(dxo_call *call, const dxo_graph *graph, const dxo_call *function);

/* Applies the rule of a dxo_call once. */
void dxo_apply_rule(void *argument);

/* Gives all the node's outputs, from as many cases as its rule needs. */
void dxo_infer_node(dxo_call *call);

void dxo_apply_host_rule(dxo_call *call);

/* Adds a line to the results, unless it has been said. */
void dxo_warn(dxo_call *call, dx_text warning);

/* `com.microsoft.Gelu`. */
dx_text dxo_operator_name(dxo_arena *arena, const dxo_operator *op);

/* The main graph's inputs, in graph_inputs.c. */

/* Gives them their values, and declares them in the scope. */
void dxo_declare_inputs(dxo_call *call);

/* Whether an input is small and of integers, so that its value could be a parameter. */
bool dxo_may_have_parameters(const dxo_graph *graph);

/* While surveying, notes that the inputs whose values `e` uses reach a shape or a branch. */
void dxo_note_use(dxo_call *call, dx_expr e);

/* A variable's value, for a node or graph that reads it. NULL for one that is left out. */
const dxo_value *dxo_read_variable(dxo_call *call, const dxo_variable *variable);

/* A safe name that is not among `taken`, and is from now on. */
dx_text dxo_claim_name(dxo_call *call, dxo_table *taken, dx_text wanted);

#endif
