/*
 * Loading and running compiled programs. This is the runtime: it needs no
 * context, a run allocates nothing, and one program serves any number of threads.
 */
#ifndef DIMEXPR_PROGRAM_H
#define DIMEXPR_PROGRAM_H

#include <dimexpr/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_program dx_program;

/** Whether the bytes start as a compiled program does, and so are not source text. */
DX_API bool dx_is_program(const void *bytes, size_t size);

/**
 * Verifies and loads what dx_program_save wrote. The caller frees the program,
 * which borrows nothing. NULL, with DX_ERROR_FORMAT or DX_ERROR_VERSION, for bad bytes.
 */
DX_API dx_program *dx_program_load(const void *bytes, size_t size, const dx_allocator *allocator,
                                   dx_error *error);

/** Leave out the error texts: failures keep their codes and numbers. */
#define DX_SAVE_STRIPPED 1U

/**
 * Returns the size of the stored form, and writes it if it fits in `capacity`.
 * Returns 0 for a flag that this release does not have.
 */
DX_API size_t dx_program_save(const dx_program *program, unsigned flags, void *buffer,
                              size_t capacity);

/** Frees a program, or NULL. */
DX_API void dx_program_free(dx_program *program);

/** An input, parameter or output. The program owns the name, which may be empty. */
typedef struct dx_port {
    dx_text name;
    dx_type type;    /* DX_TYPE_INVALID past the last port */
    int32_t rank;    /* of a list, or DX_DYNAMIC; 0 otherwise */
    uint32_t offset; /* of an output: see dx_run */
    bool is_read;    /* false for an input that is never looked at, or a parameter never used */
    bool is_signed;  /* for a parameter: it may be negative */
    bool is_data;    /* for a parameter: it depends on data, so dx_run_partial can do without it */
    uint8_t reserved[9];
} dx_port;

DX_API size_t dx_input_count(const dx_program *program);
DX_API size_t dx_parameter_count(const dx_program *program);
DX_API size_t dx_output_count(const dx_program *program);
DX_API dx_port dx_input_port(const dx_program *program, size_t index);

/** Parameters come as declared or first written, used or not. */
DX_API dx_port dx_parameter_port(const dx_program *program, size_t index);
DX_API dx_port dx_output_port(const dx_program *program, size_t index);

/* Whether a port has this name, and then its index. The empty name finds none. */

DX_API bool dx_find_input(const dx_program *program, dx_text name, size_t *index);
DX_API bool dx_find_parameter(const dx_program *program, dx_text name, size_t *index);
DX_API bool dx_find_output(const dx_program *program, dx_text name, size_t *index);

/**
 * The names in the inputs' signatures, such as `batch`, in order. Past the last the text is empty.
 * The program owns it. One that was compiled by release 1.1 or before has none.
 */
DX_API dx_text dx_axis_name(const dx_program *program, size_t index);

/** The `int64_t` words of working memory that a run needs. */
DX_API size_t dx_work_count(const dx_program *program);

/**
 * Checks the inputs and guards, then computes every output into `work`, which
 * needs no initialising and must not overlap the other arrays. DX_MISS if a
 * traced decision fails.
 *
 * Every count is checked. A program that declares its inputs takes just those;
 * one that only mentions `in0`, `in1` and so on ignores any further ones.
 *
 * An output starts at `work[offset]`, with the `offset` of its port: a number,
 * the elements of a list, or for a rank of DX_DYNAMIC the rank and then the sizes.
 */
DX_API dx_status dx_run(const dx_program *program, const dx_dims *inputs, size_t input_count,
                        const int64_t *parameters, size_t parameter_count, int64_t *work,
                        size_t work_count, dx_error *error);

/** The value of a parameter, or of a name in the inputs' signatures. */
typedef struct dx_named_value {
    dx_text name;
    int64_t value;
} dx_named_value;

/** The rank of an input that dx_complete_inputs is to work out. */
#define DX_LEFT_OUT SIZE_MAX

/**
 * Before a run: works out the inputs that are left out, from their signatures, the `values` and
 * the other inputs. Those then point into `sizes`, which has dx_work_count words and is not the
 * run's `work`. `values` holds the parameters too, but for any that depend on data.
 *
 * DX_ERROR_ARGUMENT names all that is missing, or a name that the program lacks or that has two
 * values. DX_ERROR_SHAPE if an input contradicts a value. The other checks are left to the run.
 */
DX_API dx_status dx_complete_inputs(const dx_program *program, dx_dims *inputs, size_t input_count,
                                    const dx_named_value *values, size_t value_count,
                                    int64_t *sizes, size_t size_count, dx_error *error);

/** dx_run as far as the last guard, with no message and no outputs: for a trace cache. */
DX_API dx_status dx_accepts(const dx_program *program, const dx_dims *inputs, size_t input_count,
                            const int64_t *parameters, size_t parameter_count, int64_t *work,
                            size_t work_count);

/**
 * dx_run before the data is seen. Parameter `i` is read only if `is_given[i]`, and
 * one that is not given must be a data-dependent size: see dx_add_data_size.
 * If `is_given` is NULL, all the others are given and none of those.
 *
 * It computes every size that does not depend on what is missing. Each other word
 * of an output is DX_DYNAMIC; where that is a list's rank, dx_output_dims gives NULL
 * for its sizes. It fails if no data could pass the guards, and if a bounded search
 * cannot tell, no output is known. Where no search is needed, it costs little more than dx_run.
 */
DX_API dx_status dx_run_partial(const dx_program *program, const dx_dims *inputs,
                                size_t input_count, const int64_t *parameters, const bool *is_given,
                                size_t parameter_count, int64_t *work, size_t work_count,
                                dx_error *error);

/**
 * After a successful dx_run_partial, and no other run: whether an element of a list output
 * is known, or with `element` 0, a number or condition. False past the last of either.
 */
DX_API bool dx_output_is_known(const dx_program *program, const int64_t *work, size_t index,
                               size_t element);

/** An integer output after a successful run, or a condition as 0 or 1. 0 for any other index. */
DX_API int64_t dx_output_value(const dx_program *program, const int64_t *work, size_t index);

/**
 * A list output after a successful run; of rank 0 for any other index. It points
 * into `work`, and equal outputs share storage.
 */
DX_API dx_dims dx_output_dims(const dx_program *program, const int64_t *work, size_t index);

#ifdef __cplusplus
}
#endif

#endif
