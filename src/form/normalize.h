/* Reading lowered nodes into normal forms. */
#ifndef DX_FORM_NORMALIZE_H
#define DX_FORM_NORMALIZE_H

#include "form/operations.h"

/* How a node is certain to fail. Such a node stays as written, so that it still does. */
typedef enum dx_failure {
    DX_FAILURE_NONE,
    DX_FAILURE_PRODUCT_OVERFLOW, /* which a factor of 0 still makes 0 */
    DX_FAILURE_ERROR
} dx_failure;

/* A node's normal form. A node in a branch is read again under that branch's condition. */
typedef struct dx_node_form {
    const dx_polynomial *polynomial; /* one of these two */
    const dx_condition *condition;
    dx_id node;
    uint32_t size;        /* the operations in its tree, or UINT32_MAX */
    uint32_t operands[3]; /* indices of earlier forms */
    uint8_t kind;         /* dx_kind, of the node */
    uint8_t count;
    uint8_t failure;      /* dx_failure */
    bool is_total;        /* it has a value, overflow apart, wherever the assumptions hold */
    bool is_alias;        /* it has the value of its one operand, which is not the node's */
    uint8_t branch_depth; /* the conditions of branches, under which alone the form holds */
} dx_node_form;

/* An entry of the explicit stack: a node whose operands are being read. */
typedef struct dx_read_frame {
    dx_id node;
    bool is_substituted; /* its one operand is what the scope has for it */
    uint32_t count, wanted;
    uint32_t operands[3]; /* the first `count` are indices of forms, and the rest still nodes */
} dx_read_frame;

/* What is read in place of a node: a variable's replacement, or a summary. Or 0. */
static inline dx_id dx_substitute_of(const dx_workspace *workspace, dx_id node)
{
    if (!dx_is_integer_variable(workspace->cx, node))
        return dx_map_get(&workspace->summaries, node);
    const dx_record *record = dx_find_record(workspace->scope, node);
    return record && workspace->assumed != DX_ASSUME_NOTHING ? record->replacement : 0;
}

/* The index of a lowered node's form, or DX_NO_INDEX on an error. */
uint32_t dx_read_node(dx_workspace *workspace, dx_id root);

/* Sets a node's form and flags from those of its operands. */
void dx_interpret(dx_workspace *workspace, dx_node_form *form);

/* The same for a node that is read without any: a literal, a variable or a summary. */
void dx_interpret_leaf(dx_workspace *workspace, dx_node_form *form);

/* The atom that stands for the node itself, if it has no other form; otherwise NULL. */
dx_atom *dx_own_opaque_atom(const dx_node_form *form);

#endif
