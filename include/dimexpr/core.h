/* What every part of dimexpr shares: text, dims, errors and the allocator. */
#ifndef DIMEXPR_CORE_H
#define DIMEXPR_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <dimexpr/limits.h>

#define DX_VERSION "1.2.0"

#ifndef DX_API
#if defined(__GNUC__) && !defined(_WIN32) && !defined(DX_PORTABLE)
#define DX_API __attribute__((visibility("default")))
#else
#define DX_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The version of the library that is linked, in the form of DX_VERSION. */
DX_API const char *dx_version(void);

/** Borrowed UTF-8 text. It needs no terminator; text that dimexpr returns has one all the same. */
typedef struct dx_text {
    const char *data;
    size_t length;
} dx_text;

/** Views a C string as text. NULL is the empty text. */
static inline dx_text dx_string(const char *string)
{
    dx_text text = {string, string ? strlen(string) : 0};
    return text;
}

/** Borrowed sizes or strides, in elements, laid out as in a DLPack `DLTensor`. */
typedef struct dx_dims {
    const int64_t *dims;
    size_t rank;
} dx_dims;

/** A size or rank that is not known yet. */
#define DX_DYNAMIC (-1)

/** What an expression or a program's output is. */
typedef enum dx_type {
    DX_TYPE_INVALID = 0,
    DX_TYPE_INTEGER = 1,
    DX_TYPE_FRACTION = 2,
    DX_TYPE_CONDITION = 3,
    DX_TYPE_LIST = 4 /* a shape, strides or axes */
} dx_type;

/** How a call ended. Later releases may add codes. */
typedef enum dx_status {
    DX_OK = 0,
    DX_MISS = 1,                    /* a traced decision does not hold: trace again */
    DX_ERROR_SYNTAX = 2,            /* the text is not in the language */
    DX_ERROR_TYPE = 3,              /* such as a condition where a number belongs */
    DX_ERROR_NAME = 4,              /* a name, label or id is unknown, unbound or repeated */
    DX_ERROR_ARGUMENT = 5,          /* the call itself is wrong, such as too small an array */
    DX_ERROR_HANDLE = 6,            /* invalid, from another context, or from before a reset */
    DX_ERROR_OVERFLOW = 7,          /* a step does not fit in int64_t */
    DX_ERROR_DIVISION_BY_ZERO = 8,  /* in `//`, `%`, `/` or ceildiv */
    DX_ERROR_DOMAIN = 9,            /* a negative exponent, a bad alignment, or not whole */
    DX_ERROR_RANK = 10,             /* a rank is wrong, or needed and not known */
    DX_ERROR_AXIS = 11,             /* an axis is out of range or repeated */
    DX_ERROR_SHAPE = 12,            /* a size is negative, or sizes do not fit together */
    DX_ERROR_STRIDES = 13,          /* strides break a rule, or a view needs a copy */
    DX_ERROR_REQUIREMENT = 14,      /* a fact or requirement does not hold */
    DX_ERROR_CONTRADICTION = 15,    /* no point satisfies the facts */
    DX_ERROR_UNDECIDED = 16,        /* neither a proof nor an example settles it */
    DX_ERROR_LIMIT = 17,            /* past one of limits.h, or the context's memory limit */
    DX_ERROR_MEMORY = 18,           /* the allocator returned NULL */
    DX_ERROR_FORMAT = 19,           /* not a compiled program, or a damaged one */
    DX_ERROR_VERSION = 20,          /* a compiled program from a later release */
    DX_ERROR_UNSUPPORTED_RANK = 21, /* a stride rule is not defined at this rank */
    DX_ERROR_RANGE = 22,            /* an index, coordinate or position is outside its layout */
    DX_ERROR_DYNAMIC = 23,          /* a size is needed and is DX_DYNAMIC */
    DX_ERROR_INTERRUPTED = 24       /* the host asked to stop: dx_set_interrupt */
} dx_status;

/** A stretch of source text. `line` is 0 where there is none. */
typedef struct dx_span {
    uint32_t offset, length; /* in bytes */
    uint32_t line, column;   /* from 1; the column counts characters */
} dx_span;

/**
 * Why a call failed. A call that takes a `dx_error *` accepts NULL, and writes
 * the struct only when it fails.
 */
typedef struct dx_error {
    dx_status code;
    int32_t guard, input, axis; /* the ones involved; each is -1 where none is */
    dx_span span;
    int64_t values[2]; /* such as the two sizes that differ; 0 where there are none */
    int64_t reserved[10];
    char message[DX_MAX_MESSAGE]; /* one terminated line, naming the cause and the values */
} dx_error;

/**
 * The host's memory. `reallocate` is `realloc` that is also told the old size:
 * a NULL `block` allocates, and a `new_size` of 0 frees. It returns NULL on
 * failure and leaves the block as it was. The struct is copied; `state` must
 * outlive all that is made with it. Wherever one is taken, NULL means libc's.
 */
typedef struct dx_allocator {
    void *(*reallocate)(void *state, void *block, size_t old_size, size_t new_size);
    void *state;
} dx_allocator;

/*
 * Calls that write text take `buffer` and `capacity` and work like `snprintf`:
 * they write what fits, terminated, and return the length of the whole text.
 * `buffer` may be NULL when `capacity` is 0.
 */

#ifdef __cplusplus
}
#endif

#endif
