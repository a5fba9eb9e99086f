/*
 * What a rule is written with. It gets the attributes, states the requirements and gives the
 * shapes. A helper that cannot answer does not return: see trap.h.
 */
#ifndef DXO_RULE_TOOLS_H
#define DXO_RULE_TOOLS_H

#include "onnx/values/elements.h"

typedef void dxo_rule(dxo_call *call);

/* In a row's `types`: that of an input, or of input 0 by default and if that is left out; and, as
 * the first, none at all. */
#define DXO_LIKE(input) (-(input))
#define DXO_BY_RULE INT16_MIN

/* An operator. A regular one has only a signature, as in docs/onnx.md. A rule runs after that. */
typedef struct dxo_row {
    const char *name, *signature;
    dxo_rule *rule;
    int16_t types[DXO_TYPED_OUTPUTS]; /* of the outputs' elements */
    const char *type_attribute;       /* which sets the first, if the node has it */
    dx_kind kind;                     /* what it computes, where its elements are followed */
} dxo_row;

/* A table of operators, in the order of strcmp. A domain may have several. */
typedef struct dxo_domain {
    const char *name;
    int64_t first_opset, last_opset;
    const dxo_row *rows;
    size_t row_count;
} dxo_domain;

/* Attributes, in attributes.c. */

typedef struct dxo_found_attribute {
    const dxo_attribute *attribute; /* NULL if the node has none of that name */
    const dxo_call *function;       /* in which it was written */
} dxo_found_attribute;

/* Follows a reference to an attribute of the function that the node is in. */
dxo_found_attribute dxo_find_attribute(const dxo_call *call, dx_text name);

static inline const dxo_attribute *dxo_optional_attribute(const dxo_call *call, const char *name)
{
    return dxo_find_attribute(call, dx_string(name)).attribute;
}

const dxo_attribute *dxo_needed_attribute(dxo_call *call, const char *name);

static inline int64_t dxo_int(const dxo_call *call, const char *name, int64_t otherwise)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    return attribute ? attribute->integer : otherwise;
}

/* An integer attribute that the node must have, as an expression. */
dx_expr dxo_needed_int(dxo_call *call, const char *name);

/* `count` integers, which are each `otherwise` if the node has no such attribute. */
dxo_list dxo_ints(dxo_call *call, const char *name, size_t count, int64_t otherwise);

static inline bool dxo_text_is(const dxo_call *call, const char *name, const char *text)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    return attribute && dx_is_same_text(attribute->text, dx_string(text));
}

/* Inputs and outputs, in node_ports.c. */

/* The index of an input that no node has. */
#define DXO_NO_INPUT SIZE_MAX

/* The first two may be sequences. The last is a tensor. */
const dxo_value *dxo_optional_input(const dxo_call *call, size_t index);
const dxo_value *dxo_any_input(dxo_call *call, size_t index);
const dxo_value *dxo_input(dxo_call *call, size_t index);

/* A tensor's sizes. The rule gives up if its rank is not known. */
dxo_list dxo_sizes(dxo_call *call, size_t index);
dxo_list dxo_sizes_of_least_rank(dxo_call *call, size_t index, size_t least);

/* Where the operator settles the rank, it need not be known. */
dxo_list dxo_sizes_of_rank(dxo_call *call, size_t index, size_t rank);

/* Requires an input, if it is there, to have these sizes; one that is not known is free. */
void dxo_expect(dxo_call *call, size_t index, dxo_list sizes);

/* Requires an input, if it is there, to broadcast to these sizes. */
void dxo_expect_to_broadcast(dxo_call *call, size_t index, dxo_list sizes);

/* Requires each element of an input, if it is there, to be from 0 to end - 1. */
void dxo_expect_indices(dxo_call *call, size_t index, dx_expr end);

/* dxo_require_elements for an input, or for a part of it. */
void dxo_require_indices(dxo_call *call, size_t index, const dxo_value *part, dxo_index_range range,
                         dxo_list used);

/* The elements of an input whose value matters to a shape; some may be not known. The rule gives
 * up if it is not known how many there are. dxo_integers simplifies them. */
dxo_list dxo_values(dxo_call *call, size_t index);
dxo_list dxo_integers(dxo_call *call, size_t index);

/* Just `count` of them, which need not have been known. */
dxo_list dxo_counted_integers(dxo_call *call, size_t index, size_t count);
dx_expr dxo_integer(dxo_call *call, size_t index);

/* What was an attribute until some opset, and is an input since. `at` is NULL if there is neither.
 */
dxo_list dxo_integers_or_attribute(dxo_call *call, size_t index, const char *name);

/* The condition in a tensor of one element; not known for any other. */
dx_expr dxo_condition_in(dxo_call *call, const dxo_value *value);

/* The same of an input that picks a branch. One that is not known becomes data-dependent. */
dx_expr dxo_condition_input(dxo_call *call, size_t index);

/* An axis, which may count from the end, as an index. */
size_t dxo_axis(dxo_call *call, int64_t axis, size_t rank);

/* Axes as constants. Where one is an expression, the rule is applied in each case. It gives up if
 * the rank is 0, which stands for one that is not known. */
dx_dims dxo_constant_axes(dxo_call *call, dxo_list axes, size_t rank);

/* The same for a tensor's axes, each just once if its rank is known. */
dx_dims dxo_axis_set(dxo_call *call, dxo_list axes, const dxo_value *value);

/* Distinct axes as indices; or the first `count`, if `at` is NULL. */
const size_t *dxo_axes(dxo_call *call, dxo_list axes, size_t count, size_t rank);

int32_t dxo_output_type(const dxo_call *call, size_t index);
void dxo_set_output(dxo_call *call, size_t index, const dxo_value *value);

/* Each sets an output, and returns it for the rule to add what it knows of the elements. */
dxo_value *dxo_give(dxo_call *call, size_t index, dxo_list sizes);
dxo_value *dxo_give_like(dxo_call *call, size_t index, const dxo_value *value);
dxo_value *dxo_give_shape(dxo_call *call, size_t index, dx_expr shape); /* see dxo_of_shape */

/* The rest of the engine. */

/* Whether the condition holds. If that is not proved either way, the rule is left, and is applied
 * again in each case. So a rule can branch on a size as if it were a number. */
bool dxo_decide(dxo_call *call, dx_expr condition);

/* Whether a corner never occurs, because this node or one soon after it could not run there. The
 * opposite is then required at once, so that no size need carry a choice for it. */
bool dxo_rule_out(dxo_call *call, dx_expr corner);

/* Tells the host, once, that a runtime may refuse what meets the guards. It borrows the texts. */
void dxo_note_unchecked(dxo_call *call, dx_text subject, const char *reason);

/* For editing: the node may refuse what meets the guards, although its sizes are known. */
void dxo_waive_requirement(dxo_call *call);

/* The rule gives ONNX Runtime's sizes, where the specification has others. */
void dxo_dispute(dxo_call *call);

/* The same where ONNX Runtime would not load the node if it knew the ranks of its inputs. */
void dxo_dispute_ranks(dxo_call *call);

/* For a rule that is about to require, as the specification does, what ONNX Runtime does not. Says
 * whether it must go without, since the shapes are for a model that ONNX Runtime will run. */
bool dxo_is_lax(dxo_call *call);

/* Whether a count must do without any input's elements, which this pass only tries out. */
bool dxo_is_surveying(const dxo_call *call);

/* A value of a type that the file declares. Its sizes are not known unless they are trusted. */
dxo_value *dxo_declared_value(dxo_call *call, const dxo_type *type, bool is_trusted);

/* A graph attribute, which must have these inputs and at least these outputs. */
dxo_found_attribute dxo_subgraph(dxo_call *call, const char *name, size_t inputs, size_t outputs);

/* Infers it, and returns its outputs. */
const dxo_value **dxo_run_subgraph(dxo_call *call, dxo_found_attribute subgraph,
                                   const dxo_value *const *inputs, size_t count);

#endif
