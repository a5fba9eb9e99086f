/* Inferring every shape of a model. The engine knows no operator: it is handed their tables. */
#ifndef DXO_ENGINE_H
#define DXO_ENGINE_H

#include "onnx/graph/graph.h"

/* Beside the public flags: nothing is known of the elements of an initializer that an input may
 * override, nor of any input. */
#define DXO_OPEN_DEFAULTS 0x100U

/* Nothing is required that ONNX Runtime lets through on tensors with elements: see dxo_is_lax. */
#define DXO_AS_LAX_AS_RUNTIME 0x200U

/* A function or a signature, which comes before any table. A zeroed one is neither. */
typedef struct dxo_user_rule {
    dx_onnx_rule *function;
    void *state;
    dx_text signature;
    const dxo_operator *op;
} dxo_user_rule;

/* Stands in for dxo_infer_node at every node, and calls it: so it sees the scope before and after,
 * and may change the outputs. With one, nothing is known of an initializer that may be overridden.
 */
typedef void dxo_visitor(void *state, struct dx_onnx_node *call);

typedef struct dxo_request {
    const dxo_model *model;
    dx_scope *scope;
    unsigned flags;
    const dxo_user_rule *user_rules;         /* by the operator's id */
    const struct dxo_domain *const *domains; /* ends with NULL */
    const dx_text *facts;                    /* each a line of `given` clauses */
    size_t fact_count;
    dxo_visitor *visit; /* may be NULL */
    void *visitor_state;
} dxo_request;

/* In a subgraph or a function, a value is what the last visit found, under its premises. */
typedef struct dxo_results {
    const struct dxo_value **values; /* by the variable's id; NULL for one that is absent */
    const struct dxo_value **values_when_made; /* before later requirements ruled out cases */
    size_t guard_count;                        /* of the scope, when inference ended */
    /* These four go by the id of a node of the main graph, and cover all that is inside it. */
    size_t *guard_count_after;
    bool *is_disputed;               /* its sizes are ONNX Runtime's, and not the specification's */
    bool *has_disputed_ranks;        /* the specification refuses those of its inputs */
    bool *has_dead_branch;           /* a subgraph never runs, or cannot */
    bool is_strict;                  /* DXO_AS_LAX_AS_RUNTIME would change them */
    struct dxo_reasoning *reasoning; /* with the names of sizes, and the answers that it has */
    DX_VECTOR(dx_text) warnings;
    DX_VECTOR(dx_onnx_omission) unchecked;
} dxo_results;

/* It leaves by the arena's trap if the model cannot run. */
void dxo_infer(dxo_arena *arena, const dxo_request *request, dxo_results *results);

/* A value as the host sees it. */
dx_onnx_tensor dxo_public_tensor(dx_text name, const struct dxo_value *value);

/* The elements of a small integer tensor, as a list. Invalid unless all are known. */
dx_expr dxo_public_elements(dxo_arena *arena, dx_scope *scope, const dxo_results *results,
                            const struct dxo_value *value);

#endif
