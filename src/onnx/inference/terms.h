/*
 * Arithmetic for rules. Constants fold, an operand that is not known gives a result that is not,
 * and a question that was put to the scope is not put again, since a model repeats its layers.
 */
#ifndef DXO_TERMS_H
#define DXO_TERMS_H

#include "onnx/inference/inference.h"

#define DXO_NOT_KNOWN ((dx_expr){0, 0})

dx_expr dxo_number(dxo_call *call, int64_t value);

/* Whether `e` is this constant. 0 and 1 stand for false and true too. */
bool dxo_is(dxo_call *call, dx_expr e, int64_t value);

typedef dx_expr dxo_unary(dxo_call *call, dx_expr a);
typedef dx_expr dxo_binary(dxo_call *call, dx_expr a, dx_expr b);

dxo_binary dxo_add, dxo_sub, dxo_mul, dxo_min, dxo_max;
dxo_binary dxo_floordiv, dxo_ceildiv, dxo_mod, dxo_power;
dxo_binary dxo_bit_and, dxo_bit_or, dxo_bit_xor;
dxo_binary dxo_truncdiv; /* rounds toward zero, as C does */
dxo_binary dxo_eq, dxo_ne, dxo_lt, dxo_le, dxo_gt, dxo_ge, dxo_and, dxo_or;
dxo_unary dxo_not;
dx_expr dxo_select(dxo_call *call, dx_expr condition, dx_expr a, dx_expr b);

/* a + number, and the condition a >= number. */
dx_expr dxo_plus(dxo_call *call, dx_expr a, int64_t number);
dx_expr dxo_at_least(dxo_call *call, dx_expr a, int64_t number);

/* The condition that a == number. */
dx_expr dxo_equals(dxo_call *call, dx_expr a, int64_t number);

/* An index that may count from the end, as one that counts from the start. */
dx_expr dxo_from_start(dxo_call *call, dx_expr index, dx_expr length);

dx_expr dxo_product(dxo_call *call, dxo_list factors);

/* The condition that a tensor of these sizes has no elements. */
dx_expr dxo_is_empty(dxo_call *call, dxo_list sizes);

/* Questions, in scope_questions.c. */

dxo_unary dxo_simplify;
bool dxo_proves(dxo_call *call, dx_expr condition);

/* `cause` is for the error if the condition never holds. One that is not known is skipped. */
void dxo_require(dxo_call *call, dx_expr condition, const char *cause);

/* Requires two sizes to be equal, and returns dxo_plainer of them. */
dxo_binary dxo_same;

/* Of two sizes that are equal, the one that a run is surer to know. */
dxo_binary dxo_plainer;

/* Requires that b divides a, and returns the quotient. */
dxo_binary dxo_divide_exactly;

/* `e` simplified and required not to be negative; a new data-dependent size if it is not known. */
dxo_unary dxo_size;

/* Checks the result of a shape function, and remembers that its sizes need no dxo_size. */
dxo_unary dxo_accept;

/* The distinct symbols in `e`. */
dxo_list dxo_symbols_in(dxo_call *call, dx_expr e);

typedef enum dxo_question {
    DXO_SIMPLIFIED,
    DXO_PROVED,
    DXO_NOT_PROVED,
    DXO_SIZE,
    DXO_IS_DATA,
    DXO_DECLARED_SIZE,
    DXO_STORED_EXTREMES,
    DXO_DATA_CONDITION,
    DXO_BROADCAST,
    DXO_MATMUL,
    DXO_RESHAPE,
    DXO_RESHAPE_ALLOWING_ZERO,
    DXO_SLICE,
    DXO_WINDOW,
    DXO_CONCAT /* plus the axis */
} dxo_question;

/* Where the answer to a question is kept, until its extension closes. It starts as not known. */
dx_expr *dxo_recall(dxo_call *call, size_t question, dx_expr a, dx_expr b);

/* The same for a question about an object. */
dx_expr *dxo_recall_for(dxo_call *call, dxo_question question, const void *object);

#endif
