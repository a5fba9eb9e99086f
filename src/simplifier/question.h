/* Opening a workspace for a question: on the facts near it, and on summaries of what is far. */
#ifndef DX_SIMPLIFIER_QUESTION_H
#define DX_SIMPLIFIER_QUESTION_H

#include "form/form.h"

/* How a question will use the scope. */
typedef struct dx_question_options {
    uint32_t most_facts; /* the nearest */
    bool is_whole; /* it reads all of a tall node, and not just its top segment: see summary.h */
    bool reads_guards;   /* the nodes may be facts, and must not come to `true` for being so */
    bool is_simplifying; /* so among many facts, it reads only in proportion to its own size */
} dx_question_options;

/* Opens a workspace for questions about these lowered nodes, and assumes the facts near their
 * variables. Always close it. */
void dx_open_question(dx_workspace *workspace, dx_scope *scope, const dx_id *nodes, size_t count,
                      dx_question_options options);

/* The same with every fact that it may use and no summary, for the tightest answer. */
static inline void dx_workspace_open(dx_workspace *workspace, dx_scope *scope, const dx_id *nodes,
                                     size_t count)
{
    dx_open_question(workspace, scope, nodes, count,
                     (dx_question_options){.most_facts = DX_MOST_FACTS, .is_whole = true});
}

/* Adds a fact to the scope, from a workspace that is open for it. Questions will find it by its
 * variables, and by what it or `written` compares, however many facts come after it. */
void dx_store_fact(dx_workspace *workspace, dx_id fact, dx_id written);

/* Whether guards have cost so much that the scope spares its proofs: see policy/effort.h. */
static inline bool dx_is_throttled(const dx_scope *scope)
{
    return scope->excess_steps > DX_MOST_EXCESS_STEPS;
}

#endif
