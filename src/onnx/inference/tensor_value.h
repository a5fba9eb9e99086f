/* What inference knows of a tensor or a sequence. A value does not change once a rule has ended. */
#ifndef DXO_TENSOR_VALUE_H
#define DXO_TENSOR_VALUE_H

#include "onnx/inference/terms.h"

/* The least and the greatest element of an integer tensor that is not empty. Each is an element,
 * not only a bound, so an index that is out of range is sure to be used. */
typedef struct dxo_extremes {
    dx_expr least, greatest;
} dxo_extremes;

/* The items of a sequence are `chunk` long on `axis`, but for the last, and `total` in all. */
typedef struct dxo_chunks {
    size_t axis;
    dx_expr chunk, total;
} dxo_chunks;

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
    dx_expr shape;    /* the sizes as a list; without a rank, an input, a choice or not known */
    dx_expr presence; /* of an optional: the condition that it has an element */

    /* A tensor. */
    const dx_expr *elements; /* row by row, or NULL: see dxo_elements */
    const dxo_stored_tensor *stored;
    dxo_extremes extremes;

    /* A sequence's items, if each is known; the two cases of a choice; or the tensors that were
     * joined along the last axis into this one, each as one column. */
    const dxo_value *const *parts;
    size_t part_count;

    dx_expr length; /* of a sequence */
    const dxo_chunks *chunks;

    dx_expr condition; /* of a choice: that it is the first case */
    int choice_depth;
};

#define DXO_LIST(...) \
    ((dxo_list){(const dx_expr[]){__VA_ARGS__}, DX_COUNT(((const dx_expr[]){__VA_ARGS__}))})
#define DXO_SCALAR ((dxo_list){NULL, 0})

/* An index that is not a constant picks among at most this many elements or items. */
enum { DXO_MOST_CANDIDATES = 16 };

/* Lists. None changes its arguments. */

dx_expr *dxo_copy(dxo_call *call, dxo_list list);
dxo_list dxo_filled(dxo_call *call, size_t count, dx_expr element);
dxo_list dxo_numbers(dxo_call *call, dx_dims numbers);
dxo_list dxo_join(dxo_call *call, dxo_list a, dxo_list b);
dxo_list dxo_replace(dxo_call *call, dxo_list list, size_t index, dx_expr element);
dxo_list dxo_insert(dxo_call *call, dxo_list list, size_t index, dx_expr element);
dxo_list dxo_remove(dxo_call *call, dxo_list list, size_t index);

/* list[:end] and list[start:]. */
dxo_list dxo_before(dxo_list list, size_t end);
dxo_list dxo_from(dxo_list list, size_t start);

/* To and from the core's lists. */
dx_expr dxo_pack(dxo_call *call, dxo_list list);
dxo_list dxo_unpack(dxo_call *call, dx_expr list);

/* Values. */

void dxo_check_rank(dxo_call *call, size_t rank);

/* Each size goes through dxo_size. */
dxo_value *dxo_tensor(dxo_call *call, int32_t type, dxo_list sizes);
dxo_value *dxo_unknown(dxo_call *call, int32_t type);
dxo_value *dxo_scalar(dxo_call *call, int32_t type, dx_expr element);
dxo_value *dxo_clone(dxo_call *call, const dxo_value *value);

/* The same shape, with nothing known of the elements. */
dxo_value *dxo_shaped_like(dxo_call *call, int32_t type, const dxo_value *value);

/* A sequence of just these items, which it borrows. */
dxo_value *dxo_sequence_of(dxo_call *call, int32_t type, const dxo_value *const *items,
                           size_t count);

/* A sequence of items whose sizes are those of `item` where `item` knows them. */
dxo_value *dxo_sequence_like(dxo_call *call, const dxo_value *item, dx_expr length);

/* Keeps of a sequence's shared sizes those that `other`, an item or a sequence, has too. */
void dxo_share_sizes(dxo_call *call, dxo_value *sequence, const dxo_value *other);

/* An item of a sequence. The position is in range and not negative, or is not known. */
const dxo_value *dxo_item_at(dxo_call *call, const dxo_value *sequence, dx_expr position);

/* `a` if the condition holds, and else `b`. */
const dxo_value *dxo_either(dxo_call *call, dx_expr condition, const dxo_value *a,
                            const dxo_value *b);

/* What the file says, in declared_types.c and stored_tensors.c. */

/* `type` may be NULL. */
dxo_value *dxo_declared_value(dxo_call *call, const dxo_type *type);

dxo_value *dxo_stored_value(dxo_call *call, const dxo_stored_tensor *tensor);

/* The elements of a stored tensor that has `count`; NULL if the file does not hold them. */
const dx_expr *dxo_stored_elements(dxo_call *call, const dxo_stored_tensor *tensor, size_t count);
dxo_extremes dxo_stored_extremes(dxo_call *call, const dxo_stored_tensor *tensor);

static inline bool dxo_is_real_type(int32_t type)
{
    return type == DXO_FLOAT || type == DXO_DOUBLE;
}

/* A stored element of 16 bits is held as the FLOAT that equals it. It may be moved, compared and
 * widened, but not computed with, since the core does not round to 16 bits. */
static inline bool dxo_is_half_type(int32_t type)
{
    return type == DXO_FLOAT16 || type == DXO_BFLOAT16;
}

#endif
