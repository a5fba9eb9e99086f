#include "onnx/values/scope_questions.h"

#include "base/arithmetic.h"
#include "onnx/values/tensor_value.h"

enum { DEEPEST_SIZE = 3 };

typedef struct dxo_memo {
    dxo_question question;
    dx_expr a, b, answer;
    const dxo_extension *extension; /* whose facts the answer may rest on */
    struct dxo_memo *next;          /* with the same hash */
} dxo_memo;

static dxo_memo *memo_for(dxo_call *call, dxo_question question, dx_expr a, dx_expr b)
{
    dxo_reasoning *reasoning = call->reasoning;
    uint32_t hash = (uint32_t)dx_mix(dx_mix(0, a.node), b.node) | 1;
    uint32_t *place = dx_map_place(&call->arena->base, &reasoning->memo_by_hash, hash);

    if (!place)
        dxo_fail_for_memory(call->arena);

    dxo_memo *first = *place ? reasoning->memos.items[dx_index_at(place)] : NULL;
    for (dxo_memo *memo = first; memo; memo = memo->next)
        if (memo->question == question && dx_is_same(memo->a, a) && dx_is_same(memo->b, b))
            return memo;

    dxo_memo *memo = dxo_allocate(call->arena, sizeof *memo);
    *memo = (dxo_memo){.question = question, .a = a, .b = b, .next = first};
    DXO_PUSH(call->arena, &reasoning->memos, memo);
    dx_put_index(place, reasoning->memos.count - 1);
    return memo;
}

dx_expr *dxo_recall(dxo_call *call, dxo_question question, dx_expr a, dx_expr b)
{
    dxo_memo *memo = memo_for(call, question, a, b);

    if (!dx_is_valid(memo->answer) || memo->extension->is_closed) {
        memo->answer = DXO_NOT_KNOWN;
        memo->extension = call->reasoning->extension;
    }
    return &memo->answer;
}

dx_expr *dxo_recall_for(dxo_call *call, dxo_question question, const void *object)
{
    return dxo_recall(call, question, (dx_expr){0, (uintptr_t)object}, DXO_NOT_KNOWN);
}

#define RECALL(call, function, e) dxo_recall(call, (dxo_question)(function), e, DXO_NOT_KNOWN)

dx_expr dxo_simplify(dxo_call *call, dx_expr e)
{
    if (dx_operand_count(call->cx, e) == 0)
        return e;

    dx_expr *simplified = RECALL(call, dxo_simplify, e);
    if (!dx_is_valid(*simplified)) {
        *simplified = dx_simplify(call->scope, e);
        dxo_check(call);
        *RECALL(call, dxo_simplify, *simplified) = *simplified;
    }
    return *simplified;
}

/* Sums, products and choices of sizes are not negative. Asking the scope would read its facts. */
static bool is_made_of_sizes(dxo_call *call, dx_expr e, int depth)
{
    dx_kind kind = dx_kind_of(call->cx, e);
    size_t first = kind == DX_KIND_SELECT;
    int64_t constant;

    if (dx_get_constant(call->cx, e, &constant))
        return constant >= 0;
    if (dx_is_valid(*RECALL(call, dxo_size, e)))
        return true;
    return depth > 0 && (kind == DX_KIND_ADD || kind == DX_KIND_MUL || kind == DX_KIND_SELECT) &&
           is_made_of_sizes(call, dx_operand(call->cx, e, first), depth - 1) &&
           is_made_of_sizes(call, dx_operand(call->cx, e, first + 1), depth - 1);
}

bool dxo_is_plainly_size(dxo_call *call, dx_expr e)
{
    return is_made_of_sizes(call, e, DEEPEST_SIZE);
}

bool dxo_proves(dxo_call *call, dx_expr condition)
{
    bool is_proved = false;

    if (dx_operand_count(call->cx, condition) == 0)
        return dxo_is(call, condition, true);

    dx_expr *proved = RECALL(call, dxo_proves, condition);
    if (dx_is_valid(*proved))
        return true;
    if (dx_kind_of(call->cx, condition) == DX_KIND_GE &&
        dxo_is(call, dx_operand(call->cx, condition, 1), 0) &&
        dxo_is_plainly_size(call, dx_operand(call->cx, condition, 0))) {
        *proved = condition;
        return true;
    }

    /* A failure stands only until there is another guard. */
    dx_expr *failed = dxo_recall(call, (dxo_question)dxo_proves, condition,
                                 dxo_number(call, (int64_t)dx_guard_count(call->scope)));
    if (dx_is_valid(*failed))
        return false;
    dx_prove_true(call->scope, condition, &is_proved);
    dxo_check(call);
    *(is_proved ? proved : failed) = condition;
    return is_proved;
}

void dxo_note_proved(dxo_call *call, dx_expr condition)
{
    *RECALL(call, dxo_proves, condition) = condition;
}

bool dxo_try_to_require(dxo_call *call, dx_expr condition)
{
    int64_t constant;

    if (dx_get_constant(call->cx, condition, &constant))
        return constant != 0;

    dx_expr *proved = RECALL(call, dxo_proves, condition);
    if (!dx_is_valid(*proved)) {
        dx_require(call->scope, condition, dxo_origin(call));
        if (!dxo_catch(call, DX_ERROR_REQUIREMENT))
            *proved = condition;
    }
    return dx_is_valid(*proved);
}

void dxo_require(dxo_call *call, dx_expr condition, const char *cause)
{
    call->is_unchecked |= !dx_is_valid(condition);
    if (!dx_is_valid(condition) || dxo_try_to_require(call, condition))
        return;
    if (dxo_is(call, condition, false))
        dxo_refuse(call, "%s", cause);
    dxo_refuse(call, "%s: %s", cause, dxo_cause(call));
}

bool dxo_keeps_within(dxo_call *call, dx_expr limit)
{
    /* Ranges settle it if anything does, and a search that fails is slow. */
    return call->reasoning->is_for_editing ? dxo_is(call, dxo_simplify(call, limit), true)
                                           : dxo_try_to_require(call, limit);
}

bool dxo_depends_on_data(dxo_call *call, dx_expr e)
{
    dxo_list symbols =
        call->reasoning->data_size_count > 0 ? dxo_find(call, e, DX_KIND_SYMBOL) : DXO_SCALAR;

    for (size_t i = 0; i < symbols.count; i++)
        if (dx_is_valid(*RECALL(call, dxo_data_size, symbols.at[i])))
            return true;
    return false;
}

dx_expr dxo_plainer(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dx_is_same(a, b) || !dx_is_valid(b) || dx_kind_of(call->cx, a) == DX_KIND_CONSTANT)
        return a;
    if (!dx_is_valid(a) || dx_kind_of(call->cx, b) == DX_KIND_CONSTANT)
        return b;
    return dxo_depends_on_data(call, a) && !dxo_depends_on_data(call, b) ? b : a;
}

dx_expr dxo_same(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (dx_is_same(a, b) && dx_is_valid(a))
        return a;
    if (dx_get_constant(call->cx, a, &x) && dx_get_constant(call->cx, b, &y))
        dxo_refuse(call, "the sizes %lld and %lld must be equal", (long long)x, (long long)y);
    dxo_require(call, dxo_eq(call, a, b), "two sizes must be equal");
    return dxo_plainer(call, a, b);
}

dx_expr dxo_divide_exactly(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dxo_is(call, b, 1))
        return a;
    dxo_require(call, dxo_at_least(call, b, 1), "a size must be divided by at least 1");
    dxo_require(call, dxo_equals(call, dxo_mod(call, a, b), 0), "a size does not divide evenly");
    return dxo_floordiv(call, a, b);
}

dx_expr dxo_truncdiv(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dxo_proves(call, dxo_at_least(call, a, 0)) && dxo_proves(call, dxo_at_least(call, b, 0)))
        return dxo_floordiv(call, a, b);
    if (dxo_is(call, b, 0))
        return DXO_NOT_KNOWN;
    return dxo_simplify(call, dx_trunc(call->cx, dx_div(call->cx, a, b)));
}

dx_expr dxo_from_start(dxo_call *call, dx_expr index, dx_expr length)
{
    int64_t constant;

    if (dx_get_constant(call->cx, index, &constant) && constant >= 0)
        return index;
    return dxo_simplify(
        call, dxo_select(call, dxo_at_least(call, index, 0), index, dxo_add(call, index, length)));
}

dx_expr dxo_is_empty(dxo_call *call, dxo_list sizes)
{
    dx_expr is_empty = dx_boolean(call->cx, false);

    for (size_t i = 0; i < sizes.count; i++)
        if (dx_kind_of(call->cx, sizes.at[i]) != DX_KIND_CONSTANT || dxo_is(call, sizes.at[i], 0))
            is_empty = dxo_or(call, is_empty, dxo_equals(call, sizes.at[i], 0));
    return is_empty;
}

static void accept_size(dxo_call *call, dx_expr size)
{
    dx_expr *known =
        dx_kind_of(call->cx, size) != DX_KIND_CONSTANT ? RECALL(call, dxo_size, size) : NULL;

    if (known && !dx_is_same(*known, size))
        *known = *RECALL(call, dxo_simplify, size) = size;
}

dx_expr dxo_accept(dxo_call *call, dx_expr result)
{
    if (dxo_catch(call, DX_ERROR_RANK)) {
        for (size_t i = 0; i < call->input_count; i++)
            if (call->inputs[i] && !call->inputs[i]->has_rank)
                dxo_give_up(call);
        dxo_escape(call->arena->trap);
    }
    if (dx_type_of(call->cx, result) != DX_TYPE_LIST)
        accept_size(call, result);
    else if (dx_kind_of(call->cx, result) == DX_KIND_LIST)
        for (size_t i = 0, rank = dx_operand_count(call->cx, result); i < rank; i++)
            accept_size(call, dx_operand(call->cx, result, i));
    return result;
}

/* Where the result of a shape function is kept, or NULL if it cannot be called. */
static dx_expr *derived(dxo_call *call, dxo_question question, dx_expr a, dx_expr b)
{
    if (dx_is_valid(a) && dx_is_valid(b))
        return dxo_recall(call, question, a, b);
    call->is_unchecked = true;
    return NULL;
}

dx_expr dxo_derive(dxo_call *call, dxo_binary *step, dx_expr a, dx_expr b)
{
    dx_expr *result = derived(call, (dxo_question)step, a, b);

    if (result && !dx_is_valid(*result))
        *result = dxo_accept(call, step(call, a, b));
    return result ? *result : DXO_NOT_KNOWN;
}

dx_expr dxo_of_shapes(dxo_call *call, dxo_shapes_function *function, dx_expr a, dx_expr b)
{
    dx_expr *result = derived(call, (dxo_question)function, a, b);

    if (result && !dx_is_valid(*result))
        *result = dxo_accept(call, function(call->scope, a, b, dxo_origin(call)));
    return result ? *result : DXO_NOT_KNOWN;
}

dx_expr dxo_along(dxo_call *call, dxo_axes_function *function, dx_expr shape, dx_dims axes)
{
    dx_expr *result =
        derived(call, (dxo_question)function, shape, dx_constant_list(call->cx, axes));

    if (result && !dx_is_valid(*result))
        *result = dxo_accept(call, function(call->scope, shape, axes, dxo_origin(call)));
    return result ? *result : DXO_NOT_KNOWN;
}

/* `a + b` as `b + a`, if the model has that size already. One handle for both spares proofs. */
static dx_expr in_known_order(dxo_call *call, dx_expr e)
{
    dx_kind kind = dx_kind_of(call->cx, e);

    if (kind != DX_KIND_ADD && kind != DX_KIND_MUL)
        return e;

    dx_expr swapped = dxo_apply(call, kind, dx_operand(call->cx, e, 1), dx_operand(call->cx, e, 0));
    return dx_is_same(*RECALL(call, dxo_size, swapped), swapped) ? swapped : e;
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

    dx_expr *size = RECALL(call, dxo_size, e);
    if (!dx_is_valid(*size)) {
        dx_expr simplified = in_known_order(call, dxo_simplify(call, e));

        if (!dxo_is_plainly_size(call, simplified))
            dxo_require(call, dxo_at_least(call, simplified, 0), "a size would be negative");
        *size = *RECALL(call, dxo_size, simplified) = simplified;
    }
    return *size;
}

bool dxo_declare_data_size(dxo_call *call, dxo_data_declaration size)
{
    dx_text name = {0};

    dx_get_name(call->cx, size.symbol, &name);
    dxo_check(call);
    if (dxo_table_find(&call->reasoning->symbol_names, name))
        return false;
    dx_add_data_size(call->scope, name, size.low,
                     dx_is_valid(size.high) ? size.high : dxo_number(call, INT64_MAX));
    if (dxo_catch(call, DX_ERROR_NAME))
        return false;
    *RECALL(call, dxo_data_size, size.symbol) = dxo_accept(call, size.symbol);
    DXO_PUSH(call->arena, &call->reasoning->extension->data_sizes, size);
    return true;
}

dx_expr dxo_data_size(dxo_call *call, int64_t low, dx_expr high)
{
    const char *stem = call->node ? dxo_shown(call->arena, call->node->op->name) : "unknown";
    dxo_data_declaration size = {.low = dxo_number(call, low), .high = dxo_simplify(call, high)};

    do
        size.symbol = dx_symbol(
            call->cx, dxo_format(call->arena, "%s_%zu", stem, ++call->reasoning->data_size_count));
    while (!dxo_declare_data_size(call, size));
    return size.symbol;
}

dx_expr dxo_data_condition(dxo_call *call)
{
    return dxo_equals(call, dxo_data_size(call, 0, dxo_number(call, 1)), 1);
}
