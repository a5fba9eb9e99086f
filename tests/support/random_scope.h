/* A scope with random facts on three symbols, and a generator of expressions in them. */
#ifndef TESTS_SUPPORT_RANDOM_SCOPE_H
#define TESTS_SUPPORT_RANDOM_SCOPE_H

#include <dimexpr/algebra.h>

#include "support/products.h"
#include "support/reference.h"

enum { SYMBOL_COUNT = 3, MOST_FACTS = 3 };

/* It points into itself, so it must not move. */
typedef struct random_scope {
    dx_context *cx;
    dx_scope *scope;
    generator g;
    product_generator products; /* in use if its `g` is set */
    uint64_t seed;
    dx_expr symbols[SYMBOL_COUNT];
    bool is_signed[SYMBOL_COUNT];
    dx_expr facts[MOST_FACTS];
    size_t fact_count;
    dx_expr refused_fact; /* one that the scope found not to fit `facts`, or invalid */
} random_scope;

/* The seed also picks which of the generator's `options` are used. */
void open_random_scope(random_scope *r, uint64_t seed, unsigned options, size_t most_facts);
void close_random_scope(random_scope *r);

/* The same, for a scope whose facts and questions are those of products.h. */
void open_product_scope(random_scope *r, uint64_t seed, unsigned options, size_t most_facts);

/* Something to ask about. */
dx_expr random_integer(random_scope *r, int depth);
dx_expr random_condition(random_scope *r, int depth);

/* Whether a condition has a value and is true. */
bool holds_at(random_scope *r, dx_expr condition, const int64_t *values);

/* Whether the symbols' values fit their signs and the facts. */
bool is_in_scope(random_scope *r, const int64_t *values);

reference_outcome value_at(random_scope *r, dx_expr e, const int64_t *values, int64_t *value);

/* Fails the test, showing the seed, the query and, unless it is NULL, the point. */
void fail_on_query(random_scope *r, const char *fault, dx_expr e, const int64_t *values);

/* The number in an environment variable, for a longer run than the usual. */
uint64_t setting(const char *name, uint64_t usual);

#endif
