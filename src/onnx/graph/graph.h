/*
 * A model as graphs that a pass can read and edit. Each name is resolved to its variable, and each
 * variable knows its producer and its uses:
 *
 *     node --outputs--> variable --uses--> node
 *          <-producer--          <-inputs--
 *
 * Nothing that is inferred is kept here. Variables, nodes and operators are numbered, so that a
 * pass keeps what it knows of them in arrays of its own.
 *
 * Names and stored elements are spans of the file. So is each `source`, the part's own bytes, from
 * which saving takes the fields that are not described here. It is empty in what a pass has made.
 */
#ifndef DXO_GRAPH_H
#define DXO_GRAPH_H

#include <dimexpr/onnx.h>

#include "onnx/graph/file_names.h"
#include "onnx/graph/stored_tensor.h"

typedef struct dxo_graph dxo_graph;
typedef struct dxo_node dxo_node;
struct dxo_encoder;

/* Only one that the host has fixed has both a size and a name, which may be a placeholder. */
typedef struct dxo_axis_type {
    int64_t size; /* negative unless it is fixed */
    dx_text name; /* as in the file: see dxo_is_named_axis */
    dx_text source;
} dxo_axis_type;

/* A tensor, a sequence of tensors, or an optional of either. A zeroed one says nothing. */
typedef struct dxo_type {
    int32_t element_type; /* 0 if it is not known */
    bool is_optional, is_sequence, has_rank;
    bool is_other; /* it holds a map, a sparse tensor or nested sequences */
    const dxo_axis_type *axes;
    size_t rank;
    dx_text denotation;
} dxo_type;

static inline bool dxo_is_fixed_axis(const dxo_axis_type *axis)
{
    return axis->size >= 0;
}

/* Whether it has a name that is more than a placeholder, such as `?` or `None`. */
bool dxo_is_named_axis(const dxo_axis_type *axis);

/* A place that holds a variable: an input of a node, or an output of a graph. */
typedef struct dxo_use {
    struct dxo_variable **place;
    dxo_node *node; /* NULL for an output of a graph */
    dxo_graph *graph;
    struct dxo_use *next;
} dxo_use;

/* A name that a graph defines: an input, an initializer or the output of a node. */
typedef struct dxo_variable {
    dx_text name;
    size_t id;    /* below the model's `variable_count` */
    size_t index; /* among the graph's variables, which start with its inputs */
    dxo_graph *graph;
    dxo_node *producer; /* NULL for an input or an initializer */
    dxo_use *uses;      /* in subgraphs too */
    const dxo_stored_tensor *initializer;
    bool is_overridable; /* the initializer is only the default of an input of the main graph */
    bool is_renamed;     /* its initializer's source has another name */
    dxo_type declared;
    bool is_redeclared; /* `declared` is no longer what `source` says */
    dx_text source;     /* its declaration, as an input or in `value_info` */
} dxo_variable;

/* AttributeProto.AttributeType. */
typedef enum dxo_attribute_kind {
    DXO_ATTRIBUTE_FLOAT = 1,
    DXO_ATTRIBUTE_INT = 2,
    DXO_ATTRIBUTE_STRING = 3,
    DXO_ATTRIBUTE_TENSOR = 4,
    DXO_ATTRIBUTE_GRAPH = 5,
    DXO_ATTRIBUTE_FLOATS = 6,
    DXO_ATTRIBUTE_INTS = 7,
    DXO_ATTRIBUTE_STRINGS = 8,
    DXO_ATTRIBUTE_SPARSE_TENSOR = 11,
    DXO_ATTRIBUTE_TYPE = 13
} dxo_attribute_kind;

/* The members that are not of its kind are zero. */
typedef struct dxo_attribute {
    dx_text name;
    dx_text reference; /* in a function: the name of the function's attribute that this one is */
    dxo_attribute_kind kind;
    float real;
    int64_t integer;
    dx_text text;
    dx_dims integers;
    const float *reals;
    const dx_text *texts;
    size_t real_count, text_count;
    const dxo_stored_tensor *tensor; /* also a sparse one, and each kind of list as a vector */
    dxo_graph *graph;
    const dxo_type *type;
    dx_text source;
} dxo_attribute;

typedef struct dxo_attributes {
    dxo_attribute *items;
    size_t count;
} dxo_attributes;

/* NULL if there is none of that name. A reference is not followed. */
const dxo_attribute *dxo_attribute_named(const dxo_attributes *attributes, dx_text name);

/* What the nodes of one type share. */
typedef struct dxo_operator {
    dx_text domain, name, overload; /* ONNX's own domain is empty, however the file spells it */
    size_t id;                      /* below the model's `operator_count` */
    dxo_graph *function;            /* its body, if the model defines it */
    dxo_attributes defaults;
} dxo_operator;

struct dxo_node {
    dx_text name;
    size_t id; /* below the model's `node_count` */
    const dxo_operator *op;
    dxo_graph *graph;                 /* NULL once it is removed */
    dxo_variable **inputs, **outputs; /* NULL for one that is left out */
    size_t input_count, output_count;
    dxo_attributes attributes;
    DX_VECTOR(dxo_variable *) captures; /* what its subgraphs read of this graph */
    bool has_subgraphs;
    enum { DXO_UNSORTED, DXO_SORTING, DXO_SORTED } state; /* for dxo_sort_nodes */
    size_t sorted_operands;
    dx_text source;
};

/* A node's operands are all that it reads: its inputs, and then its captures. */
static inline size_t dxo_operand_count(const dxo_node *node)
{
    return node->input_count + node->captures.count;
}

static inline dxo_variable *dxo_operand(const dxo_node *node, size_t index)
{
    DX_ASSERT(index < dxo_operand_count(node));
    return index < node->input_count ? node->inputs[index]
                                     : node->captures.items[index - node->input_count];
}

typedef struct dxo_import {
    dx_text domain;
    int64_t version;
    const struct dxo_import *earlier;
} dxo_import;

/* The main graph, a subgraph, or the body of a function. */
struct dxo_graph {
    dxo_node *owner; /* the node whose attribute it is, if any */
    const dxo_import *imports;
    int64_t opset;                    /* of ONNX's own domain: see dxo_opset_of */
    dxo_variable **inputs, **outputs; /* an input that has an initializer is among them */
    size_t input_count, output_count;
    DX_VECTOR(dxo_variable *) variables;   /* inputs, initializers, then as the file makes them */
    DX_VECTOR(dxo_node *) nodes;           /* in an order that can run: the file's, if that can */
    DX_VECTOR(dx_text) stray_declarations; /* of `value_info`, that are no variable's source */
    dx_text source;
};

/* The version of a domain in a graph; 0 if it is not imported. */
int64_t dxo_opset_of(const dxo_graph *graph, dx_text domain);

typedef struct dxo_model {
    dxo_arena *arena;
    int64_t ir_version;
    dxo_graph *graph;
    dxo_table names; /* of the main graph's variables */
    dxo_table operators;
    size_t variable_count, node_count, operator_count; /* in all graphs */
    dx_text source;
} dxo_model;

/* Decodes and checks a model, which borrows the bytes. */
void dxo_read_model(dxo_model *model, dxo_arena *arena, dx_text bytes);

/* Encodes a model. A variable for which `types`, by id, has one is declared with that. */
void dxo_write_model(const dxo_model *model, const dxo_type *const *types,
                     struct dxo_encoder *encoder);

/* Finds or adds an operator. It borrows the names. */
dxo_operator *dxo_operator_named(dxo_model *model, dx_text domain, dx_text name, dx_text overload);

/* `Conv stem/conv1`. A node without a name goes by its first output: `Conv -> features`. */
dx_text dxo_describe_node(dxo_arena *arena, const dxo_node *node);

/* Editing. Names are borrowed, and the caller keeps them distinct. */

dxo_variable *dxo_add_variable(dxo_model *model, dxo_graph *graph, dx_text name,
                               dxo_node *producer);

/* Adds a node at the end, with every input and output left out. */
dxo_node *dxo_add_node(dxo_model *model, dxo_graph *graph, const dxo_operator *op,
                       size_t input_count, size_t output_count);

/* Puts a variable in an empty place. */
void dxo_add_use(dxo_model *model, dxo_variable *variable, dxo_use use);

void dxo_replace_uses(dxo_variable *old, dxo_variable *replacement);

/* Nothing may use its outputs. It and its uses are gone after the next dxo_sort_nodes. */
void dxo_remove_node(dxo_node *node);

/* Ends the edits of a graph, after its subgraphs: finds the captures, and an order that can run. */
void dxo_sort_nodes(dxo_model *model, dxo_graph *graph);

#endif
