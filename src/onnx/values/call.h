/* One application of a rule to a node, and the ways out of it. */
#ifndef DXO_CALL_H
#define DXO_CALL_H

#include <dimexpr/dimexpr.h>

#include "onnx/graph/graph.h"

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

/* Rules ask for the same constants so often that their handles are kept, by their remainders. A
 * prime spreads the counts of channels. */
enum { DXO_KEPT_NUMBERS = 61 };

typedef struct dxo_kept_number {
    int64_t value;
    dx_expr handle;
} dxo_kept_number;

/* What the calls of one inference know beside the scope. */
typedef struct dxo_reasoning {
    dx_map memo_by_hash;
    DX_VECTOR(struct dxo_memo *) memos;
    dxo_kept_number numbers[DXO_KEPT_NUMBERS];
    dxo_table stored_shapes;         /* see dxo_stored_value */
    struct dxo_extension *extension; /* the innermost one that is open */
    dxo_table symbol_names;          /* those of axes and parameters */
    size_t data_size_count;
    bool is_for_editing; /* no program will check the requirements, so only a node's own count */
    dxo_exit exit;
    dx_expr undecided;
} dxo_reasoning;

/* Outputs past these have the element type of the last. */
enum { DXO_TYPED_OUTPUTS = 4 };

/* What a rule is given. The graph's inputs are declared in a call without a node. */
typedef struct dx_onnx_node dxo_call;

struct dx_onnx_node {
    dxo_arena *arena;
    dx_context *cx;
    dx_scope *scope;
    dxo_reasoning *reasoning;
    struct dxo_engine *engine;
    const dxo_node *node;
    const dxo_graph *graph; /* in which it is node `place` */
    size_t place;
    const struct dxo_row *row;           /* of its operator, if a table has one */
    const dxo_call *function;            /* the call of the function that the node is in, or NULL */
    int64_t opset;                       /* of ONNX's own domain */
    int depth;                           /* of subgraphs and functions */
    const dxo_value **inputs, **outputs; /* NULL for one that is left out, or not given yet */
    size_t input_count, output_count;
    int32_t types[DXO_TYPED_OUTPUTS]; /* of the outputs' elements: the row's, or the rule's */
    dx_text origin;                   /* see dxo_origin */
    bool is_unchecked;                /* the node has a requirement that could not be stated */
    bool has_failed;                  /* inside a host's rule, which no jump may cross */
};

/* The node cannot run. Inside a branch, that means that the branch is not taken. */
DX_PRINTF(2, 3) _Noreturn void dxo_refuse(dxo_call *call, const char *format, ...);

/* The outputs that the rule has not given are unknown, and the node is unchecked. */
_Noreturn void dxo_give_up(dxo_call *call);

/* Leaves the rule in this way, with the trap's error as it is. */
_Noreturn void dxo_leave(dxo_call *call, dxo_exit exit);

/* Leaves with the context's pending error, if it has one. */
void dxo_check(dxo_call *call);

/* The same, except that it takes an error of this code, and says whether there was one. */
bool dxo_catch(dxo_call *call, dx_status code);

/* Whether the trap's error is only that a node cannot run, rather than the end of inference. */
bool dxo_is_refusal(const dxo_call *call);

/* The origin of the node's guards. */
dx_text dxo_origin(dxo_call *call);

/* The message of the trap's error, without the origin that the core starts it with. */
const char *dxo_cause(dxo_call *call);

#endif
