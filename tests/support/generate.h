/* Seeded random expressions of every operator, the same on every machine. */
#ifndef TESTS_SUPPORT_GENERATE_H
#define TESTS_SUPPORT_GENERATE_H

#include <dimexpr/expr.h>

/* With none: + - *, unary -, abs, min and max, and // % ceildiv align ** by small constants. */
enum {
    GENERATE_SYMBOLIC_DIVISORS = 1, /* any divisor, multiple or exponent, so some steps fail */
    GENERATE_CHOICES = 2,
    GENERATE_LOGIC = 4,     /* and, or, not, true and false; a condition is else one comparison */
    GENERATE_FRACTIONS = 8, /* /, floor, ceil and trunc, and the other operators on fractions */
    GENERATE_EXTREMES = 16, /* constants near the ends of int64_t and its square root */
    GENERATE_INTEGERS = 32, /* shifts, bits, gcd, lcm, isqrt, logarithms, and == of conditions */
    GENERATE_ALL = 63
};

typedef struct generator {
    dx_context *cx;
    uint64_t state;   /* the seed, for random.h */
    unsigned options; /* GENERATE_... */
    const dx_expr *variables;
    size_t variable_count;
    dx_expr recent; /* an integer that it may use again, so that graphs share nodes; start zeroed */
} generator;

/* Each has at most `depth` levels of operators, apart from a comparison and a reused node. */
dx_expr generate_integer(generator *g, int depth);
dx_expr generate_condition(generator *g, int depth);

/* An integer or a fraction. */
dx_expr generate_number(generator *g, int depth);

/* A constant as the expressions have them, to use as a variable's value. It may be negative. */
int64_t generate_value(generator *g);

#endif
