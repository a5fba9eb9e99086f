/* What rules ask and require of the scope, and the memory of its answers. */
#include "onnx/inference/extensions.h"

typedef struct memo_key {
    dx_expr a, b;
    uint64_t question;
} memo_key;

typedef struct memo {
    memo_key key;
    const dxo_extension *extension; /* whose facts the answer may rest on */
    dx_expr answer;
} memo;

dx_expr *dxo_recall(dxo_call *call, size_t question, dx_expr a, dx_expr b)
{
    dxo_inference *inference = call->inference;
    memo_key key = {a, b, question};
    memo *found = dxo_table_find(&inference->memo, (dx_text){(const char *)&key, sizeof key});

    if (!found) {
        found = dxo_allocate(call->arena, sizeof *found);
        *found = (memo){.key = key};
        *dxo_table_place(call->arena, &inference->memo,
                         (dx_text){(const char *)&found->key, sizeof key}) = found;
    }
    if (!dx_is_valid(found->answer) || (found->extension && found->extension->is_closed)) {
        found->answer = DXO_NOT_KNOWN;
        found->extension = inference->extension;
    }
    return &found->answer;
}

dx_expr *dxo_recall_for(dxo_call *call, dxo_question question, const void *object)
{
    return dxo_recall(call, question, (dx_expr){0, (uintptr_t)object}, DXO_NOT_KNOWN);
}

static dx_expr *recall(dxo_call *call, dxo_question question, dx_expr e)
{
    return dxo_recall(call, question, e, DXO_NOT_KNOWN);
}

dx_expr dxo_simplify(dxo_call *call, dx_expr e)
{
    if (dx_operand_count(call->cx, e) == 0)
        return e;

    dx_expr *simplified = recall(call, DXO_SIMPLIFIED, e);
    if (!dx_is_valid(*simplified)) {
        *simplified = dx_simplify(call->scope, e);
        dxo_check(call);
        *recall(call, DXO_SIMPLIFIED, *simplified) = *simplified;
    }
    return *simplified;
}

bool dxo_proves(dxo_call *call, dx_expr condition)
{
    bool is_proved = false;

    if (dx_operand_count(call->cx, condition) == 0)
        return dxo_is(call, condition, true);

    dx_expr *proved = recall(call, DXO_PROVED, condition);
    if (dx_is_valid(*proved))
        return true;

    /* A failure stands only until there is another guard. */
    dx_expr *failed = dxo_recall(call, DXO_NOT_PROVED, condition,
                                 dxo_number(call, (int64_t)dx_guard_count(call->scope)));
    if (dx_is_valid(*failed))
        return false;
    dx_prove_true(call->scope, condition, &is_proved);
    dxo_check(call);
    *(is_proved ? proved : failed) = condition;
    return is_proved;
}

void dxo_require(dxo_call *call, dx_expr condition, const char *cause)
{
    if (!dx_is_valid(condition) || dxo_is(call, condition, true))
        return;
    if (dxo_is(call, condition, false))
        dxo_refuse(call, "%s", cause);

    dx_expr *proved = recall(call, DXO_PROVED, condition);
    if (!dx_is_valid(*proved)) {
        dx_require(call->scope, condition, dxo_origin(call));

        dx_status status = dx_take_error(call->cx, &call->arena->trap->error);
        if (status == DX_ERROR_REQUIREMENT)
            dxo_refuse(call, "%s: %s", cause, dxo_cause(call));
        if (status != DX_OK)
            dxo_escape(call->arena->trap);
        *proved = condition;
    }
}

dxo_list dxo_symbols_in(dxo_call *call, dx_expr e)
{
    size_t count = dx_find(call->cx, e, DX_KIND_SYMBOL, NULL, 0);
    dx_expr *symbols = DXO_NEW(call->arena, dx_expr, count);

    dx_find(call->cx, e, DX_KIND_SYMBOL, symbols, count);
    dxo_check(call);
    return (dxo_list){symbols, count};
}

static bool depends_on_data(dxo_call *call, dx_expr e)
{
    dxo_list symbols =
        call->inference->data_size_count > 0 ? dxo_symbols_in(call, e) : (dxo_list){0};

    for (size_t i = 0; i < symbols.count; i++)
        if (dx_is_valid(*recall(call, DXO_IS_DATA, symbols.at[i])))
            return true;
    return false;
}

dx_expr dxo_plainer(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dx_is_same(a, b) || !dx_is_valid(b) || dx_kind_of(call->cx, a) == DX_KIND_CONSTANT)
        return a;
    if (!dx_is_valid(a) || dx_kind_of(call->cx, b) == DX_KIND_CONSTANT)
        return b;
    return depends_on_data(call, a) && !depends_on_data(call, b) ? b : a;
}

dx_expr dxo_same(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (dx_is_same(a, b))
        return a;
    if (dx_get_constant(call->cx, a, &x) && dx_get_constant(call->cx, b, &y))
        dxo_refuse(call, "the sizes %lld and %lld must be equal", (long long)x, (long long)y);
    dxo_require(call, dxo_eq(call, a, b), "two sizes must be equal");
    return dxo_plainer(call, a, b);
}

dx_expr dxo_divide_exactly(dxo_call *call, dx_expr a, dx_expr b)
{
    dxo_require(call, dxo_at_least(call, b, 1), "a size must be divided by at least 1");
    dxo_require(call, dxo_equals(call, dxo_mod(call, a, b), 0), "a size does not divide evenly");
    return dxo_floordiv(call, a, b);
}

dx_expr dxo_size(dxo_call *call, dx_expr e)
{
    int64_t constant;

    if (!dx_is_valid(e))
        return dxo_data_size(call, 0, DXO_NOT_KNOWN);
    if (dx_get_constant(call->cx, e, &constant)) {
        if (constant < 0)
            dxo_refuse(call, "a size would be %lld", (long long)constant);
        return e;
    }

    dx_expr *size = recall(call, DXO_SIZE, e);
    if (!dx_is_valid(*size)) {
        dx_expr simplified = dxo_simplify(call, e);

        dxo_require(call, dxo_at_least(call, simplified, 0), "a size would be negative");
        *size = *recall(call, DXO_SIZE, simplified) = simplified;
    }
    return *size;
}

static void accept_size(dxo_call *call, dx_expr size)
{
    if (dx_kind_of(call->cx, size) != DX_KIND_CONSTANT)
        *recall(call, DXO_SIZE, size) = *recall(call, DXO_SIMPLIFIED, size) = size;
}

dx_expr dxo_accept(dxo_call *call, dx_expr result)
{
    dxo_check(call);
    if (dx_type_of(call->cx, result) != DX_TYPE_LIST)
        accept_size(call, result);
    else if (dx_kind_of(call->cx, result) == DX_KIND_LIST)
        for (size_t i = 0, rank = dx_operand_count(call->cx, result); i < rank; i++)
            accept_size(call, dx_operand(call->cx, result, i));
    return result;
}
