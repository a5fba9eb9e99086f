/*
 * A signature is parsed in a scope of its own, after statements that give the node's ranks,
 * attributes and runs of axes. Its patterns are then matched with the inputs, which gives each name
 * a value, and those are substituted in its outputs and conditions.
 */
#include "onnx/engine/signatures.h"

/* The parts of a signature as expressions, in their order there. */
typedef struct parsed_signature {
    dx_expr *patterns, *outputs, *conditions;
    dx_expr guards; /* of its shape functions, and of runs with one name */
} parsed_signature;

typedef struct matched_input {
    const dxo_pattern *pattern; /* NULL for `_`, and for an input that is left out */
    dx_expr shape;              /* what `in0` and so on stand for */
    bool has_rank;
    dxo_list sizes; /* all, if it has a rank; otherwise those beside the run */
} matched_input;

typedef struct equation {
    dx_expr written, size;
} equation;

typedef struct matching {
    dxo_call *call;
    dxo_signature *signature;
    matched_input *inputs;
    DX_VECTOR(equation) names; /* with a size that may be not known */
    DX_VECTOR(equation) unsolved;
} matching;

static const dxo_pattern *pattern_for_rank(matching *match, size_t index, size_t rank)
{
    dxo_input_term term = match->signature->inputs.items[index];
    const dxo_pattern *patterns = &match->signature->patterns.items[term.first_pattern];

    for (size_t i = 0; i < term.pattern_count; i++)
        if (patterns[i].has_run ? rank >= patterns[i].size_count : rank == patterns[i].size_count)
            return &patterns[i];
    dxo_refuse(match->call, "input %zu has %s %zu, which does not fit %s", index,
               term.is_of_elements ? "length" : "rank", rank, match->signature->text.data);
}

static dxo_list sizes_beside_run(dxo_call *call, const dxo_pattern *pattern, dx_expr shape)
{
    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, pattern->size_count);
    int64_t count = (int64_t)pattern->size_count;

    if (count > 0)
        dxo_require(call, dxo_at_least(call, dx_rank(call->cx, shape), count),
                    "an input has too few axes");
    for (int64_t i = 0; i < count; i++)
        sizes[i] = dxo_simplify(
            call, dx_dim(call->cx, shape, i < (int64_t)pattern->before_run ? i : i - count));
    return (dxo_list){sizes, pattern->size_count};
}

static matched_input match_input(matching *match, size_t index)
{
    dxo_call *call = match->call;
    dxo_input_term term = match->signature->inputs.items[index];
    matched_input input = {.has_rank = true};

    if (term.is_optional && !dxo_optional_input(call, index))
        return (matched_input){.has_rank = true, .shape = dxo_pack(call, DXO_SCALAR)};

    const dxo_value *value = dxo_any_input(call, index);
    if (term.pattern_count == 0)
        return (matched_input){NULL, value->shape, value->has_rank, value->sizes};

    const dxo_pattern *first = &match->signature->patterns.items[term.first_pattern];
    bool is_fixed = term.pattern_count == 1 && !first->has_run;

    if (term.is_of_elements && is_fixed)
        input.sizes = dxo_counted_integers(call, index, first->size_count);
    else if (term.is_of_elements)
        input.sizes = dxo_tensor(call, 0, dxo_integers(call, index))->sizes;
    else if (is_fixed)
        input.sizes = dxo_sizes_of_rank(call, index, first->size_count);
    else if (dxo_input(call, index)->has_rank || term.pattern_count > 1)
        input.sizes = dxo_sizes(call, index);
    else
        return (matched_input){first, value->shape, false,
                               sizes_beside_run(call, first, value->shape)};
    input.pattern = pattern_for_rank(match, index, input.sizes.count);
    input.shape = dxo_pack(call, input.sizes);
    return input;
}

static void declare_attribute(dxo_call *call, dx_writer *writer, dxo_attribute_term term)
{
    const dxo_attribute *given = dxo_find_attribute(call, term.name).attribute;

    dx_write_format(writer, "let %.*s = ", (int)term.name.length, term.name.data);
    if (given && given->kind == DXO_ATTRIBUTE_INT)
        dx_write_integer(writer, given->integer);
    else if (given && given->kind == DXO_ATTRIBUTE_INTS)
        dx_write_dims(writer, given->integers);
    else if (!given && term.otherwise.length > 0)
        dx_write_text(writer, term.otherwise);
    else
        dxo_refuse(call, "it needs the attribute %.*s, of integers", DX_SHOW(term.name));
    dx_write(writer, "\n");
}

/* A run is the axes of the first input that has it, and of none it is empty. With `are_repeats`,
 * this instead requires the other inputs to agree. */
static void declare_run(const matching *match, dx_writer *writer, size_t number, bool are_repeats)
{
    const dxo_signature *signature = match->signature;
    dx_text name = signature->patterns.items[number].run;
    size_t count = 0;

    for (size_t i = 0; i < number; i++)
        if (dx_is_same_text(signature->patterns.items[i].run, name))
            return;
    for (size_t i = 0; i < signature->inputs.count; i++) {
        const dxo_pattern *pattern = match->inputs[i].pattern;

        if (!pattern || !dx_is_same_text(pattern->run, name) || (count++ > 0) != are_repeats)
            continue;
        dx_write_format(writer,
                        are_repeats ? "require %.*s == in%zu[%zu:" : "let %.*s = in%zu[%zu:",
                        (int)name.length, name.data, i, pattern->before_run);
        if (pattern->size_count > pattern->before_run)
            dx_write_format(writer, "-%zu", pattern->size_count - pattern->before_run);
        dx_write(writer, "]\n");
    }
    if (count == 0 && !are_repeats)
        dx_write_format(writer, "let %.*s = []\n", (int)name.length, name.data);
}

/* The `let` lines among them go before each part too, since dx_parse keeps none. */
static size_t write_declarations(const matching *match, char *buffer, size_t capacity,
                                 size_t lets[2])
{
    const dxo_signature *signature = match->signature;
    dx_writer writer = dx_writer_on(buffer, capacity);

    for (size_t i = 0; i < signature->inputs.count; i++) {
        dx_write(&writer, "input in");
        dx_write_integer(&writer, (int64_t)i);
        dx_write(&writer, match->inputs[i].has_rank ? ": [" : "");
        for (size_t k = 0; k < match->inputs[i].sizes.count && match->inputs[i].has_rank; k++)
            dx_write(&writer, "?,");
        dx_write(&writer, match->inputs[i].has_rank ? "]\n" : "\n");
    }
    lets[0] = writer.length;
    for (size_t i = 0; i < signature->attributes.count; i++)
        declare_attribute(match->call, &writer, signature->attributes.items[i]);
    for (size_t i = 0; i < signature->patterns.count; i++)
        if (signature->patterns.items[i].run.length > 0)
            declare_run(match, &writer, i, false);
    lets[1] = writer.length;
    for (size_t i = 0; i < signature->patterns.count; i++)
        if (signature->patterns.items[i].run.length > 0)
            declare_run(match, &writer, i, true);
    return writer.length;
}

/* `text` starts with the `let` lines, and has room for any part after them. */
static dx_expr parse_part(dx_scope *scope, char *text, size_t start, dx_text part)
{
    memcpy(text + start, part.data, part.length);
    return part.length > 0 ? dx_parse(scope, (dx_text){text, start + part.length}) : DXO_NOT_KNOWN;
}

static parsed_signature *parse_parts(dxo_call *call, const dxo_signature *signature,
                                     dx_text declarations, dx_text lets)
{
    parsed_signature *parsed = DXO_NEW(call->arena, parsed_signature, 1);
    char *text = dxo_allocate(call->arena, lets.length + signature->text.length + sizeof "[,]");

    *parsed = (parsed_signature){DXO_NEW(call->arena, dx_expr, signature->patterns.count),
                                 DXO_NEW(call->arena, dx_expr, signature->outputs.count),
                                 DXO_NEW(call->arena, dx_expr, signature->conditions.count),
                                 dx_boolean(call->cx, true)};

    memcpy(text, lets.data, lets.length);

    /* Nothing may jump out while this scope lives. */
    dx_scope *scope = dx_scope_new(call->cx);
    dx_parse_statements(scope, declarations);
    for (size_t i = 0; i < signature->patterns.count; i++)
        parsed->patterns[i] =
            parse_part(scope, text, lets.length, signature->patterns.items[i].sizes);
    for (size_t i = 0; i < signature->outputs.count; i++)
        parsed->outputs[i] =
            parse_part(scope, text, lets.length, signature->outputs.items[i].shape);
    for (size_t i = 0; i < signature->conditions.count; i++)
        parsed->conditions[i] =
            parse_part(scope, text, lets.length, signature->conditions.items[i]);
    for (size_t i = 0; i < dx_guard_count(scope); i++)
        parsed->guards = dxo_and(call, parsed->guards, dx_get_guard(scope, i, NULL, NULL));
    dx_scope_free(scope);
    dxo_accept(call, dxo_number(call, 0));
    return parsed;
}

static const parsed_signature *parsed_for_node(const matching *match)
{
    dxo_arena *arena = match->call->arena;
    size_t lets[2], length = write_declarations(match, NULL, 0, lets);
    char *text = dxo_allocate(arena, length + 1);
    dx_text declarations = {text, write_declarations(match, text, length + 1, lets)};
    void **place = dxo_table_place(arena, &match->signature->parsed, declarations);

    if (!*place)
        *place = parse_parts(match->call, match->signature, declarations,
                             (dx_text){text + lets[0], lets[1] - lets[0]});
    return *place;
}

/* Where a name's size is kept. A new name has `first`. */
static dx_expr *size_named(matching *match, dx_expr name, dx_expr first)
{
    for (uint32_t i = 0; i < match->names.count; i++)
        if (dx_is_same(match->names.items[i].written, name))
            return &match->names.items[i].size;
    DXO_PUSH(match->call->arena, &match->names, (equation){name, first});
    return &match->names.items[match->names.count - 1].size;
}

/* A part of the signature in the model's terms; not known unless all that it uses is. */
static dx_expr value_of_part(matching *match, dx_expr written)
{
    dxo_call *call = match->call;

    if (dx_kind_of(call->cx, written) == DX_KIND_SYMBOL)
        return *size_named(match, written, DXO_NOT_KNOWN);

    dxo_list used = dxo_join(call, dxo_find(call, written, DX_KIND_SYMBOL),
                             dxo_find(call, written, DX_KIND_INPUT));
    dx_expr *values = dxo_copy(call, used);
    uint64_t input;

    for (size_t i = 0; i < used.count; i++) {
        if (!dx_get_id(call->cx, used.at[i], &input))
            values[i] = *size_named(match, used.at[i], DXO_NOT_KNOWN);
        else if (input < match->signature->inputs.count)
            values[i] = match->inputs[input].shape;
        else
            dxo_fail(call->arena->trap, DX_ERROR_NAME, "its rule has no term for in%" PRIu64,
                     input);
        if (!dx_is_valid(values[i]))
            return DXO_NOT_KNOWN;
    }
    return dxo_simplify(call, dx_substitute(call->cx, written, used.at, values, used.count));
}

/* Requires an element of a pattern to be a size, and says whether that could be done. One name that
 * has no size yet is solved for, through sums and products. */
static bool solve(matching *match, dx_expr written, dx_expr size)
{
    dxo_call *call = match->call;

    for (dx_kind kind; (kind = dx_kind_of(call->cx, written)) != DX_KIND_SYMBOL;) {
        dx_expr value = value_of_part(match, written);

        if (dx_is_valid(value))
            return dx_is_valid(dxo_same(call, size, value));
        if (kind != DX_KIND_ADD && kind != DX_KIND_SUB && kind != DX_KIND_MUL)
            return false;

        dx_expr left = value_of_part(match, dx_operand(call->cx, written, 0));
        dx_expr known =
            dx_is_valid(left) ? left : value_of_part(match, dx_operand(call->cx, written, 1));

        if (!dx_is_valid(known))
            return false;
        if (kind == DX_KIND_MUL)
            size = dxo_divide_exactly(call, size, known);
        else if (kind == DX_KIND_ADD)
            size = dxo_sub(call, size, known);
        else
            size = dx_is_valid(left) ? dxo_sub(call, known, size) : dxo_add(call, size, known);
        size = dxo_size(call, size);
        written = dx_operand(call->cx, written, dx_is_valid(left));
    }

    dx_expr *named = size_named(match, written, size);
    *named = dx_is_valid(*named) ? dxo_same(call, *named, size) : size;
    return true;
}

/* Plain names go first, so that no more is solved for than must be. */
static void match_pattern(matching *match, const matched_input *input, dx_expr pattern)
{
    dxo_call *call = match->call;
    size_t count = input->pattern->size_count;

    for (size_t i = 0; i < count; i++) {
        size_t axis = i < input->pattern->before_run ? i : input->sizes.count - count + i;
        equation found = {dx_operand(call->cx, pattern, i), input->sizes.at[axis]};
        dx_kind kind = dx_kind_of(call->cx, found.written);

        call->is_unchecked |= kind != DX_KIND_HOLE && !dx_is_valid(found.size);
        if (kind == DX_KIND_SYMBOL)
            solve(match, found.written, found.size);
        else if (kind != DX_KIND_HOLE && dx_is_valid(found.size))
            DXO_PUSH(call->arena, &match->unsolved, found);
    }
}

static void solve_all(matching *match)
{
    for (uint32_t count = 0; count != match->unsolved.count;) {
        count = match->unsolved.count;
        match->unsolved.count = 0;
        for (uint32_t i = 0; i < count; i++)
            if (!solve(match, match->unsolved.items[i].written, match->unsolved.items[i].size))
                match->unsolved.items[match->unsolved.count++] = match->unsolved.items[i];
    }
    match->call->is_unchecked |= match->unsolved.count > 0;
}

/* A name that only inputs which are left out have is 0. */
static void zero_absent_names(matching *match, const parsed_signature *parsed)
{
    dxo_call *call = match->call;

    for (size_t i = 0; i < match->signature->inputs.count; i++) {
        dxo_input_term term = match->signature->inputs.items[i];

        for (size_t k = 0; k < term.pattern_count && !match->inputs[i].pattern; k++) {
            dxo_list names =
                dxo_find(call, parsed->patterns[term.first_pattern + k], DX_KIND_SYMBOL);

            for (size_t n = 0; n < names.count; n++)
                size_named(match, names.at[n], dxo_number(call, 0));
        }
    }
}

/* A name that no input has given a size depends on data. */
static dxo_value *output_value(matching *match, dx_expr written, int32_t type)
{
    dxo_call *call = match->call;
    dxo_list names = dxo_find(call, written, DX_KIND_SYMBOL);

    if (dx_is_valid(written) && dx_type_of(call->cx, written) != DX_TYPE_LIST)
        dxo_fail(call->arena->trap, DX_ERROR_TYPE, "an output is no list in %s",
                 match->signature->text.data);
    for (size_t i = 0; i < names.count; i++) {
        dx_expr *size = size_named(match, names.at[i], DXO_NOT_KNOWN);

        *size = dx_is_valid(*size) ? *size : dxo_size(call, *size);
    }
    if (dx_kind_of(call->cx, written) != DX_KIND_LIST) {
        dxo_value *value = dxo_of_shape(call, type, value_of_part(match, written));

        return value->has_rank ? dxo_tensor(call, type, value->sizes) : value;
    }

    dxo_list elements = dxo_unpack(call, written);
    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, elements.count);

    for (size_t i = 0; i < elements.count; i++)
        if (dx_kind_of(call->cx, elements.at[i]) != DX_KIND_HOLE)
            sizes[i] = value_of_part(match, elements.at[i]);
    return dxo_tensor(call, type, (dxo_list){sizes, elements.count});
}

/* Says whether all were known. */
static bool require_conditions(matching *match, const parsed_signature *parsed)
{
    const dxo_signature *signature = match->signature;
    bool are_known = true;

    for (size_t i = 0; i <= signature->conditions.count; i++) {
        dx_expr condition =
            value_of_part(match, i > 0 ? parsed->conditions[i - 1] : parsed->guards);

        if (dx_is_valid(condition) && dx_type_of(match->call->cx, condition) != DX_TYPE_CONDITION)
            dxo_fail(match->call->arena->trap, DX_ERROR_TYPE, "what is given is no condition in %s",
                     signature->text.data);
        are_known &= dx_is_valid(condition);
        if (dx_is_valid(condition) && !dxo_is(match->call, condition, true))
            dxo_require(
                match->call, condition,
                dxo_format(match->call->arena, "it does not fit %s", signature->text.data).data);
    }
    return are_known;
}

void dxo_apply_signature(dxo_call *call, dxo_signature *signature)
{
    matching match = {call, signature,
                      .inputs = DXO_NEW(call->arena, matched_input, signature->inputs.count)};

    for (size_t i = 0; i < signature->inputs.count; i++)
        match.inputs[i] = match_input(&match, i);

    const parsed_signature *parsed = parsed_for_node(&match);
    for (size_t i = 0; i < signature->inputs.count; i++)
        if (match.inputs[i].pattern)
            match_pattern(&match, &match.inputs[i],
                          parsed->patterns[match.inputs[i].pattern - signature->patterns.items]);
    solve_all(&match);
    zero_absent_names(&match, parsed);

    /* The conditions simplify the outputs, but may also bound the sizes that those declare. */
    bool is_checked = require_conditions(&match, parsed);
    for (size_t i = 0; i < signature->outputs.count && i < call->output_count; i++) {
        int32_t type = signature->outputs.items[i].type;

        if (call->node->outputs[i])
            call->outputs[i] =
                output_value(&match, parsed->outputs[i], type ? type : dxo_output_type(call, i));
    }
    if (!is_checked && !require_conditions(&match, parsed))
        call->is_unchecked = true;
}
