/*
 * Seeded random expressions that reach the rules on products: digits in a symbolic radix, scaled
 * sizes, powers and parity. Plain random trees seldom repeat a factor, so these draw theirs from a
 * small pool, and so do the facts.
 */
#ifndef TESTS_SUPPORT_PRODUCTS_H
#define TESTS_SUPPORT_PRODUCTS_H

#include "support/generate.h"

typedef struct product_generator {
    generator *g;
    dx_expr factors[3];
    int family; /* that most operators come from */
} product_generator;

product_generator open_product_generator(generator *g);

dx_expr generate_product(product_generator *p, int depth);
dx_expr generate_product_comparison(product_generator *p, int depth);
dx_expr generate_product_fact(product_generator *p);

#endif
