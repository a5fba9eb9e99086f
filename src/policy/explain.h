/*
 * What a guard says when it fails: an opening, and the ending of the first of its reasons that
 * does not hold. A *reason* is a part of the guard that is told apart, such as one side of an
 * `and`. The words are the same whether the values are filled in now or left as fields for a run.
 */
#ifndef DX_POLICY_EXPLAIN_H
#define DX_POLICY_EXPLAIN_H

#include "base/template.h"
#include "scope/scope.h"

enum { DX_MOST_REASONS = 16, DX_MOST_SHOWN_SIZES = 6 };

typedef struct dx_reason {
    dx_id condition;
    dx_id values[2]; /* the numbers that the error gets, or 0 */
} dx_reason;

typedef struct dx_explainer dx_explainer;

struct dx_explainer {
    dx_scope *scope;
    const dx_guard *guard;
    const dx_map *input_names;
    dx_writer writer;
    dx_text_writer *write_words;
    /* Writes a number, or an input or tensor of unknown rank. */
    void (*write_value)(dx_explainer *explainer, dx_id written);
};

/* Returns how many there are, which is at least one. */
uint32_t dx_find_reasons(const dx_context *cx, const dx_guard *guard, dx_reason *reasons);

void dx_write_origin(dx_explainer *explainer);

/* What follows the origin. */
void dx_write_opening(dx_explainer *explainer);
void dx_write_ending(dx_explainer *explainer, const dx_reason *reason);

/* Writes a node, with inputs by their names. */
void dx_write_as_named(dx_explainer *explainer, dx_id node);

/* The function of an `else` line that gives a message and this code, or NULL if there is none. */
const char *dx_error_function(dx_status code);

#endif
