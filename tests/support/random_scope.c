#include "support/random_scope.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/writer.h"
#include "support/random.h"
#include "support/suite.h"

static dx_expr generate_fact(random_scope *r)
{
    generator *g = &r->g;
    dx_expr symbol = r->symbols[random_bits(&g->state) % SYMBOL_COUNT];

    if (r->products.g)
        return generate_product_fact(&r->products);
    switch (random_bits(&g->state) % 5) {
    case 0:
        return dx_ge(r->cx, symbol, dx_constant(r->cx, random_between(&g->state, -2, 2)));
    case 1:
        return dx_le(r->cx, symbol, dx_constant(r->cx, generate_value(g)));
    case 2:
        return dx_eq(r->cx, symbol, generate_integer(g, 2));
    default:
        return generate_condition(g, (int)random_between(&g->state, 1, 3));
    }
}

static void declare_symbols(random_scope *r, uint64_t seed, unsigned options,
                            uint64_t signed_once_in)
{
    *r = (random_scope){.cx = dx_context_new(NULL), .seed = seed};
    r->scope = dx_scope_new(r->cx);
    r->g = (generator){.cx = r->cx, .state = seed, .variables = r->symbols};
    r->g.options = options & ((unsigned)random_bits(&r->g.state) | GENERATE_EXTREMES);
    r->g.variable_count = (size_t)random_between(&r->g.state, 1, SYMBOL_COUNT);
    for (size_t i = 0; i < SYMBOL_COUNT; i++) {
        r->is_signed[i] = random_bits(&r->g.state) % signed_once_in == 1;
        r->symbols[i] = dx_add_parameter(r->scope, (dx_text){&"abc"[i], 1}, r->is_signed[i]);
    }
}

static void assume_random_facts(random_scope *r, size_t most_facts)
{
    for (uint64_t left = random_bits(&r->g.state) % (most_facts + 1); left > 0; left--) {
        dx_expr fact = generate_fact(r);
        if (dx_assume(r->scope, fact) == DX_OK) {
            r->facts[r->fact_count++] = fact;
        } else {
            if (dx_take_error(r->cx, NULL) != DX_ERROR_OVERFLOW)
                r->refused_fact = fact;
            break;
        }
    }
}

void open_random_scope(random_scope *r, uint64_t seed, unsigned options, size_t most_facts)
{
    declare_symbols(r, seed, options, 2);
    assume_random_facts(r, most_facts);
}

void open_product_scope(random_scope *r, uint64_t seed, unsigned options, size_t most_facts)
{
    declare_symbols(r, seed, options, 5);
    r->products = open_product_generator(&r->g);
    assume_random_facts(r, most_facts);
}

dx_expr random_integer(random_scope *r, int depth)
{
    if (!r->products.g)
        return generate_integer(&r->g, depth);
    if (random_bits(&r->g.state) % 6 != 0)
        return generate_product(&r->products, depth);
    /* What a rule learns in one branch must not reach the other. */
    dx_expr test = generate_product_fact(&r->products),
            a = generate_product(&r->products, depth - 1);
    return dx_select(r->cx, test, a, generate_product(&r->products, depth - 2));
}

dx_expr random_condition(random_scope *r, int depth)
{
    if (!r->products.g)
        return generate_condition(&r->g, depth);
    dx_expr comparison = generate_product_comparison(&r->products, depth);
    return random_bits(&r->g.state) % 6 != 0
               ? comparison
               : dx_or(r->cx, dx_not(r->cx, generate_product_fact(&r->products)), comparison);
}

void close_random_scope(random_scope *r)
{
    dx_error error;

    if (dx_take_error(r->cx, &error) != DX_OK)
        ck_abort_msg("seed %" PRIu64 ": %s", r->seed, error.message);
    dx_scope_free(r->scope);
    dx_context_free(r->cx);
}

reference_outcome value_at(random_scope *r, dx_expr e, const int64_t *values, int64_t *value)
{
    return reference_evaluate(r->cx, e, (reference_point){r->symbols, values, SYMBOL_COUNT}, value);
}

bool holds_at(random_scope *r, dx_expr condition, const int64_t *values)
{
    int64_t value;

    return value_at(r, condition, values, &value) == REFERENCE_VALUE && value;
}

bool is_in_scope(random_scope *r, const int64_t *values)
{
    for (size_t i = 0; i < SYMBOL_COUNT; i++)
        if (values[i] < 0 && !r->is_signed[i])
            return false;
    for (size_t i = 0; i < r->fact_count; i++)
        if (!holds_at(r, r->facts[i], values))
            return false;
    return true;
}

static void write_expression(dx_writer *writer, dx_context *cx, dx_expr e)
{
    char text[1000];

    dx_print(cx, e, text, sizeof text);
    dx_write(writer, text);
}

void fail_on_query(random_scope *r, const char *fault, dx_expr e, const int64_t *values)
{
    char message[3000];
    dx_writer writer = dx_writer_on(message, sizeof message);

    dx_write_format(&writer, "seed %" PRIu64 ": %s: ", r->seed, fault);
    write_expression(&writer, r->cx, e);
    dx_write(&writer, " given true");
    for (size_t i = 0; i < SYMBOL_COUNT; i++)
        if (r->is_signed[i])
            dx_write_format(&writer, ", signed(%c)", "abc"[i]);
    for (size_t i = 0; i < r->fact_count; i++) {
        dx_write(&writer, ", ");
        write_expression(&writer, r->cx, r->facts[i]);
    }
    if (values) {
        dx_write(&writer, " at ");
        dx_write_dims(&writer, (dx_dims){values, SYMBOL_COUNT});
    }
    ck_abort_msg("%s", message);
}

uint64_t setting(const char *name, uint64_t usual)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 10) : usual;
}
