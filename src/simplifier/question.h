/* Opening a workspace for a question: on the facts near it, and on summaries of what is far. */
#ifndef DX_SIMPLIFIER_QUESTION_H
#define DX_SIMPLIFIER_QUESTION_H

#include "form/form.h"

/* How a question will use the scope. */
typedef struct dx_reach {
    uint32_t most_facts; /* the nearest */
    bool is_whole;       /* it reads all of a tall node, and not just its window: see summary.h */
    bool reads_guards;   /* the nodes may be facts, and must not come to `true` for being so */
} dx_reach;

/* Opens a workspace for questions about these lowered nodes, and assumes the facts near their
 * variables. Always close it. */
void dx_open_question(dx_workspace *workspace, dx_scope *scope, const dx_id *nodes, size_t count,
                      dx_reach reach);

/* Lets a question that makes this comparison, in most spellings, find the scope's latest fact
 * however many come after it. Any other condition is ignored. */
void dx_index_fact(dx_scope *scope, dx_id comparison);

#endif
