/* What inference knows of a tensor or a sequence. A value does not change once a rule has ended. */
#ifndef DXO_TENSOR_VALUE_H
#define DXO_TENSOR_VALUE_H

#include "onnx/values/scope_questions.h"

/* The least and the greatest element of an integer tensor that is not empty. Each is an element,
 * not only a bound, so an index that is out of range is sure to be used. */
typedef struct dxo_extremes {
    dx_expr least, greatest;
} dxo_extremes;

/* Integers that vary along just one axis, as those of a Range do. */
typedef struct dxo_profile {
    dx_expr element; /* a formula of dxo_position; not known if there is no profile */
    size_t axis;
} dxo_profile;

typedef enum dxo_kind {
    DXO_TENSOR, /* or anything of which nothing is known */
    DXO_SEQUENCE,
    DXO_CHOICE /* of two values that differ in rank. No rule sees one: it is applied to each. */
} dxo_kind;

struct dxo_value {
    dxo_kind kind;
    int32_t type; /* of the elements; 0 if it is not known */
    bool has_rank;
    dxo_list sizes;   /* of a sequence: those that all its items share */
    dx_expr shape;    /* the sizes as a list; without a rank, any list or not known */
    dx_expr presence; /* of an optional: the condition that it has an element */

    union {
        struct {                     /* DXO_TENSOR */
            const dx_expr *elements; /* row by row, or NULL: see dxo_elements */
            const dxo_stored_tensor *stored;
            dxo_extremes extremes;
            dxo_profile profile;
            const dxo_value *const *columns; /* that were joined along the last axis, or NULL */
        };
        struct { /* DXO_SEQUENCE */
            dx_expr length;
            const dxo_value *const *items; /* if each is known, or NULL */
            size_t item_count;
            const dx_expr *item_sizes; /* as formulas of dxo_position, or NULL */
            const dxo_value *whole;    /* that was split into it along `split_axis`, or NULL */
            size_t split_axis;
            const dxo_value *stem, *appended; /* the sequence and the item that made it, or NULL */
        };
        struct {               /* DXO_CHOICE */
            dx_expr condition; /* that it is the first case */
            const dxo_value *cases[2];
            int depth;
        };
    };
};

/* An index that is not a constant picks among at most this many elements or items. */
enum { DXO_MOST_CANDIDATES = 16 };

void dxo_check_rank(dxo_call *call, size_t rank);

/* Each size goes through dxo_size. */
dxo_value *dxo_tensor(dxo_call *call, int32_t type, dxo_list sizes);
dxo_value *dxo_unknown(dxo_call *call, int32_t type);
dxo_value *dxo_scalar(dxo_call *call, int32_t type, dx_expr element);
dxo_value *dxo_clone(dxo_call *call, const dxo_value *value);

/* From sizes that other tensors have, which it borrows. */
dxo_value *dxo_of_sizes(dxo_call *call, int32_t type, dxo_list sizes);

/* From a shape function's result, which may have no known rank, or be not known. */
dxo_value *dxo_of_shape(dxo_call *call, int32_t type, dx_expr shape);

/* The same shape, with nothing known of the elements. */
dxo_value *dxo_shaped_like(dxo_call *call, int32_t type, const dxo_value *value);

/* A sequence of just these items, which it borrows. */
dxo_value *dxo_sequence_of(dxo_call *call, int32_t type, const dxo_value *const *items,
                           size_t count);

/* A sequence of items whose sizes are those of `item`, where they may be not known, or be formulas
 * of dxo_position. */
dxo_value *dxo_sequence_like(dxo_call *call, const dxo_value *item, dx_expr length);

/* A sequence whose items are those of `a` where the condition holds, and else those of `b`. Each
 * is read at a formula of dxo_position, which the condition may use too. */
typedef struct dxo_item_source {
    const dxo_value *sequence;
    dx_expr position;
} dxo_item_source;

dxo_value *dxo_merge_sequences(dxo_call *call, dx_expr condition, dxo_item_source a,
                               dxo_item_source b, dx_expr length);

/* The sizes of a sequence's item, of which some may be not known. The position is in range and not
 * negative, or is not known. */
dxo_list dxo_item_sizes(dxo_call *call, const dxo_value *sequence, dx_expr position);
const dxo_value *dxo_item_at(dxo_call *call, const dxo_value *sequence, dx_expr position);

/* `a` if the condition holds, and else `b`. */
const dxo_value *dxo_either(dxo_call *call, dx_expr condition, const dxo_value *a,
                            const dxo_value *b);

#endif
