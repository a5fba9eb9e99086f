// What a host writes when it has no shape engine: a tree and a recursive walk, with dimexpr's
// checks.
#pragma once

#include <dimexpr/expr.h>

struct Node {
    dx_kind kind;
    int64_t value; // a constant, a symbol's slot, or an axis of the input
    const Node *a, *b, *c;

    // For the translations to Halide and Z3.
    bool has_variable, has_natural_divisor;
};

struct Frame {
    const int64_t *slots;
    dx_dims input;
};

struct Outcome {
    int64_t value;
    bool has_value;
};

Outcome walk(const Node *node, const Frame &frame);

// Says whether the tree has a value.
inline bool walk(const Node *node, const Frame &frame, int64_t *result)
{
    Outcome outcome = walk(node, frame);

    *result = outcome.value;
    return outcome.has_value;
}
