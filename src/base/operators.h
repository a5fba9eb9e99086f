/* What the rows of base/operators.def say. The runtime finds a row by its opcode, and the compiler
 * by its kind too: see expr/node.h. */
#ifndef DX_BASE_OPERATORS_H
#define DX_BASE_OPERATORS_H

#include <dimexpr/core.h>

#include "base/compiler.h"

typedef enum dx_opcode {
    DX_OP_NONE = 0,
#define DX_KIND(...)
#define DX_STEP(name, opcode, ...) DX_OP_##name = (opcode),
#define DX_OPERATOR(name, opcode, ...) DX_OP_##name = (opcode),
#include "base/operators.def"
} dx_opcode;

enum { DX_OPCODE_LIMIT = 128 }; /* for tables by opcode */

/* How an operator is written, in the order of Python's precedence, loosest first. */
typedef enum dx_notation {
    DX_AS_CHOICE,
    DX_AS_OR,
    DX_AS_AND,
    DX_AS_NOT,
    DX_AS_COMPARISON,
    DX_AS_BIT_OR,
    DX_AS_BIT_AND,
    DX_AS_SHIFT,
    DX_AS_SUM,
    DX_AS_PRODUCT,
    DX_AS_SIGN,
    DX_AS_POWER,
    DX_AS_CALL,  /* this and those after it need no brackets */
    DX_AS_CALLS, /* one inside another, both opened by the name */
    DX_AS_MEMBER,
    DX_AS_LIST,
    DX_AS_LEAF
} dx_notation;

typedef enum dx_operand_types {
    DX_TAKES_NOTHING,
    DX_TAKES_NUMBERS,
    DX_TAKES_INTEGERS, /* numbers, which must then be whole */
    DX_TAKES_CONDITIONS,
    DX_TAKES_BRANCHES, /* a condition, then two numbers, conditions or lists */
    DX_TAKES_LISTS,    /* a step has the indices of runs */
    DX_TAKES_SHAPE,    /* then numbers; a step has an input's index, then constants */
    DX_TAKES_ELEMENTS  /* any count of numbers and holes */
} dx_operand_types;

/* A dx_type, or a rule for one. */
typedef enum dx_given_type {
    DX_GIVES_NOTHING = DX_TYPE_INVALID,
    DX_GIVES_INTEGER = DX_TYPE_INTEGER,
    DX_GIVES_FRACTION = DX_TYPE_FRACTION,
    DX_GIVES_CONDITION = DX_TYPE_CONDITION,
    DX_GIVES_LIST = DX_TYPE_LIST,
    DX_GIVES_WIDEST = 100, /* the type that holds every operand, or both branches */
    DX_GIVES_FIRST         /* that of the first operand */
} dx_given_type;

/* What the last operand must be for there to be a value, overflow apart. */
typedef enum dx_domain {
    DX_NEEDS_ANY,
    DX_NEEDS_DIVISOR, /* not 0 */
    DX_NEEDS_FACTOR,  /* a divisor that leaves no remainder */
    DX_NEEDS_MULTIPLE,
    DX_NEEDS_EXPONENT,
    DX_NEEDS_COUNT,
    DX_NEEDS_NATURAL,
    DX_NEEDS_POSITIVE,
    DX_NEEDS_WHOLE, /* a double without a fraction */
    DX_NEEDS_POWER, /* not negative, if the first is 0 */
    DX_NEEDS_SIZE
} dx_domain;

typedef struct dx_domain_rule {
    int64_t least;
    bool excludes_zero;
    char complaint[54]; /* follows the operation in a message, unless it divides by zero */
} dx_domain_rule;

extern const dx_domain_rule dx_domains[];

/* Properties. */
enum {
    DX_IS_CORE = 1 << 0,     /* dx_lower may leave it; this set is closed */
    DX_IS_SUGAR = 1 << 1,    /* lowering removes it, or must look at it */
    DX_IS_LITERAL = 1 << 2,  /* a leaf that holds its value */
    DX_IS_VARIABLE = 1 << 3, /* lowered, a number that the algebra cannot see into */
    DX_IS_LAZY = 1 << 4,     /* its first operand may hide the failure of another */
    DX_IS_NATURAL = 1 << 5,  /* never negative */
    DX_KEEPS_SIGN = 1 << 6,  /* not negative if no operand is */
    DX_COMPARES = 1 << 7,
    DX_ROUNDS = 1 << 8, /* to an integer */
    DX_COMMUTES = 1 << 9,
    DX_OVERFLOWS = 1 << 10,     /* for some operands in its domain */
    DX_MULTIPLIES = 1 << 11,    /* so its overflow, times 0, is 0 */
    DX_INCREASES = 1 << 12,     /* or stays, as its first operand grows; see form/float_forms.h */
    DX_READS_DOUBLES = 1 << 13, /* as a step: see base/floats.h */
    DX_GIVES_DOUBLE = 1 << 14,
    DX_KEEPS_FLOAT = 1 << 15, /* as it is written, it gives a float if it takes one */

    DX_ON_DOUBLES = DX_IS_SUGAR | DX_READS_DOUBLES | DX_GIVES_DOUBLE | DX_OVERFLOWS,
    DX_ROUNDS_DOUBLES = DX_IS_SUGAR | DX_READS_DOUBLES | DX_ROUNDS | DX_INCREASES | DX_OVERFLOWS,
};

typedef struct dx_operator {
    char name[20];
    uint8_t opcode;   /* DX_OP_NONE if it has no step */
    uint8_t version;  /* of the first program format that has the step */
    uint8_t notation; /* dx_notation */
    uint8_t arity;
    uint8_t takes;  /* dx_operand_types */
    uint8_t gives;  /* dx_given_type */
    uint8_t domain; /* dx_domain */
    uint32_t properties;
} dx_operator;

#define DX_ROW(opcode, version, name, notation, arity, takes, gives, domain, properties)    \
    {                                                                                       \
        name, opcode, version, DX_AS_##notation, arity, DX_TAKES_##takes, DX_GIVES_##gives, \
            DX_NEEDS_##domain, properties                                                   \
    }

/* By opcode. */
extern const dx_operator dx_steps[];

/* The format version that brought an opcode, or 0 for a number that is none. */
uint32_t dx_opcode_version(uint32_t opcode);

static inline bool dx_opcode_has(uint32_t opcode, unsigned properties)
{
    return (dx_steps[opcode].properties & properties) != 0;
}

static inline bool dx_divides(const dx_operator *row)
{
    return dx_domains[row->domain].excludes_zero;
}

/* Whether the domain holds every last operand from `low` to `high`, remainders apart. */
static inline bool dx_domain_holds(const dx_operator *row, int64_t low, int64_t high)
{
    return low >= dx_domains[row->domain].least && (!dx_divides(row) || low > 0 || high < 0);
}

/* Whether an operator has a value, overflow apart, for every such last operand. */
static inline bool dx_is_total_on(const dx_operator *row, int64_t low, int64_t high)
{
    if (row->domain == DX_NEEDS_ANY || row->domain == DX_NEEDS_POWER)
        return row->domain == DX_NEEDS_ANY || low >= 0;
    return row->domain != DX_NEEDS_FACTOR && row->domain != DX_NEEDS_WHOLE &&
           dx_domain_holds(row, low, high);
}

/* Whether this operand of a step is a double. An exponent never is. */
static inline bool dx_reads_double(const dx_operator *row, uint32_t index)
{
    return (row->properties & DX_READS_DOUBLES) && (index == 0 || row->domain != DX_NEEDS_POWER);
}

#endif
