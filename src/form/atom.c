/* Interning atoms, their order, and monomials. */
#include "expr/lists.h"
#include "form/operations.h"

enum { DEPTH_SHIFT = 56 };

#define ORDER_WITHOUT_DEPTH ((UINT64_C(1) << DEPTH_SHIFT) - 1)

/* The start of a symbol's name. The variables of inputs come first, by input and axis. */
static uint64_t order_of_variable(const dx_context *cx, dx_id node)
{
    uint64_t order = 0;

    if (dx_node_kind(cx, node) == DX_KIND_SYMBOL) {
        dx_text name = dx_node_name(cx, node);
        for (size_t i = 0; i < DEPTH_SHIFT / 8 && i < name.length; i++)
            order |= (uint64_t)(unsigned char)name.data[i] << (DEPTH_SHIFT - 8 - 8 * i);
        return order;
    }
    if (dx_node_kind(cx, node) == DX_KIND_DIM)
        order = (uint8_t)dx_node_value(cx, dx_node_operand(cx, node, 1));
    return (uint64_t)(uint32_t)dx_node_value(cx, dx_sliced_list(cx, dx_node_operand(cx, node, 0)))
               << 8 |
           order;
}

static dx_interval range_of_variable(const dx_workspace *workspace, dx_id node)
{
    const dx_record *record = dx_find_record(workspace->scope, node);
    dx_interval range = record ? record->range : DX_ANY_SIZE;

    if (workspace->assumed != DX_ASSUME_RANGES)
        return workspace->assumed == DX_ASSUME_NOTHING ? DX_ANY_INTEGER : dx_coarse_range(range);
    if (dx_node_kind(workspace->cx, node) != DX_KIND_RANK)
        return range;
    record = dx_find_record(workspace->scope, dx_node_operand(workspace->cx, node, 0));
    return dx_interval_meet(range, (dx_interval){record ? record->least_rank : 0, DX_MAX_RANK});
}

static void describe_leaf(dx_workspace *workspace, dx_atom *atom)
{
    atom->variables = UINT64_C(1) << (workspace->variable_count++ % 64);
    if (atom->kind == DX_ATOM_VARIABLE) {
        atom->order = order_of_variable(workspace->cx, atom->node);
        atom->assumed = range_of_variable(workspace, atom->node);
        return;
    }
    workspace->has_opaque = true;
    atom->order = ORDER_WITHOUT_DEPTH;
    atom->is_partial = dx_node_has(workspace->cx, atom->node, DX_HAS_PARTIAL);
    if (dx_node_type(workspace->cx, atom->node) == DX_TYPE_CONDITION)
        atom->assumed = (dx_interval){0, 1};
}

static void include_part(dx_atom *atom, const dx_atom *part)
{
    atom->variables |= part->variables;
    atom->is_partial |= part->is_partial;
    atom->mixes_floats |= part->mixes_floats;
    if (part->depth > atom->depth)
        atom->depth = part->depth;
    if (part->order > atom->order)
        atom->order = part->order;
}

static bool may_be_partial(const dx_atom *atom)
{
    if (atom->kind == DX_ATOM_QUOTIENT)
        return atom->operands[1]->count > 0;
    return atom->kind == DX_ATOM_OPERATION && dx_is_partial_operator(atom->operation);
}

static void describe_compound(dx_atom *atom)
{
    for (uint32_t i = 0; i < atom->count; i++)
        for (uint32_t j = 0; j < atom->operands[i]->count; j++)
            include_part(atom, atom->operands[i]->terms[j].atom);
    if (atom->condition) {
        atom->variables |= atom->condition->variables;
        atom->is_partial |= atom->condition->is_partial;
        atom->mixes_floats |= atom->condition->mixes_floats;
        if (atom->condition->depth > atom->depth)
            atom->depth = atom->condition->depth;
    }
    atom->is_partial |= may_be_partial(atom);
    atom->mixes_floats |= dx_kind_has(atom->operation, DX_GIVES_DOUBLE) &&
                          dx_operators[atom->operation].arity == 2 && atom->operands[1]->count > 0;
    atom->depth++;
    atom->order = (uint64_t)atom->depth << DEPTH_SHIFT | (atom->order & ORDER_WITHOUT_DEPTH);
}

static bool is_same_atom(const dx_atom *a, const dx_atom_pattern *b)
{
    if (a->kind != b->kind || a->operation != b->operation || a->count != b->count ||
        a->condition != b->condition)
        return false;
    for (uint32_t i = 0; b->operands && i < b->count; i++)
        if (!dx_polynomial_equal(a->operands[i], b->operands[i]))
            return false;
    return !b->factors || memcmp(a->factors, b->factors, b->count * sizeof(void *)) == 0;
}

/* An atom with room for its parts, whose index goes in a free `place` of `atom_of_hash`. NULL on
 * failure. */
static inline dx_atom *new_atom(dx_workspace *workspace, const dx_atom_pattern *pattern,
                                uint64_t hash, uint32_t *place)
{
    dx_atom *atom = dx_allocate(&workspace->arena, sizeof *atom + pattern->count * sizeof(void *));

    if (!place || !atom || !DX_PUSH(&workspace->arena, &workspace->atoms, atom))
        return NULL;
    /* Field by field, since clearing it first would take as long as all the rest. */
    atom->kind = pattern->kind;
    atom->operation = pattern->operation;
    atom->count = pattern->count;
    atom->operands = pattern->operands;
    atom->factors = pattern->factors;
    atom->condition = pattern->condition;
    atom->index = workspace->atoms.count - 1;
    atom->hash = hash;
    atom->assumed = atom->range = DX_ANY_INTEGER;
    atom->node = atom->depth = atom->epoch = atom->double_epoch = atom->note = 0;
    atom->variables = atom->order = 0;
    atom->is_partial = atom->mixes_floats = atom->is_in_fact = atom->is_spelled =
        atom->is_negation_spelled = false;
    atom->spelling = atom->negated_spelling = NULL;
    dx_put_index(place, atom->index);
    workspace->steps += DX_STEPS_FOR_AN_ATOM;
    return atom;
}

/* The atom like `pattern`, whose array of operands or factors is copied if it is new. */
static dx_atom *intern_atom(dx_workspace *workspace, const dx_atom_pattern *pattern, uint64_t hash)
{
    uint32_t key = dx_hash_key(hash), *place;

    while (dx_holds_index(place = dx_next_place(workspace, &workspace->atom_of_hash, &key)))
        if (is_same_atom(workspace->atoms.items[dx_index_at(place)], pattern))
            return workspace->atoms.items[dx_index_at(place)];

    size_t parts_size = pattern->count * sizeof(void *);
    dx_atom *atom = new_atom(workspace, pattern, hash, place);
    if (!atom)
        return NULL;
    if (pattern->factors) {
        atom->factors = memcpy(atom + 1, pattern->factors, parts_size);
        for (uint32_t i = 0; i < atom->count; i++) {
            DX_ASSERT(atom->factors[i]->kind != DX_ATOM_PRODUCT);
            include_part(atom, atom->factors[i]);
        }
    } else {
        atom->operands = memcpy(atom + 1, pattern->operands, parts_size);
        describe_compound(atom);
    }
    return atom;
}

dx_atom *dx_node_atom(dx_workspace *workspace, dx_atom_kind kind, dx_id node)
{
    uint64_t hash = workspace->cx->nodes[node].hash;
    uint32_t key = dx_hash_key(hash), *place;

    while (dx_holds_index(place = dx_next_place(workspace, &workspace->atom_of_hash, &key))) {
        dx_atom *known = workspace->atoms.items[dx_index_at(place)];
        if (known->node == node && known->kind == kind)
            return known;
    }
    dx_atom *atom = new_atom(workspace, &(dx_atom_pattern){.kind = kind}, hash, place);
    if (!atom)
        return NULL;
    atom->node = node;
    describe_leaf(workspace, atom);
    return atom;
}

const dx_polynomial *dx_compound(dx_workspace *workspace, const dx_atom_pattern *pattern)
{
    uint64_t hash = dx_mix(pattern->kind, pattern->operation);

    DX_ASSERT(pattern->kind != DX_ATOM_MINIMUM || pattern->count >= 2);
    for (uint32_t i = 0; i < pattern->count; i++) {
        if (!pattern->operands[i])
            return NULL;
        hash = dx_mix(hash, dx_polynomial_hash(pattern->operands[i]));
    }
    if (pattern->condition)
        hash = dx_mix(hash, pattern->condition->hash);
    dx_atom *atom = intern_atom(workspace, pattern, hash);
    DX_ASSERT(!atom || dx_constant_divisor(atom) == 0 || dx_constant_divisor(atom) >= 2);
    if (!atom || atom->depth > 2 * DX_MAX_DEPTH)
        return NULL;
    dx_interval range = dx_atom_range(workspace, atom);
    return dx_interval_is_point(range) ? dx_polynomial_constant(workspace, range.low)
                                       : dx_polynomial_of(workspace, atom);
}

static int compare_words(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_names(const dx_context *cx, dx_id a, dx_id b)
{
    if (dx_node_kind(cx, a) != DX_KIND_SYMBOL || dx_node_kind(cx, b) != DX_KIND_SYMBOL)
        return compare_words(dx_node_kind(cx, a), dx_node_kind(cx, b));
    dx_text first = dx_node_name(cx, a), second = dx_node_name(cx, b);
    int order = compare_words(first.length, second.length);
    return order ? order : memcmp(first.data, second.data, first.length);
}

/* Orders quotients so that `x // (a * b)` comes after `x // a`, and so leads an equality of both.
 */
static int compare_divisors(const dx_polynomial *a, const dx_polynomial *b)
{
    if (a->count == 0 || b->count == 0)
        return compare_words(a->count ? 0 : (uint64_t)a->constant,
                             b->count ? 0 : (uint64_t)b->constant);
    dx_term first = dx_leading_term(a), second = dx_leading_term(b);
    uint32_t first_degree, second_degree;

    dx_factors(&first.atom, &first_degree);
    dx_factors(&second.atom, &second_degree);
    int order = compare_words(first_degree, second_degree);
    return order ? order
                 : compare_words(dx_magnitude(first.coefficient), dx_magnitude(second.coefficient));
}

static int compare_factors(const dx_workspace *workspace, const dx_atom *a, const dx_atom *b)
{
    if (a == b || a->order != b->order)
        return compare_words(a->order, b->order);

    int order = compare_words(a->kind, b->kind);
    if (order == 0 && a->kind == DX_ATOM_VARIABLE)
        order = compare_names(workspace->cx, a->node, b->node);
    if (order == 0 && a->kind == DX_ATOM_QUOTIENT)
        order = compare_divisors(a->operands[1], b->operands[1]);
    if (order == 0)
        order = compare_words(a->hash, b->hash);
    return order ? order : compare_words(a->index, b->index);
}

/* Lexicographic from the greatest factor, so multiplying by a monomial keeps the order. */
int dx_compare_atoms(const dx_workspace *workspace, const dx_atom *a, const dx_atom *b)
{
    if (a == b || a->order != b->order)
        return compare_words(a->order, b->order);

    bool is_a_product = a->kind == DX_ATOM_PRODUCT, is_b_product = b->kind == DX_ATOM_PRODUCT;
    uint32_t i = is_a_product ? a->count : 1, j = is_b_product ? b->count : 1;
    for (; i > 0 && j > 0; i--, j--) {
        int order = compare_factors(workspace, is_a_product ? a->factors[i - 1] : a,
                                    is_b_product ? b->factors[j - 1] : b);
        if (order != 0)
            return order;
    }
    return compare_words(i, j);
}

static dx_atom *monomial_of(dx_workspace *workspace, dx_atom *const *factors, uint32_t count)
{
    uint64_t hash = DX_ATOM_PRODUCT;

    if (count < 2)
        return count ? factors[0] : NULL;
    for (uint32_t i = 0; i < count; i++)
        hash = dx_mix(hash, factors[i]->hash);
    return intern_atom(
        workspace, &(dx_atom_pattern){.kind = DX_ATOM_PRODUCT, .factors = factors, .count = count},
        hash);
}

dx_atom *dx_monomial_multiply(dx_workspace *workspace, dx_atom *a, dx_atom *b)
{
    dx_atom *merged[DX_MOST_FACTORS];
    uint32_t a_count, b_count, i = 0, j = 0;
    dx_atom *const *a_factors = dx_factors(&a, &a_count);
    dx_atom *const *b_factors = dx_factors(&b, &b_count);

    if (a_count + b_count > (dx_can_afford(workspace) ? DX_MOST_FACTORS : 4))
        return NULL;
    for (uint32_t count = 0; count < a_count + b_count; count++) {
        bool is_from_a = j == b_count || (i < a_count && compare_factors(workspace, a_factors[i],
                                                                         b_factors[j]) < 0);
        merged[count] = is_from_a ? a_factors[i++] : b_factors[j++];
    }
    workspace->steps += (a_count + b_count) / 2;
    return monomial_of(workspace, merged, a_count + b_count);
}

bool dx_divide_product(dx_workspace *workspace, dx_atom *a, dx_atom *b, dx_atom **quotient)
{
    dx_atom *kept[DX_MOST_FACTORS];
    uint32_t b_count, count = 0, j = 0;

    dx_atom *const *b_factors = dx_factors(&b, &b_count);
    for (uint32_t i = 0; i < a->count; i++) {
        if (j < b_count && a->factors[i] == b_factors[j])
            j++;
        else
            kept[count++] = a->factors[i];
    }
    *quotient = j == b_count ? monomial_of(workspace, kept, count) : NULL;
    return *quotient != NULL;
}
