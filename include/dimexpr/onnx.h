/*
 * Reading an ONNX model into a scope, with a shape for every tensor.
 *
 * This is a library of its own, dimexpr::onnx, so <dimexpr/dimexpr.h> leaves
 * this header out. A model belongs to one thread at a time.
 */
#ifndef DIMEXPR_ONNX_H
#define DIMEXPR_ONNX_H

#include <dimexpr/memory.h>
#include <dimexpr/scope.h>

#define DX_ONNX_MAX_BYTES 2147483647 /* bytes of a model, as in protobuf */
#define DX_ONNX_MAX_NESTING 32       /* subgraphs and function calls inside one another */
#define DX_ONNX_MAX_VISITS 1000000   /* nodes inferred, beyond 16 for each node of the model */

/* A stored tensor of more elements is a weight, and only its shape and type are read. */
#define DX_ONNX_MAX_ELEMENTS 4096
#define DX_ONNX_MAX_INDICES 1048576 /* the same for INT32 and INT64 */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_onnx_model dx_onnx_model;

/** Whether the bytes start as a model does, or as a Git LFS pointer to one. */
DX_API bool dx_is_onnx(const void *bytes, size_t size);

/**
 * Decodes a model, and checks that its graphs are well formed. The caller frees it,
 * and it borrows nothing. External weights are never opened.
 *
 * NULL on failure: DX_ERROR_FORMAT for bytes that are no model or a graph with a cycle,
 * DX_ERROR_NAME for a tensor that is undefined or defined twice, DX_ERROR_LIMIT or DX_ERROR_MEMORY.
 */
DX_API dx_onnx_model *dx_onnx_load(const void *bytes, size_t size, const dx_allocator *allocator,
                                   dx_error *error);

/** The same, but it copies nothing: the bytes must stay as they are until the model is freed. */
DX_API dx_onnx_model *dx_onnx_load_borrowed(const void *bytes, size_t size,
                                            const dx_allocator *allocator, dx_error *error);

/**
 * The same for a file, which is mapped so that its weights take no memory. It must not change until
 * the model is freed: to replace it, rename another over it. DX_ERROR_ARGUMENT if it is unreadable.
 */
DX_API dx_onnx_model *dx_onnx_open(const char *path, const dx_allocator *allocator,
                                   dx_error *error);

/** Frees a model, or NULL. What it added to a scope stays there. */
DX_API void dx_onnx_free(dx_onnx_model *model);

/**
 * The other files that hold the model's weights, each once, relative to the model's folder. The
 * model owns the array and the paths, which are as in the file.
 */
DX_API dx_status dx_onnx_external_files(dx_onnx_model *model, const dx_text **paths, size_t *count,
                                        dx_error *error);

/* The inputs, before dx_onnx_infer. What these change is also written by dx_onnx_save. */

/** The name of an input of the model's program, which the model owns. Past the last it is empty. */
DX_API dx_text dx_onnx_input_name(const dx_onnx_model *model, size_t index);

/**
 * Fixes an input's rank and its sizes other than DX_DYNAMIC, and so the names that those axes have.
 * DX_ERROR_NAME if there is no such input; DX_ERROR_RANK or DX_ERROR_SHAPE if it is declared so
 * that it cannot have them.
 */
DX_API dx_status dx_onnx_fix_input(dx_onnx_model *model, dx_text name, dx_dims dims,
                                   dx_error *error);

/** A size, or else DX_DYNAMIC and a name, which may be empty. */
typedef struct dx_onnx_axis {
    int64_t size;
    dx_text name;
} dx_onnx_axis;

/**
 * Declares an input anew, whatever the file says; the names are copied. The sizes that the file
 * declares for what nodes make are then stale, and are dropped.
 */
DX_API dx_status dx_onnx_declare_input(dx_onnx_model *model, dx_text name, const dx_onnx_axis *axes,
                                       size_t rank, dx_error *error);

/**
 * Adds `given` clauses on the inputs' sizes and parameters, such as `height % 32 == 0`, which are
 * copied. dx_onnx_infer reads them, and assumes them at every node. DX_ERROR_MEMORY on failure.
 */
DX_API dx_status dx_onnx_assume(dx_onnx_model *model, dx_text clauses, dx_error *error);

/** Every tensor that a node of the main graph makes is an output, in the order of the nodes. */
#define DX_ONNX_ALL_TENSORS 1U

/** The outputs of an operator without a rule have the sizes that the file declares. */
#define DX_ONNX_TRUST_DECLARED 2U

/** The scope gets no outputs, so that those of dx_onnx_plan, or the host's own, come first. */
#define DX_ONNX_NO_OUTPUTS 4U

/**
 * Infers every shape, and adds the model's inputs, parameters, data-dependent sizes,
 * guards and outputs to `scope`. A guard's origin is its node.
 * To fix a named axis or a parameter, call dx_bind_symbol first.
 *
 * A model that can run on no input is an error that names the node and the shapes. The
 * error goes to `error`, and none stays pending. The scope then holds a part of the model:
 * call this inside dx_push to be able to drop that. A later call replaces the results.
 */
DX_API dx_status dx_onnx_infer(dx_onnx_model *model, dx_scope *scope, unsigned flags,
                               dx_error *error);

/**
 * Whether the last dx_onnx_infer gave this name to an axis, a parameter or a size that depends on
 * data. A name that was bound before it, and is none of those, is most likely mistyped.
 */
DX_API bool dx_onnx_has_size(const dx_onnx_model *model, dx_text name);

/**
 * A tensor, as inferred. The model owns the name, which is as in the file. The shape is a
 * DX_KIND_LIST, unless its rank is an input's that has none declared, or depends on a branch.
 */
typedef struct dx_onnx_tensor {
    dx_text name;
    dx_expr shape;        /* invalid for an unknown rank, a sequence or an absent input */
    int32_t element_type; /* ONNX's TensorProto.DataType, such as 1 for FLOAT; 0 if not known */
    bool is_sequence;
    uint8_t reserved[19];
} dx_onnx_tensor;

/** The main graph's inputs, initializers and nodes' outputs, in that order. */
DX_API size_t dx_onnx_tensor_count(const dx_onnx_model *model);

/** It has only a name until dx_onnx_infer succeeds. Past the last it is zeroed. */
DX_API dx_onnx_tensor dx_onnx_tensor_at(const dx_onnx_model *model, size_t index);

/** Whether the main graph has a tensor of this name, and then its index. */
DX_API bool dx_onnx_find_tensor(const dx_onnx_model *model, dx_text name, size_t *index);

/**
 * The elements of a small integer tensor, such as the result of `Shape`, as a list. Invalid
 * unless all are known. The scope of dx_onnx_infer must still be as it was left.
 */
DX_API dx_expr dx_onnx_tensor_values(dx_onnx_model *model, size_t index);

/** A node of the main graph. The model owns the texts, and ONNX's own domain is empty. */
typedef struct dx_onnx_node_info {
    dx_text name, domain, op_type;
    size_t input_count, output_count;
    size_t capture_count; /* tensors of the main graph that its subgraphs read */
    size_t reserved[3];
} dx_onnx_node_info;

/** The nodes are in an order that can run: the file's, if that can. */
DX_API size_t dx_onnx_node_count(const dx_onnx_model *model);

/** Past the last it is zeroed. */
DX_API dx_onnx_node_info dx_onnx_node_at(const dx_onnx_model *model, size_t index);

/** An input or output that is left out, or past the last. */
#define DX_ONNX_NO_TENSOR SIZE_MAX

/** The index of a tensor, for dx_onnx_tensor_at. A node's captures follow its inputs. */
DX_API size_t dx_onnx_node_input(const dx_onnx_model *model, size_t node, size_t index);
DX_API size_t dx_onnx_node_output(const dx_onnx_model *model, size_t node, size_t index);

/** What the last dx_onnx_infer had to say, such as one line for each operator without a rule. */
DX_API size_t dx_onnx_warning_count(const dx_onnx_model *model);

/** The text lasts until the model is inferred again or freed. Past the last it is empty. */
DX_API dx_text dx_onnx_warning(const dx_onnx_model *model, size_t index);

/** An operator or a loop whose requirements are not all among the guards, and why. */
typedef struct dx_onnx_omission {
    dx_text subject, reason;
} dx_onnx_omission;

/** Unless this is 0, the model may refuse an input that meets every guard. */
DX_API size_t dx_onnx_unchecked_count(const dx_onnx_model *model);

/** The texts are as a warning's. */
DX_API dx_onnx_omission dx_onnx_unchecked(const dx_onnx_model *model, size_t index);

/**
 * Returns the size of the model with the inferred shapes and element types in its `value_info`,
 * and writes it if it fits in `capacity`. The context of dx_onnx_infer must still be as it was
 * left. Returns 0 on failure, such as DX_ERROR_ARGUMENT before dx_onnx_infer has succeeded.
 */
DX_API size_t dx_onnx_save(dx_onnx_model *model, void *buffer, size_t capacity, dx_error *error);

/** Takes the next bytes of a model, which last until it returns. False stops the saving. */
typedef bool dx_onnx_sink(void *state, const void *bytes, size_t size);

/**
 * As dx_onnx_save, but it hands the model to `sink` in parts, with each weight straight from
 * the loaded bytes. Any other failure comes before the first part; the sink's is DX_ERROR_ARGUMENT.
 */
DX_API size_t dx_onnx_stream(dx_onnx_model *model, dx_onnx_sink *sink, void *state,
                             dx_error *error);

/** What dx_onnx_fold did. The nodes of subgraphs count, and those of functions do not. */
typedef struct dx_onnx_fold_report {
    size_t nodes_before, nodes_after;
    size_t reserved[6];
} dx_onnx_fold_report;

/**
 * Folds the model's size arithmetic, and finds its shapes, ready for dx_onnx_save. It relies on
 * what `scope` knows and on dx_onnx_assume, and the folded model refuses any input that breaks
 * those. The scope is left as it was: to compile or plan the model, infer it. `report` may be NULL.
 *
 * It fails as dx_onnx_infer does, and with DX_ERROR_ARGUMENT for a fact that the model's opset
 * cannot check. After a failure the model is fit only to be freed.
 */
DX_API dx_status dx_onnx_fold(dx_onnx_model *model, dx_scope *scope, dx_onnx_fold_report *report,
                              dx_error *error);

/**
 * Makes the model refuse any input that breaks what `scope` knows or dx_onnx_assume gave, as
 * dx_onnx_fold does, but folds nothing. Then it is dx_onnx_infer. It fails as dx_onnx_fold does.
 */
DX_API dx_status dx_onnx_add_checks(dx_onnx_model *model, dx_scope *scope, unsigned flags,
                                    dx_error *error);

/* The model's memory. A step is the index of a node, and the graph's outputs last one step more. */

/** An elementwise result may overwrite an operand that nothing reads later. */
#define DX_ONNX_IN_PLACE 1U

/** In place of a buffer: an input, a constant, a small result of size arithmetic, or their view. */
#define DX_ONNX_OUTSIDE SIZE_MAX

/** In place of a buffer: strings, a sequence, or a tensor with no known rank, type or bound. */
#define DX_ONNX_UNSIZED (SIZE_MAX - 1)

typedef struct dx_onnx_place {
    size_t buffer;
    size_t owner;  /* the first tensor in this memory: itself, unless it is a view or in place */
    size_t output; /* of dx_onnx_plan: the index of its offset among the scope's outputs */
} dx_onnx_place;

/** The model owns the arrays, until it is inferred again or freed. */
typedef struct dx_onnx_memory {
    const dx_onnx_place *places; /* by the index of the tensor */
    const dx_buffer *buffers;
    size_t buffer_count;
    size_t bounded_count; /* of the tensors that have room for the most that any data could need */
    const dx_expr *offsets; /* of dx_onnx_plan, as dx_plan_memory gives them; else NULL */
    dx_expr arena;
    dx_expr input_bytes;    /* of the graph's inputs, but those that are unsized */
    int64_t weight_bytes;   /* of the tensors that the file stores, in all graphs, but strings */
    int64_t computed_bytes; /* of the constants that nodes make of those, for other nodes to read */
    /* The nodes that run a subgraph or a function, whose own tensors have no buffers. */
    size_t nesting_count, first_nesting;
    int64_t reserved[4];
} dx_onnx_memory;

/**
 * Finds the buffers that the tensors of the main graph need, ready for dx_plan_memory. The scope of
 * dx_onnx_infer must still be there; it may have gained facts. On failure `memory` is zeroed, and
 * no error stays pending.
 */
DX_API dx_status dx_onnx_find_buffers(dx_onnx_model *model, unsigned flags, dx_onnx_memory *memory,
                                      dx_error *error);

/**
 * The same, and then plans them and adds outputs to that scope: `arena`, and the offset of each
 * tensor that does not lie outside, by its name. One that has no place gives a data-dependent size,
 * `unplaced`. Infer with DX_ONNX_NO_OUTPUTS, or those names are taken. `options` and `memory` may
 * be NULL. After a failure the scope may hold some outputs.
 */
DX_API dx_status dx_onnx_plan(dx_onnx_model *model, unsigned flags, const dx_plan_options *options,
                              dx_onnx_memory *memory, dx_error *error);

/**
 * A node as a guard's origin names it, on one line that is safe to show. It lasts as a warning
 * does. It is empty past the last node, or if there is no memory.
 */
DX_API dx_text dx_onnx_describe_node(dx_onnx_model *model, size_t index);

/* Rules for the host's own operators. */

/** One use of an operator. It lasts until its rule returns. */
typedef struct dx_onnx_node dx_onnx_node;

/**
 * States what a node requires, with dx_require and the shape functions, and sets its outputs.
 * An error that it leaves pending, or any status but DX_OK, says that the node cannot run.
 * It may be called several times for one node, as in a loop or in each case of a branch.
 */
typedef dx_status dx_onnx_rule(void *state, dx_onnx_node *node, dx_context *cx, dx_scope *scope);

/**
 * Gives an operator a rule, in place of any that it has. The names are copied, and the
 * empty domain is ONNX's own. DX_ERROR_MEMORY, or DX_ERROR_ARGUMENT for a NULL rule.
 */
DX_API dx_status dx_onnx_add_rule(dx_onnx_model *model, dx_text domain, dx_text op_type,
                                  dx_onnx_rule *rule, void *state);

/**
 * The same from text, which is copied: `example.Twice: [*lead, n] -> [*lead, 2*n]`.
 * DX_ERROR_SYNTAX if it names no operator. dx_onnx_infer reads the signature itself.
 */
DX_API dx_status dx_onnx_add_signature(dx_onnx_model *model, dx_text text, dx_error *error);

/** The origin for the node's guards, such as `Conv stem/conv1`. */
DX_API dx_text dx_onnx_origin(const dx_onnx_node *node);

DX_API size_t dx_onnx_input_count(const dx_onnx_node *node);
DX_API size_t dx_onnx_output_count(const dx_onnx_node *node);

/** An input that is left out, or past the last, is zeroed. */
DX_API dx_onnx_tensor dx_onnx_input(const dx_onnx_node *node, size_t index);

/** The elements of a small integer input, as a list. Invalid unless all are known. */
DX_API dx_expr dx_onnx_input_values(dx_onnx_node *node, size_t index);

/* Whether the node has an attribute of this name and type, and then its value. */

DX_API bool dx_onnx_get_integer(const dx_onnx_node *node, dx_text name, int64_t *value);
DX_API bool dx_onnx_get_integers(const dx_onnx_node *node, dx_text name, dx_dims *values);
DX_API bool dx_onnx_get_float(const dx_onnx_node *node, dx_text name, float *value);
DX_API bool dx_onnx_get_text(const dx_onnx_node *node, dx_text name, dx_text *value);

/**
 * Sets an output. A dx_hole in `shape` becomes a data-dependent size, and an invalid handle is an
 * unknown rank. An output that is never set takes the shape that the file declares, or is unknown.
 * A failure, as for a negative size, is also the rule's. An index past the last is ignored.
 */
DX_API dx_status dx_onnx_set_output(dx_onnx_node *node, size_t index, int32_t element_type,
                                    dx_expr shape);

#ifdef __cplusplus
}
#endif

#endif
