/* Expressions: building, reading, rewriting and printing them. None of this needs a scope. */
#ifndef DIMEXPR_EXPR_H
#define DIMEXPR_EXPR_H

#include <dimexpr/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The DimExpr: a handle to an immutable node that its context owns. Equal
 * structure is an equal handle, and a zeroed one is invalid. The fields mean
 * nothing but what dx_is_valid and dx_is_same read of them.
 */
typedef struct dx_expr {
    uint64_t owner, node;
} dx_expr;

static inline bool dx_is_valid(dx_expr e)
{
    return e.node != 0;
}

/** Whether both are the same node. `a + b` and `b + a` are not: ask dx_prove_equal. */
static inline bool dx_is_same(dx_expr a, dx_expr b)
{
    return a.owner == b.owner && a.node == b.node;
}

/**
 * What a node is, with its operands. dx_lower gives only the core kinds, and
 * that set is closed. Later releases may add to the others.
 */
typedef enum dx_kind {
    DX_KIND_INVALID = 0,

    /* Core kinds. */
    DX_KIND_CONSTANT = 1,  /* dx_get_constant */
    DX_KIND_BOOLEAN = 2,   /* dx_get_constant: 0 or 1 */
    DX_KIND_SYMBOL = 3,    /* dx_get_name */
    DX_KIND_INPUT = 4,     /* dx_get_id; a whole shape */
    DX_KIND_TENSOR = 5,    /* dx_get_id; a whole shape */
    DX_KIND_DIM = 6,       /* shape, constant axis */
    DX_KIND_RANK = 7,      /* shape */
    DX_KIND_NUMEL = 8,     /* shape */
    DX_KIND_ADD = 9,       /* a, b, and so on down to DX_KIND_OR */
    DX_KIND_SUB = 10,      /* a - b */
    DX_KIND_MUL = 11,      /* a * b */
    DX_KIND_FLOORDIV = 12, /* a // b */
    DX_KIND_MOD = 13,      /* a % b */
    DX_KIND_CEILDIV = 14,  /* ceildiv(a, b) */
    DX_KIND_EXACTDIV = 15, /* exactdiv(a, b) */
    DX_KIND_ALIGN = 16,    /* align(a, b) */
    DX_KIND_POW = 17,      /* a ** b */
    DX_KIND_MIN = 18,
    DX_KIND_MAX = 19,
    DX_KIND_EQ = 20,
    DX_KIND_NE = 21,
    DX_KIND_LT = 22,
    DX_KIND_LE = 23,
    DX_KIND_GT = 24,
    DX_KIND_GE = 25,
    DX_KIND_AND = 26,
    DX_KIND_OR = 27,
    DX_KIND_NOT = 28,    /* a */
    DX_KIND_NEG = 29,    /* a */
    DX_KIND_ABS = 30,    /* a */
    DX_KIND_SELECT = 31, /* condition, a, b */

    /* Lists, which dx_lower leaves only at the root. */
    DX_KIND_LIST = 32,    /* its elements */
    DX_KIND_STRIDES = 33, /* its elements, which may be negative even in an output */

    /* Kinds that dx_lower removes. */
    DX_KIND_HOLE = 34,
    DX_KIND_DIV = 35,             /* a / b as a fraction */
    DX_KIND_FLOOR = 36,           /* a */
    DX_KIND_CEIL = 37,            /* a */
    DX_KIND_TRUNC = 38,           /* a */
    DX_KIND_INVERT = 39,          /* ~a */
    DX_KIND_SAME_TRUTH = 40,      /* a == b, of conditions */
    DX_KIND_DIFFERENT_TRUTH = 41, /* a != b, of conditions */

    /* Kinds that dx_lower expands or refuses, and dx_lower_extended may leave. */
    DX_KIND_SHIFT_LEFT = 42,      /* a << b */
    DX_KIND_SHIFT_RIGHT = 43,     /* a >> b */
    DX_KIND_BIT_AND = 44,         /* a & b */
    DX_KIND_BIT_OR = 45,          /* a | b */
    DX_KIND_BIT_XOR = 46,         /* xor(a, b) */
    DX_KIND_GCD = 47,             /* gcd(a, b) */
    DX_KIND_LCM = 48,             /* lcm(a, b) */
    DX_KIND_ISQRT = 49,           /* isqrt(a) */
    DX_KIND_FLOOR_LOG2 = 50,      /* floor(log2(a)) */
    DX_KIND_CEIL_LOG2 = 51,       /* ceil(log2(a)) */
    DX_KIND_NEXT_POWER_OF_2 = 52, /* next_power_of_2(a) */

    /* Floating point, as it is written. Arithmetic on floats has the kinds above. */
    DX_KIND_FLOAT = 53,     /* dx_get_float */
    DX_KIND_TO_DOUBLE = 54, /* float(a) */
    DX_KIND_TO_SINGLE = 55, /* float32(a) */
    DX_KIND_SQRT = 56,      /* sqrt(a) */
    DX_KIND_ROUND = 57,     /* round(a) */
    DX_KIND_WHOLE = 58,     /* whole(a) */

    /*
     * Floating point that rounds, as dx_lower_extended leaves it: in doubles alone. Beside these
     * are FLOAT, TO_DOUBLE of an integer, and SQRT, FLOOR, CEIL, TRUNC, ROUND, WHOLE, NEG, ABS,
     * MIN, MAX, SELECT and the comparisons, of doubles.
     */
    DX_KIND_TRUE_DIV = 59,        /* the double nearest to the quotient of two integers */
    DX_KIND_NARROW = 60,          /* the single nearest to a double, as a double */
    DX_KIND_FLOAT_ADD = 61,       /* a + b */
    DX_KIND_FLOAT_SUB = 62,       /* a - b */
    DX_KIND_FLOAT_MUL = 63,       /* a * b */
    DX_KIND_FLOAT_DIV = 64,       /* a / b */
    DX_KIND_FLOAT_FLOORDIV = 65,  /* Python's a // b */
    DX_KIND_SINGLE_FLOORDIV = 66, /* NumPy's a // b, of two singles */
    DX_KIND_FLOAT_MOD = 67,       /* Python's a % b */
    DX_KIND_FLOAT_POW = 68,       /* a ** b, where b is an integer */

    /* Of list.h. dx_lower removes them where ranks are known, and otherwise refuses them. */
    DX_KIND_LIST_JOIN = 69,    /* a + b, of lists */
    DX_KIND_LIST_SLICE = 70,   /* a list, and the constants [start, stop, step] as strides */
    DX_KIND_LIST_EQ = 71,      /* a == b, of lists */
    DX_KIND_LIST_PRODUCT = 72, /* prod(a) */
    DX_KIND_LIST_SUM = 73,     /* sum(a) */
    DX_KIND_LIST_MAX = 74,     /* max(a, default=0) */
    DX_KIND_LIST_MIN = 75,     /* min(a, default=0) */

    /* More floating point, as it is written. */
    DX_KIND_NUMPY_DOUBLE = 76 /* double(a) */
} dx_kind;

/*
 * Builders. Each makes its node as written, and `cx` owns the result. Nothing
 * is evaluated: a zero divisor fails when the expression runs.
 *
 * A builder that fails returns an invalid handle and leaves an error for
 * dx_take_error, such as DX_ERROR_TYPE for a condition where a number belongs.
 * An invalid operand gives an invalid handle and no new error.
 */

DX_API dx_expr dx_constant(dx_context *cx, int64_t value);
DX_API dx_expr dx_boolean(dx_context *cx, bool value);

/** A named size: at least 0, unless a scope declares it signed. The name is copied. */
DX_API dx_expr dx_symbol(dx_context *cx, dx_text name);

/** The shape of input `index`, of any rank: `in0`. */
DX_API dx_expr dx_input(dx_context *cx, size_t index);

/** The shape of a traced tensor that is not mapped to an input yet: `tensor(7)`. */
DX_API dx_expr dx_tensor(dx_context *cx, uint64_t id);

/** `[a, b, ...]`. Where it is used or output as a shape, no element may be negative. */
DX_API dx_expr dx_list(dx_context *cx, const dx_expr *elements, size_t count);

/** A list of constants. */
DX_API dx_expr dx_constant_list(dx_context *cx, dx_dims values);

/** `[x.d0, x.d1, ...]`: the first `rank` axes of an input or tensor. */
DX_API dx_expr dx_axes_of(dx_context *cx, dx_expr x, size_t rank);

/** `as_strides(list)`: the same elements, never checked for sign. */
DX_API dx_expr dx_as_strides(dx_context *cx, dx_expr list);

/** The element that dx_reshape solves for, and that takes any size in dx_add_input. */
DX_API dx_expr dx_hole(dx_context *cx);

/** `shape.shape[axis]`; a negative axis counts from the end. */
DX_API dx_expr dx_dim(dx_context *cx, dx_expr shape, int64_t axis);
DX_API dx_expr dx_rank(dx_context *cx, dx_expr shape);
DX_API dx_expr dx_numel(dx_context *cx, dx_expr shape);

DX_API dx_expr dx_neg(dx_context *cx, dx_expr a);
DX_API dx_expr dx_abs(dx_context *cx, dx_expr a);
DX_API dx_expr dx_add(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_sub(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_mul(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_min(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_max(dx_context *cx, dx_expr a, dx_expr b);

/** `a // b`, rounded toward negative infinity. */
DX_API dx_expr dx_floordiv(dx_context *cx, dx_expr a, dx_expr b);

/** `a / b`, rounded toward positive infinity. */
DX_API dx_expr dx_ceildiv(dx_context *cx, dx_expr a, dx_expr b);

/** `a % b`, with the sign of `b`. */
DX_API dx_expr dx_mod(dx_context *cx, dx_expr a, dx_expr b);

/** `a` rounded up to a multiple of `multiple`, which must be positive. */
DX_API dx_expr dx_align(dx_context *cx, dx_expr a, dx_expr multiple);

/** `a ** exponent`; the exponent must be whole and not negative. */
DX_API dx_expr dx_pow(dx_context *cx, dx_expr a, dx_expr exponent);

/** `a / b`, an exact fraction. As a result or an element it must be whole. */
DX_API dx_expr dx_div(dx_context *cx, dx_expr a, dx_expr b);

/** `exactdiv(a, b)`: the integer `a / b`. A remainder is an error wherever it stands. */
DX_API dx_expr dx_exactdiv(dx_context *cx, dx_expr a, dx_expr b);

/** A fraction or float rounded down, up, and toward zero. */
DX_API dx_expr dx_floor(dx_context *cx, dx_expr a);
DX_API dx_expr dx_ceil(dx_context *cx, dx_expr a);
DX_API dx_expr dx_trunc(dx_context *cx, dx_expr a);

/** To the nearest integer, and a half to the even one. */
DX_API dx_expr dx_round(dx_context *cx, dx_expr a);

/** The integer that a number must be: an error if it has a fraction. */
DX_API dx_expr dx_whole(dx_context *cx, dx_expr a);

/*
 * Floating point. The builders above take floats too, and then compute as Python does, or as NumPy
 * 2 does with a single. A float is a number of DX_TYPE_FRACTION, or of DX_TYPE_INTEGER if it is
 * plainly whole, as `2.0 * n` is.
 */

/** A decimal, such as `0.7`. DX_ERROR_OVERFLOW if it is not finite. */
DX_API dx_expr dx_float_constant(dx_context *cx, double value);

/** `float(a)` and `float32(a)`: the nearest double, and the nearest single. */
DX_API dx_expr dx_float(dx_context *cx, dx_expr a);
DX_API dx_expr dx_float32(dx_context *cx, dx_expr a);

/** `double(a)`, NumPy's `float64`: unlike dx_float, it makes a double of a single beside it. */
DX_API dx_expr dx_double(dx_context *cx, dx_expr a);

/** Python's `a / b`, which is a float even of two integers. */
DX_API dx_expr dx_true_div(dx_context *cx, dx_expr a, dx_expr b);

/** A double. `a` must not be negative. */
DX_API dx_expr dx_sqrt(dx_context *cx, dx_expr a);

/*
 * Python's operators on whole numbers; a fraction must be whole. A shift
 * must not be negative. Given two conditions, the bitwise ones are `and`, `or` and `!=`.
 */
DX_API dx_expr dx_shift_left(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_shift_right(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_bit_and(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_bit_or(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_bit_xor(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_invert(dx_context *cx, dx_expr a);

/** Never negative. The gcd of 0 and 0 is 0, and so is any lcm with 0. */
DX_API dx_expr dx_gcd(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_lcm(dx_context *cx, dx_expr a, dx_expr b);

/** The square root, rounded down, of a whole number that is not negative. */
DX_API dx_expr dx_isqrt(dx_context *cx, dx_expr a);

/** `floor(log2(a))` and `ceil(log2(a))`, exactly, of a positive whole number. */
DX_API dx_expr dx_floor_log2(dx_context *cx, dx_expr a);
DX_API dx_expr dx_ceil_log2(dx_context *cx, dx_expr a);

/** The least power of 2 that is at least `a`; as in Triton, 0 if `a` is not positive. */
DX_API dx_expr dx_next_power_of_2(dx_context *cx, dx_expr a);

/** Of two numbers. The first two also compare two conditions, or two lists. */
DX_API dx_expr dx_eq(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_ne(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_lt(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_le(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_gt(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_ge(dx_context *cx, dx_expr a, dx_expr b);

/** An operand that settles the result hides an arithmetic error in the other, on either side. */
DX_API dx_expr dx_and(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_or(dx_context *cx, dx_expr a, dx_expr b);
DX_API dx_expr dx_not(dx_context *cx, dx_expr a);

/** `a if condition else b`, of two numbers, conditions or lists. Only the one taken can fail. */
DX_API dx_expr dx_select(dx_context *cx, dx_expr condition, dx_expr a, dx_expr b);

/**
 * Builds the operator `kind` as its own builder does, but computes what needs no algebra: `2 + 3`
 * is the constant 5, `n * 1` is `n`, and a choice on `true` is its first branch. So the result has
 * the operator's value wherever that has one. Constants that have none, as in `1 // 0`, stay as
 * written, and so do fractions and floats.
 *
 * `kind` is any operator that gives an integer or a condition from integers or conditions, and
 * `count` its number of operands. Otherwise it is DX_ERROR_ARGUMENT.
 */
DX_API dx_expr dx_apply_operator(dx_context *cx, dx_kind kind, const dx_expr *operands,
                                 size_t count);

/**
 * Builds the operator or list that dx_kind_of and dx_operand would read back, and folds nothing.
 * DX_ERROR_ARGUMENT for a leaf's kind, or a `count` that the kind does not take.
 */
DX_API dx_expr dx_build(dx_context *cx, dx_kind kind, const dx_expr *operands, size_t count);

/**
 * One step on values, as a program computes it, for a host that walks trees of its own. A condition
 * is 0 or 1, and an operator with one operand ignores `b`. Unless it returns DX_OK, `*result` is
 * not a value. DX_ERROR_ARGUMENT unless `kind` is from DX_KIND_ADD to DX_KIND_ABS, or from
 * DX_KIND_SHIFT_LEFT to DX_KIND_NEXT_POWER_OF_2.
 */
DX_API dx_status dx_compute_operator(dx_kind kind, int64_t a, int64_t b, int64_t *result);

/*
 * Readers. Given an invalid handle they return 0, false or an invalid handle;
 * a foreign or stale one also leaves DX_ERROR_HANDLE.
 */

DX_API dx_kind dx_kind_of(dx_context *cx, dx_expr e);
DX_API dx_type dx_type_of(dx_context *cx, dx_expr e);
DX_API size_t dx_operand_count(dx_context *cx, dx_expr e);

/** An operand, or a list's element. Past the last is DX_ERROR_ARGUMENT. */
DX_API dx_expr dx_operand(dx_context *cx, dx_expr e, size_t index);

/**
 * Whether `e` is a constant, a whole decimal, `true` or `false`, and then its value.
 * Simplify `2 + 3` first.
 */
DX_API bool dx_get_constant(dx_context *cx, dx_expr e, int64_t *value);

/** Whether `e` is a decimal, and then its value. */
DX_API bool dx_get_float(dx_context *cx, dx_expr e, double *value);

typedef enum dx_precision {
    DX_PRECISION_EXACT = 0, /* or no number at all */
    DX_PRECISION_DOUBLE = 1,
    DX_PRECISION_SINGLE = 2
} dx_precision;

/** A choice, `min` or `max` of a single and another number counts as a double. */
DX_API dx_precision dx_precision_of(dx_context *cx, dx_expr e);

/** Whether `e` is a symbol, and then its name, which lasts until `cx` is reset or freed. */
DX_API bool dx_get_name(dx_context *cx, dx_expr e, dx_text *name);

/** Whether `e` is an input or a tensor, and then its index or id. */
DX_API bool dx_get_id(dx_context *cx, dx_expr e, uint64_t *id);

/**
 * Lists the distinct nodes of one kind in `e`, as first written: its symbols,
 * inputs or tensors, say. Writes up to `capacity` and returns how many there are.
 */
DX_API size_t dx_find(dx_context *cx, dx_expr e, dx_kind kind, dx_expr *found, size_t capacity);

/** The highest index of an input that `e` uses, or -1. */
DX_API int64_t dx_highest_input(dx_context *cx, dx_expr e);

/** A hash of the structure, the same in every context and on every machine. */
DX_API uint64_t dx_hash(dx_context *cx, dx_expr e);

/**
 * Replaces each `from[i]` in `e` by `to[i]`, all at once: a symbol by an
 * expression, `in0` by `in1` or by a list, `in0.d1` by a constant. Fails like
 * a builder. This rewrites one expression; dx_inline carries a scope's guards too.
 */
DX_API dx_expr dx_substitute(dx_context *cx, dx_expr e, const dx_expr *from, const dx_expr *to,
                             size_t count);

/** Builds in `cx` the expression that `e` is in `source`. Fails like a builder of `cx`. */
DX_API dx_expr dx_copy(dx_context *cx, const dx_context *source, dx_expr e);

/**
 * dx_copy for `count` expressions, which reads the nodes that they share only once.
 * `copies` may be `originals`. Unless it returns DX_OK, some of the copies are invalid.
 */
DX_API dx_status dx_copy_each(dx_context *cx, const dx_context *source, const dx_expr *originals,
                              dx_expr *copies, size_t count);

/**
 * Writes `e` on one line, with no needless brackets, like `snprintf`. Shared
 * nodes are unfolded. Returns 0 on failure, as past DX_MAX_PRINTED.
 */
DX_API size_t dx_print(dx_context *cx, dx_expr e, char *buffer, size_t capacity);

/**
 * Like dx_print, but with a `let` line for each shared or deeply nested node. So
 * the text is linear in the graph, and dx_parse reads it back however deep that is.
 */
DX_API size_t dx_print_shared(dx_context *cx, dx_expr e, char *buffer, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
