/* A model as loaded: its graphs, with each name resolved and the nodes in an order that can run. */
#ifndef DXO_ONNX_MODEL_H
#define DXO_ONNX_MODEL_H

#include <dimexpr/onnx.h>

#include "onnx/model/safe_text.h"
#include "onnx_subset.pb-c.h"

typedef Dxo__Wire__Attribute dxo_wire_attribute;
typedef Dxo__Wire__Axis dxo_wire_axis;
typedef Dxo__Wire__Container dxo_wire_container;
typedef Dxo__Wire__Declaration dxo_wire_declaration;
typedef Dxo__Wire__Function dxo_wire_function;
typedef Dxo__Wire__Graph dxo_wire_graph;
typedef Dxo__Wire__Model dxo_wire_model;
typedef Dxo__Wire__Node dxo_wire_node;
typedef Dxo__Wire__Opset dxo_wire_opset;
typedef Dxo__Wire__Shape dxo_wire_shape;
typedef Dxo__Wire__SparseTensor dxo_wire_sparse_tensor;
typedef Dxo__Wire__Tensor dxo_wire_tensor;
typedef Dxo__Wire__TensorType dxo_wire_tensor_type;
typedef Dxo__Wire__Type dxo_wire_type;

static inline dx_text dxo_text_of(ProtobufCBinaryData bytes)
{
    return (dx_text){bytes.len > 0 ? (const char *)bytes.data : "", bytes.len};
}

typedef struct dxo_graph dxo_graph;
typedef struct dxo_node dxo_node;

/* A name that a graph defines: an input, an initializer or the output of a node. */
typedef struct dxo_variable {
    dx_text name;
    dxo_graph *graph;
    size_t index;       /* among the graph's variables */
    dxo_node *producer; /* NULL for an input or an initializer */
    const dxo_wire_tensor *initializer;
    const dxo_wire_type *declared; /* or NULL */
    const struct dxo_value *value; /* the last that inference gave it; NULL if it is absent */
    void **binding;                /* the place of its name in the table of names in sight */
    struct dxo_variable *shadowed; /* what that name means outside the graph */
} dxo_variable;

/* All that is known of one operator, shared by the nodes that use it. */
typedef struct dxo_operator {
    dx_text domain, name;
    const struct dxo_standard_operator *standard; /* each of these three may be NULL */
    dxo_graph *function;
    dx_onnx_rule *host_rule;
    void *host_state;
    const dxo_wire_function *definition; /* of `function` */
    bool is_looked_up;                   /* in the table of standard operators */
} dxo_operator;

struct dxo_node {
    const dxo_wire_node *wire;
    dxo_operator *op;
    dxo_variable **inputs, **outputs; /* NULL for one that is left out */
    dxo_graph **subgraphs;            /* one for each attribute, NULL unless that is a graph */
    struct dxo_edge *unsorted_edges;  /* to the nodes whose outputs it reads, even in a subgraph */
    enum { DXO_UNSORTED, DXO_SORTING, DXO_SORTED } state;
};

/* The main graph, a subgraph, or the body of a function. */
struct dxo_graph {
    dxo_wire_graph *wire; /* NULL for a function */
    int64_t opset;        /* of the default domain; 0 if it is not imported */
    dxo_variable *variables;
    dxo_variable **inputs, **outputs; /* an input that has an initializer is among them */
    dxo_node *nodes, **order;
    size_t variable_count, input_count, output_count, node_count;
    dxo_node *linking; /* the node whose names are being resolved */
};

struct dx_onnx_model {
    dxo_trap trap;
    dxo_arena arena;
    dxo_wire_model *wire;
    dxo_graph *graph;
    dxo_table names, operators;
    size_t node_count; /* in all graphs */

    /* What dx_onnx_infer left. */
    dxo_arena results;
    dx_context *cx; /* NULL unless it succeeded */
    dx_text *warnings;
    size_t warning_count;
};

/* Decodes a message into the arena. NULL if the bytes are not one. */
void *dxo_decode(dxo_arena *arena, const ProtobufCMessageDescriptor *kind, dx_text bytes);

/* Resolves the names of the model's functions and main graph, and orders their nodes. */
void dxo_link_model(dx_onnx_model *model);

/* Finds or adds an operator. It borrows the names. */
dxo_operator *dxo_operator_named(dx_onnx_model *model, dx_text domain, dx_text name,
                                 dx_text overload);

/* `Conv stem/conv1`. A node without a name goes by its first output: `Conv -> features`. */
dx_text dxo_describe_node(dxo_arena *arena, const dxo_node *node);

#endif
