/* Declaring a size that depends on data. */
#include <dimexpr/trace.h>

#include "policy/signature.h"
#include "prover/prove.h"

static void declare_bounded_size(dx_scope *scope, dx_id symbol, dx_id low, dx_id high)
{
    dx_context *cx = scope->cx;
    bool has_high = high != dx_make_constant(cx, INT64_MAX);
    dx_record *record = dx_change_record(scope, symbol);

    if (!record)
        return;
    record->is_data_size = true;
    record->data_bound = has_high ? high : 0;
    if (low != dx_make_constant(cx, 0) && low != dx_make_constant(cx, INT64_MIN))
        dx_assume(scope, dx_wrap(cx, dx_make_binary(cx, DX_KIND_GE, symbol, low)));
    if (has_high)
        dx_assume(scope, dx_wrap(cx, dx_make_binary(cx, DX_KIND_LE, symbol, high)));
}

dx_expr dx_add_data_size(dx_scope *scope, dx_text name, dx_expr low, dx_expr high)
{
    dx_id least = dx_scope_argument(scope, low, DX_TYPE_INTEGER, __func__);
    dx_id most = dx_scope_argument(scope, high, DX_TYPE_INTEGER, __func__), symbol = 0;

    if (!most)
        return (dx_expr){0};
    dx_mark mark = dx_scope_begin(scope);
    /* The bounds come first, so that a size cannot be bounded by itself. */
    if (dx_admit(scope, least) && dx_admit(scope, most)) {
        dx_id is_size =
            dx_make_binary(scope->cx, DX_KIND_GE, least, dx_make_constant(scope->cx, 0));
        symbol = dx_unwrap(scope->cx, dx_add_parameter(scope, name, !dx_is_proved(scope, is_size)));
    }
    if (symbol)
        declare_bounded_size(scope, symbol, least, most);
    return dx_scope_end_with(scope, mark, symbol);
}
