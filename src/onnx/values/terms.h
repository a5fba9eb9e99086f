/*
 * Arithmetic and lists for rules. The core folds constants. An operand that is not known gives a
 * result that is not, and so do constants that have no value, as on overflow.
 */
#ifndef DXO_TERMS_H
#define DXO_TERMS_H

#include "onnx/values/call.h"

#define DXO_NOT_KNOWN ((dx_expr){0, 0})

typedef dx_expr dxo_unary(dxo_call *call, dx_expr a);
typedef dx_expr dxo_binary(dxo_call *call, dx_expr a, dx_expr b);

dx_expr dxo_number(dxo_call *call, int64_t value);

/* Whether `e` is this constant. 0 and 1 stand for false and true too. */
bool dxo_is(dxo_call *call, dx_expr e, int64_t value);

dx_expr dxo_apply(dxo_call *call, dx_kind kind, dx_expr a, dx_expr b);

#define DXO_DEFINE_OPERATOR(name, kind)                              \
    static inline dx_expr name(dxo_call *call, dx_expr a, dx_expr b) \
    {                                                                \
        return dxo_apply(call, kind, a, b);                          \
    }

DXO_DEFINE_OPERATOR(dxo_add, DX_KIND_ADD)
DXO_DEFINE_OPERATOR(dxo_sub, DX_KIND_SUB)
DXO_DEFINE_OPERATOR(dxo_mul, DX_KIND_MUL)
DXO_DEFINE_OPERATOR(dxo_floordiv, DX_KIND_FLOORDIV)
DXO_DEFINE_OPERATOR(dxo_ceildiv, DX_KIND_CEILDIV)
DXO_DEFINE_OPERATOR(dxo_mod, DX_KIND_MOD)
DXO_DEFINE_OPERATOR(dxo_min, DX_KIND_MIN)
DXO_DEFINE_OPERATOR(dxo_max, DX_KIND_MAX)
DXO_DEFINE_OPERATOR(dxo_eq, DX_KIND_EQ)
DXO_DEFINE_OPERATOR(dxo_ne, DX_KIND_NE)
DXO_DEFINE_OPERATOR(dxo_lt, DX_KIND_LT)
DXO_DEFINE_OPERATOR(dxo_le, DX_KIND_LE)

/* These need only the operands that settle the result. */
dxo_binary dxo_and, dxo_or;
dx_expr dxo_select(dxo_call *call, dx_expr condition, dx_expr a, dx_expr b);

dxo_unary dxo_not;

/* a + number, and the conditions a >= number and a == number. */
dx_expr dxo_plus(dxo_call *call, dx_expr a, int64_t number);
dx_expr dxo_at_least(dxo_call *call, dx_expr a, int64_t number);
dx_expr dxo_equals(dxo_call *call, dx_expr a, int64_t number);

dx_expr dxo_product(dxo_call *call, dxo_list factors);

/* The distinct nodes of one kind in `e`. */
dxo_list dxo_find(dxo_call *call, dx_expr e, dx_kind kind);

/* `e` with a value for one variable, and whether it has that variable at all. */
dx_expr dxo_substitute(dxo_call *call, dx_expr e, dx_expr variable, dx_expr value);
bool dxo_uses(dxo_call *call, dx_expr e, dx_expr variable);

/* The variable of a formula for each place along an axis or in a sequence. No scope may see it. */
dx_expr dxo_position(dxo_call *call);

/* Lists. None changes its arguments. */

#define DXO_LIST(...) \
    ((dxo_list){(const dx_expr[]){__VA_ARGS__}, DX_COUNT(((const dx_expr[]){__VA_ARGS__}))})
#define DXO_SCALAR ((dxo_list){NULL, 0})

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

#endif
