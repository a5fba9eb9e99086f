/* Compiling expressions back into nodes, each of them once. */
#include <stdlib.h>

#include "onnx/passes/folding.h"

/* The opsets from which these operators take integers. */
enum {
    OPSET_OF_LESS_AND_WHERE = 9,
    OPSET_OF_MOD = 10,
    OPSET_OF_MIN_AND_MAX = 12,
    OPSET_OF_SHAPE_RANGES = 15
};

/* A tensor that takes more steps than this to build is left as the file computes it. */
enum { MOST_BUILDING_STEPS = 512 };

/* A longer sum or product, or a deeper expression, is matched only in part. */
enum { MOST_TERMS = 8, DEEPEST_MATCH = 16 };

/* What a branch knows holds only inside it, and a trial's nodes may have been withdrawn. */
static bool can_be_read(const dxo_folding *job, const dxo_holder *holder)
{
    const dxo_graph *graph = job->graph;

    if (!holder || (holder->variable->producer && !holder->variable->producer->graph))
        return false;
    while (graph != holder->variable->graph && graph->owner)
        graph = graph->owner->graph;
    return graph == holder->variable->graph;
}

static const dxo_holder *holder_in(const dxo_folding *job, const dxo_table *table, dx_text key)
{
    const dxo_holder *holder = dxo_table_find(table, key);

    return can_be_read(job, holder) ? holder : NULL;
}

/* The earliest holder stays, since it is ready soonest. The key must last. */
static void offer(dxo_folding *job, dxo_table *table, dx_text key, dxo_holder holder)
{
    void **place = dxo_table_place(job->arena, table, key);

    if (holder.variable && !can_be_read(job, *place))
        *place = memcpy(dxo_allocate(job->arena, sizeof holder), &holder, sizeof holder);
}

static int compare_handles(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(dx_expr));
}

static bool can_be_reordered(dx_kind kind)
{
    return kind == DX_KIND_ADD || kind == DX_KIND_MUL || kind == DX_KIND_MIN ||
           kind == DX_KIND_MAX || kind == DX_KIND_AND || kind == DX_KIND_OR;
}

/* The first expression met that differs from this only in the order of terms, as a + b + c does
 * from c + (b + a). The tables go by these. */
static dx_expr representative_within(dxo_folding *job, dx_expr e, int depth)
{
    dx_context *cx = job->cx;
    dx_kind kind = dx_kind_of(cx, e);

    if (kind < DX_KIND_ADD || kind > DX_KIND_SELECT || depth == 0)
        return e;

    const dx_expr *known = dxo_table_find(&job->representatives, dxo_key_of(&e, 1));
    if (known)
        return *known;

    dx_expr *own = memcpy(dxo_allocate(job->arena, sizeof e), &e, sizeof e);
    dx_expr *spelling = DXO_NEW(job->arena, dx_expr, 1 + MOST_TERMS), *terms = spelling + 1;
    bool is_reordered = can_be_reordered(kind) && dx_precision_of(cx, e) == DX_PRECISION_EXACT;
    size_t count = dx_operand_count(cx, e);

    spelling[0].node = kind;
    for (size_t i = 0; i < count; i++)
        terms[i] = dx_operand(cx, e, i);
    for (size_t i = 0; i < count; i++) {
        while (is_reordered && count < MOST_TERMS && dx_kind_of(cx, terms[i]) == kind) {
            terms[count++] = dx_operand(cx, terms[i], 1);
            terms[i] = dx_operand(cx, terms[i], 0);
        }
        terms[i] = representative_within(job, terms[i], depth - 1);
    }
    if (is_reordered)
        qsort(terms, count, sizeof *terms, compare_handles);

    void **first = dxo_table_place(job->arena, &job->spellings, dxo_key_of(spelling, 1 + count));
    *first = *first ? *first : own;
    *dxo_table_place(job->arena, &job->representatives, dxo_key_of(own, 1)) = *first;
    return *(const dx_expr *)*first;
}

static dx_expr representative_of(dxo_folding *job, dx_expr e)
{
    return representative_within(job, e, DEEPEST_MATCH);
}

static dx_text key_of_list(dxo_folding *job, dxo_list list)
{
    dx_expr *key = dxo_allocate(job->arena, list.count * sizeof *key);

    for (size_t i = 0; i < list.count; i++)
        key[i] = representative_of(job, list.at[i]);
    return dxo_key_of(key, list.count);
}

/* The sizes of a small tensor are constants. */
static dx_text key_of_tensor(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements)
{
    size_t count = 2 + sizes.count + elements.count;
    dx_expr *key = DXO_NEW(job->arena, dx_expr, count);

    key[0] = dx_constant(job->cx, type);
    key[1] = dx_constant(job->cx, (int64_t)sizes.count);
    for (size_t i = 0; i < sizes.count + elements.count; i++)
        key[2 + i] =
            i < sizes.count ? sizes.at[i] : representative_of(job, elements.at[i - sizes.count]);
    dxo_has_failed(job);
    return dxo_key_of(key, count);
}

static const dxo_holder *axis_of_size(dxo_folding *job, dx_expr size)
{
    size = representative_of(job, size);
    return holder_in(job, &job->by_size, dxo_key_of(&size, 1));
}

void dxo_offer_sizes(dxo_folding *job, dxo_variable *variable)
{
    dxo_list sizes = job->variables[variable->id].sizes;

    if (dxo_are_constants(job, sizes) || dx_is_valid(job->variables[variable->id].value->presence))
        return;

    dx_text key = key_of_list(job, sizes);
    if (holder_in(job, &job->by_shape, key))
        return;
    offer(job, &job->by_shape, key, (dxo_holder){variable, 0});
    for (size_t i = 0; i < sizes.count; i++)
        offer(job, &job->by_size, (dx_text){key.data + i * sizeof(dx_expr), sizeof(dx_expr)},
              (dxo_holder){variable, i});
}

void dxo_offer_elements(dxo_folding *job, dxo_variable *variable)
{
    const dxo_variable_notes *notes = &job->variables[variable->id];

    if (notes->elements.at)
        offer(job, &job->by_elements,
              key_of_tensor(job, notes->value->type, notes->sizes, notes->elements),
              (dxo_holder){variable, 0});
}

void dxo_offer_body_inputs(dxo_folding *job, dxo_graph *body)
{
    job->graph = body;
    for (size_t i = 0; i < body->input_count; i++) {
        dxo_offer_sizes(job, body->inputs[i]);
        if (!dxo_are_constants(job, job->variables[body->inputs[i]->id].elements))
            dxo_offer_elements(job, body->inputs[i]);
    }
}

/* Only a check looks at an input that nothing reads, since callers pass it whatever they have. */
void dxo_offer_only_inputs(dxo_folding *job)
{
    dxo_graph *graph = job->graph = job->model->graph;

    job->by_elements = job->by_shape = job->by_size = (dxo_table){0};
    for (size_t i = 0; i < graph->input_count; i++)
        if (graph->inputs[i]->uses)
            dxo_offer_sizes(job, graph->inputs[i]);
    for (size_t i = 0; i < graph->input_count; i++)
        if (!graph->inputs[i]->uses && job->is_checking)
            dxo_offer_sizes(job, graph->inputs[i]);
}

bool dxo_are_constants(const dxo_folding *job, dxo_list list)
{
    for (size_t i = 0; i < list.count; i++)
        if (!dx_get_constant(job->cx, list.at[i], &(int64_t){0}))
            return false;
    return true;
}

static dxo_variable *tensor_for(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements);

static dxo_variable *vector_for(dxo_folding *job, dxo_list elements)
{
    return tensor_for(job, DXO_INT64, DXO_LIST(dx_constant(job->cx, (int64_t)elements.count)),
                      elements);
}

static int32_t type_for(const dxo_folding *job, dx_expr e)
{
    return dx_type_of(job->cx, e) == DX_TYPE_CONDITION ? DXO_BOOL : DXO_INT64;
}

/* One element, as a scalar or as a vector, by its `rank`. */
static dxo_variable *element_for(dxo_folding *job, dx_expr e, size_t rank)
{
    dx_expr one = dx_constant(job->cx, 1);

    return tensor_for(job, type_for(job, e), (dxo_list){&one, rank}, DXO_LIST(e));
}

static dxo_variable *number_for(dxo_folding *job, int64_t number, size_t rank)
{
    return element_for(job, dx_constant(job->cx, number), rank);
}

/* A constant such as INT64_MAX, which means "to the end", could overflow in another spelling. */
static dxo_variable *operation_for(dxo_folding *job, const char *op_type, dxo_list operands,
                                   size_t rank)
{
    dxo_variable *inputs[3];
    int64_t number;

    for (size_t i = 0; i < operands.count; i++) {
        if (!job->is_checking && dx_get_constant(job->cx, operands.at[i], &number) &&
            (number < INT32_MIN || number > INT32_MAX))
            return NULL;
        inputs[i] = element_for(job, operands.at[i], rank);
    }
    return dxo_emit(job, op_type, inputs, operands.count);
}

static bool is_always_at_least(const dxo_folding *job, dx_expr e, int64_t least)
{
    return dxo_holds_in(job, job->bare, dx_ge(job->cx, e, dx_constant(job->cx, least)));
}

/* Div rounds toward zero, so unless a >= 0,  a // b  =  -((b - 1 - a) // b)  =  Div(a - a % b, b).
 * A graph evaluates both sides of a choice, so a divisor must be positive whatever the condition.
 */
static dxo_variable *division_for(dxo_folding *job, dx_kind kind, dx_expr a, dx_expr b, size_t rank)
{
    dx_context *cx = job->cx;
    bool has_mod = job->graph->opset >= OPSET_OF_MOD;

    if (!is_always_at_least(job, b, 1))
        return NULL;
    if (kind == DX_KIND_MOD && has_mod)
        return operation_for(job, "Mod", DXO_LIST(a, b), rank);
    if (kind == DX_KIND_MOD)
        return element_for(job, dx_sub(cx, a, dx_mul(cx, dx_floordiv(cx, a, b), b)), rank);
    if (is_always_at_least(job, a, 0))
        return operation_for(job, "Div", DXO_LIST(a, b), rank);

    dx_expr mirrored = dx_simplify(job->bare, dx_sub(cx, dx_sub(cx, b, dx_constant(cx, 1)), a));
    if (is_always_at_least(job, mirrored, 0))
        return element_for(job, dx_neg(cx, dx_floordiv(cx, mirrored, b)), rank);
    return has_mod ? operation_for(job, "Div", DXO_LIST(dx_sub(cx, a, dx_mod(cx, a, b)), b), rank)
                   : NULL;
}

/* The operators that ONNX lacks, or lacks for integers, in terms of the others. */
static dx_expr respelled(const dxo_folding *job, dx_kind kind, dx_expr a, dx_expr b)
{
    dx_context *cx = job->cx;

    switch (kind) {
    case DX_KIND_NEG:
        return dx_sub(cx, dx_constant(cx, 0), a);
    case DX_KIND_ABS:
        return dx_max(cx, a, dx_neg(cx, a));
    case DX_KIND_MIN:
        return dx_select(cx, dx_lt(cx, a, b), a, b);
    case DX_KIND_MAX:
        return dx_select(cx, dx_lt(cx, a, b), b, a);
    case DX_KIND_CEILDIV:
        return dx_floordiv(
            cx, dx_simplify(job->bare, dx_add(cx, a, dx_sub(cx, b, dx_constant(cx, 1)))), b);
    case DX_KIND_ALIGN:
        return dx_mul(cx, dx_ceildiv(cx, a, b), b);
    case DX_KIND_NE:
        return dx_not(cx, dx_eq(cx, a, b));
    case DX_KIND_GT:
        return dx_lt(cx, b, a);
    case DX_KIND_LE:
        return dx_not(cx, dx_lt(cx, b, a));
    case DX_KIND_GE:
        return dx_not(cx, dx_lt(cx, a, b));
    default:
        return DXO_NOT_KNOWN;
    }
}

static dxo_variable *arithmetic_for(dxo_folding *job, dx_expr e, size_t rank)
{
    static const struct {
        const char *op_type;
        int64_t first_opset;
    } operators[] = {[DX_KIND_ADD] = {"Add", 0},
                     [DX_KIND_SUB] = {"Sub", 0},
                     [DX_KIND_MUL] = {"Mul", 0},
                     [DX_KIND_MIN] = {"Min", OPSET_OF_MIN_AND_MAX},
                     [DX_KIND_MAX] = {"Max", OPSET_OF_MIN_AND_MAX},
                     [DX_KIND_EQ] = {"Equal", 0},
                     [DX_KIND_LT] = {"Less", OPSET_OF_LESS_AND_WHERE},
                     [DX_KIND_AND] = {"And", 0},
                     [DX_KIND_OR] = {"Or", 0},
                     [DX_KIND_NOT] = {"Not", 0},
                     [DX_KIND_SELECT] = {"Where", OPSET_OF_LESS_AND_WHERE}};
    dx_context *cx = job->cx;
    dx_kind kind = dx_kind_of(cx, e);
    size_t count = dx_operand_count(cx, e);
    dx_expr at[3] = {0};

    if (count > DX_COUNT(at) || dx_precision_of(cx, e) != DX_PRECISION_EXACT)
        return NULL;
    for (size_t i = 0; i < count; i++)
        at[i] = dx_operand(cx, e, i);
    if (kind == DX_KIND_FLOORDIV || kind == DX_KIND_MOD)
        return division_for(job, kind, at[0], at[1], rank);
    /* ONNX Runtime's Where takes no conditions to choose from. */
    if (kind == DX_KIND_SELECT && type_for(job, e) == DXO_BOOL)
        return element_for(
            job, dx_or(cx, dx_and(cx, at[0], at[1]), dx_and(cx, dx_not(cx, at[0]), at[2])), rank);
    if ((size_t)kind < DX_COUNT(operators) && operators[kind].op_type &&
        job->graph->opset >= operators[kind].first_opset)
        return operation_for(job, operators[kind].op_type, (dxo_list){at, count}, rank);
    return element_for(job, respelled(job, kind, at[0], at[1]), rank);
}

static dxo_variable *shape_holding(dxo_folding *job, const dxo_holder *axis)
{
    return vector_for(job, job->variables[axis->variable->id].sizes);
}

static dxo_variable *one_element_for(dxo_folding *job, dx_expr e, size_t rank)
{
    dx_expr one = dx_constant(job->cx, 1);
    const dxo_holder *in_other_rank =
        holder_in(job, &job->by_elements,
                  key_of_tensor(job, type_for(job, e), (dxo_list){&one, 1 - rank}, DXO_LIST(e)));
    const dxo_holder *axis = axis_of_size(job, e);
    const dxo_holder *parameter = holder_in(job, &job->parameters, dxo_key_of(&e, 1));
    dxo_variable *whole;

    if (axis && rank == 1 && job->graph->opset >= OPSET_OF_SHAPE_RANGES) {
        whole =
            dxo_with(job, DXO_EMIT(job, "Shape", axis->variable), "start", (int64_t)axis->index);
        return dxo_with(job, whole, "end", (int64_t)axis->index + 1);
    }
    if (in_other_rank)
        return DXO_EMIT(job, rank == 1 ? "Reshape" : "Gather", in_other_rank->variable,
                        number_for(job, (int64_t)rank, rank));
    if (axis) {
        whole = shape_holding(job, axis);
    } else if (parameter) {
        whole = DXO_EMIT(job, "Reshape", parameter->variable, number_for(job, -1, 1));
        whole = dxo_with(job, DXO_EMIT(job, "Cast", whole), "to", DXO_INT64);
    } else {
        return arithmetic_for(job, e, rank);
    }
    return DXO_EMIT(job, "Gather", whole,
                    number_for(job, (int64_t)(axis ? axis : parameter)->index, rank));
}

/* The longest start of the elements that are all sizes of one tensor, as their axes. */
static dxo_list leading_axes(dxo_folding *job, const dxo_holder *first, dxo_list elements)
{
    dxo_list sizes = job->variables[first->variable->id].sizes;
    dx_expr *axes = DXO_NEW(job->arena, dx_expr, elements.count);
    size_t count = 0;

    for (size_t axis = 0; axis < sizes.count && count < elements.count;) {
        if (dx_is_same(representative_of(job, sizes.at[axis]),
                       representative_of(job, elements.at[count]))) {
            axes[count++] = dx_constant(job->cx, (int64_t)axis);
            axis = 0;
        } else {
            axis++;
        }
    }
    return (dxo_list){axes, count};
}

/* One Gather of a shape if that will do, and else a Concat, in which constants stay together. */
static dxo_variable *many_elements_for(dxo_folding *job, dxo_list elements)
{
    dxo_variable **parts = DXO_NEW(job->arena, dxo_variable *, elements.count);
    size_t count = 0;

    for (size_t i = 0; i < elements.count; i++) {
        const dxo_holder *axis = axis_of_size(job, elements.at[i]);
        dxo_list axes = axis ? leading_axes(job, axis, elements) : DXO_SCALAR;

        if (axes.count == elements.count) {
            dxo_variable *shape = shape_holding(job, axis);

            return DXO_EMIT(job, "Gather", shape, vector_for(job, axes));
        }
    }
    while (elements.count > 0) {
        dxo_list part = {elements.at, 1};

        while (part.count < elements.count &&
               dxo_are_constants(job, dxo_before(elements, part.count + 1)))
            part.count++;
        parts[count++] = vector_for(job, part);
        elements = dxo_from(elements, part.count);
    }
    return dxo_with(job, dxo_emit(job, "Concat", parts, count), "axis", 0);
}

static dxo_variable *new_tensor_for(dxo_folding *job, int32_t type, dxo_list sizes,
                                    dxo_list elements)
{
    if (dxo_are_constants(job, elements))
        return dxo_emit_constant(job, type, sizes, elements);
    if (sizes.count > 1 || type != type_for(job, elements.at[0]))
        return NULL;

    const dxo_holder *shaped = holder_in(job, &job->by_shape, key_of_list(job, elements));
    if (shaped && sizes.count == 1)
        return DXO_EMIT(job, "Shape", shaped->variable);
    if (elements.count == 1)
        return one_element_for(job, elements.at[0], sizes.count);
    return type == DXO_INT64 ? many_elements_for(job, elements) : NULL;
}

static dxo_variable *tensor_for(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements)
{
    if (dxo_has_failed(job) || job->steps_left == 0 ||
        (elements.count > 0 && !dx_is_valid(elements.at[0])))
        return NULL;
    job->steps_left--;

    dx_text key = key_of_tensor(job, type, sizes, elements);
    const dxo_holder *known = holder_in(job, &job->by_elements, key);
    if (known)
        return known->variable;

    dxo_variable *made = new_tensor_for(job, type, sizes, elements);
    offer(job, &job->by_elements, key, (dxo_holder){made, 0});
    return made;
}

dxo_variable *dxo_build(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements)
{
    job->steps_left = MOST_BUILDING_STEPS;

    dxo_variable *built = tensor_for(job, type, sizes, elements);
    return dxo_has_failed(job) ? NULL : built;
}

dxo_variable *dxo_build_vector(dxo_folding *job, int32_t type, dxo_list elements)
{
    return dxo_build(job, type, DXO_LIST(dx_constant(job->cx, (int64_t)elements.count)), elements);
}
