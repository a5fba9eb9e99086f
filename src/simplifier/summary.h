/*
 * A tracer asks about each link of a long chain in turn. So that this is not quadratic, a question
 * reads only the top *segment* of a tall expression, and takes a summary of each node below.
 *
 * Where a segment ends depends only on the expression. A summary depends only on its node, and on
 * the coarse ranges and the replacements of its variables. So the scope's cache of summaries saves
 * time, and never changes an answer.
 */
#ifndef DX_SIMPLIFIER_SUMMARY_H
#define DX_SIMPLIFIER_SUMMARY_H

#include "form/form.h"

/* Ends the segment of a lowered node, by adding to `workspace->summaries`. Nodes that an earlier
 * segment of the workspace holds stay in it. */
void dx_summarize_below(dx_workspace *workspace, dx_id root);

/* The same, but each node below is only an unknown value, whatever the scope knows. */
void dx_ignore_below(dx_workspace *workspace, dx_id root);

/* Makes all of a node its segment. */
void dx_hold_whole(dx_workspace *workspace, dx_id root);

/* Closes a workspace whose result the scope keeps with its summaries. All of them are forgotten
 * when the coarse range or the replacement of a variable that it read changes. */
void dx_close_summary(dx_workspace *workspace);

#endif
