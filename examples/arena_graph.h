/* The network that arena_compiler.c plans and arena.c runs: attention, then a wider layer. */
#ifndef ARENA_GRAPH_H
#define ARENA_GRAPH_H

enum { WIDTH = 16, WIDE = 64 };

/* Every tensor is a matrix of floats. The inputs and the weights lie outside the arena. */
enum { TOKENS, QUERY_WEIGHTS, UP_WEIGHTS, DOWN_WEIGHTS, INPUT_COUNT };
enum {
    QUERIES = INPUT_COUNT,
    SCORES,
    GATES,
    MIXED,
    HIDDEN,
    UP,
    ACTIVE,
    DOWN,
    RESULT,
    TENSOR_COUNT
};

typedef enum operation { MATMUL, MATMUL_TRANSPOSED, ADD, RELU } operation;

/* Each makes the tensor of its index, which is also its step. */
static const struct node {
    operation operation;
    int left, right;
} nodes[TENSOR_COUNT] = {
    [QUERIES] = {MATMUL, TOKENS, QUERY_WEIGHTS},
    [SCORES] = {MATMUL_TRANSPOSED, QUERIES, TOKENS},
    [GATES] = {RELU, SCORES, SCORES},
    [MIXED] = {MATMUL, GATES, TOKENS},
    [HIDDEN] = {ADD, MIXED, QUERIES},
    [UP] = {MATMUL, HIDDEN, UP_WEIGHTS},
    [ACTIVE] = {RELU, UP, UP},
    [DOWN] = {MATMUL, ACTIVE, DOWN_WEIGHTS},
    [RESULT] = {ADD, DOWN, HIDDEN},
};

/* The program's outputs: the arena's bytes, then a shape and an offset for each node. */
#define ARENA_OUTPUT 0
#define SHAPE_OUTPUT(tensor) (1 + 2 * (size_t)((tensor)-INPUT_COUNT))
#define OFFSET_OUTPUT(tensor) (SHAPE_OUTPUT(tensor) + 1)

#endif
