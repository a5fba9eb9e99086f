/* The state of one dx_onnx_infer, and of one application of a rule to a node. */
#ifndef DXO_INFERENCE_H
#define DXO_INFERENCE_H

#include <dimexpr/dimexpr.h>

#include "onnx/inference/engine.h"

/* Outputs past these have the element type of the last. */
enum { DXO_TYPED_OUTPUTS = 3 };

typedef struct dxo_value dxo_value;

/* Sizes, or the elements of a tensor. An invalid handle is one that is not known. */
typedef struct dxo_list {
    const dx_expr *at;
    size_t count;
} dxo_list;

/* Why a rule did not return. */
typedef enum dxo_exit {
    DXO_FAILED,    /* with the trap's error */
    DXO_EXPLAINED, /* the same, and the error names its node */
    DXO_UNKNOWN,   /* too little is known of the inputs */
    DXO_UNDECIDED  /* the outputs depend on `undecided`, so each case must be tried */
} dxo_exit;

/* Rules ask for the small constants so often that their handles are kept. */
enum { DXO_KEPT_NUMBERS = 128 };

typedef struct dxo_inference {
    const dxo_model *model;
    const dxo_request *request;
    dxo_results *results;
    const struct dxo_standard_operator **standards; /* by the operator's id */
    dxo_table memo;
    dx_expr numbers[DXO_KEPT_NUMBERS];
    struct dxo_extension *extension; /* the innermost one open; NULL outside them all */
    dxo_exit exit;
    dx_expr undecided;
    size_t visits, data_size_count;
    int depth;
    dxo_table symbol_names; /* those of axes and parameters */
    bool *is_parameter;     /* for each input of the main graph */
    dxo_table parameters;   /* from the name of one to its place in `is_parameter` */
    bool is_surveying;      /* this pass only finds which integer inputs are parameters */
    dxo_table warned;
} dxo_inference;

/* What a rule is given. The graph's inputs are declared in a call without a node. */
typedef struct dx_onnx_node dxo_call;

struct dx_onnx_node {
    dxo_inference *inference;
    dxo_arena *arena;
    dx_context *cx;
    dx_scope *scope;
    const dxo_node *node;
    const dxo_call *function; /* the call of the function that the node is in, or NULL */
    int64_t opset;
    const dxo_value **inputs, **outputs; /* NULL for one that is left out, or not given yet */
    size_t input_count, output_count;
    int32_t types[DXO_TYPED_OUTPUTS]; /* of the outputs' elements: the table's, or the rule's */
    dx_text origin;                   /* see dxo_origin */
    bool has_failed;                  /* inside a host's rule, which no jump may cross */
};

#define DXO_VALUE(call, variable) ((call)->inference->results->values[(variable)->id])
#define DXO_STANDARD(call) ((call)->inference->standards[(call)->node->op->id])

/* Ways out of a rule. */

/* The node cannot run. Inside a branch, that means that the branch is not taken. */
DX_PRINTF(2, 3) _Noreturn void dxo_refuse(dxo_call *call, const char *format, ...);

/* The outputs that the rule has not given are unknown. */
_Noreturn void dxo_give_up(dxo_call *call);

/* Leaves with the context's pending error, if it has one. */
void dxo_check(dxo_call *call);

/* Whether the trap's error is only that a node cannot run, rather than the end of inference. */
bool dxo_is_refusal(const dxo_call *call);

/* The origin of the node's guards. */
dx_text dxo_origin(dxo_call *call);

/* The message of the trap's error, without the origin that the core starts it with. */
const char *dxo_cause(dxo_call *call);

/* Adds a warning, unless it has been given. */
void dxo_warn(dxo_call *call, dx_text warning);

/* Infers each node of a graph whose inputs have their values. `function` is as in dxo_call. */
void dxo_run_graph(dxo_call *call, const dxo_graph *graph, const dxo_call *function);

/* Calls the host's rule for the node. */
void dxo_apply_host_rule(dxo_call *call);

/* Gives the main graph's inputs their values, and declares them in the scope. */
void dxo_declare_inputs(dxo_call *call);

/* Whether an input is small and of integers, so that its value could be a parameter. */
bool dxo_may_have_parameters(const dxo_graph *graph);

/* While surveying, notes that the inputs whose values `e` uses reach a shape or a branch. */
void dxo_note_use(dxo_call *call, dx_expr e);

/* A safe name that is not among `taken`, and is from now on. */
dx_text dxo_claim_name(dxo_call *call, dxo_table *taken, dx_text wanted);

#endif
