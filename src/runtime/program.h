/*
 * A program in memory: its image, and the faster instructions derived from that.
 *
 * The instructions only ever find the answer of a run in which nothing goes wrong.
 * At the first doubt they hand over to dx_run_carefully, which starts again on the
 * image. So an instruction may give up where its steps would not, but never the reverse.
 */
#ifndef DX_RUNTIME_PROGRAM_H
#define DX_RUNTIME_PROGRAM_H

#include "runtime/data_needs.h"
#include "runtime/name_index.h"

/* Most instructions fuse up to four steps: `to = ending(source * factor + addend)`. */
typedef enum dx_source {
    DX_SOURCE_WORD,       /* a */
    DX_SOURCE_SUM,        /* a + b */
    DX_SOURCE_DIFFERENCE, /* a - b */
    DX_SOURCE_PRODUCT,    /* a * b */
    DX_SOURCE_COUNT
} dx_source;

typedef enum dx_ending {
    DX_ENDING_KEEP,    /* x */
    DX_ENDING_SHIFT,   /* x >> shift */
    DX_ENDING_MASK,    /* x & first */
    DX_ENDING_DIVIDE,  /* x // first, which is x * second >> shift for a small x */
    DX_ENDING_CLAMP,   /* min(max(x, first), second) */
    DX_ENDING_TEST,    /* whether x - first <= second, both taken modulo 2**64 */
    DX_ENDING_REQUIRE, /* x, which must pass that test */
    DX_ENDING_COUNT
} dx_ending;

/* A dividend is small if it is not negative and has at most this many bits. */
enum { DX_SMALL_BITS = 31 };

/* The instructions that are not fused. a, b and `to` are words of working memory unless said. */
#define DX_SIMPLE_HANDLERS(X)                                                                  \
    X(DONE)    /* ends the run */                                                              \
    X(INPUT)   /* checks the input `first` bytes on, of rank b to b + second; copies b axes */ \
    X(INPUT_1) /* the same, quicker where b is 1 */                                            \
    X(INPUT_2)                                                                                 \
    X(INPUT_3)                                                                                 \
    X(INPUT_4)                                                                                 \
    X(PARAMETERS_1) /* copies one parameter from a on, which must not be negative */           \
    X(PARAMETERS_2)                                                                            \
    X(PARAMETERS_3)                                                                            \
    X(PARAMETERS_4)                                                                            \
    X(SIGNED)    /* copies parameter a */                                                      \
    X(SET)       /* stores three constants: `addend` at `to`, `first` at a, `second` at b */   \
    X(LAST_AXIS) /* the rest are the steps of the same names */                                \
    X(RANK)                                                                                    \
    X(NUMEL)                                                                                   \
    X(FLOORDIV)                                                                                \
    X(MOD)                                                                                     \
    X(CEILDIV)                                                                                 \
    X(ALIGN)                                                                                   \
    X(MIN)                                                                                     \
    X(MAX)                                                                                     \
    X(COMPUTE)  /* any other step: the opcode `first`, on a and b */                           \
    X(SELECT)   /* a if the word `first` else b */                                             \
    X(COPY)     /* the rank and sizes of input a */                                            \
    X(ON_RUNS)  /* step a of the image, which takes runs */                                    \
    X(ASSEMBLE) /* GATHER, and then the lists of any length */                                 \
    X(GATHER)   /* fills in the `a` results from the program's `sources`, and ends the run */

/* The fused instructions, by source, whether it is scaled, and ending. Every source has KEEP and a
 * word has every ending, so two of them make any other. The rest are those common in models. */
/* clang-format off */
#define DX_FUSED_HANDLERS(X)                                                                  \
    X(WORD, 0, SHIFT) X(WORD, 0, MASK) X(WORD, 0, DIVIDE) X(WORD, 0, CLAMP) X(WORD, 0, TEST)  \
    X(WORD, 1, SHIFT) X(WORD, 1, MASK) X(WORD, 1, DIVIDE) X(WORD, 1, CLAMP) X(WORD, 1, TEST)  \
    X(WORD, 0, REQUIRE) X(WORD, 1, REQUIRE) X(WORD, 1, KEEP)                                  \
    X(SUM, 0, KEEP) X(SUM, 1, KEEP) X(SUM, 0, TEST)                                           \
    X(DIFFERENCE, 0, KEEP) X(DIFFERENCE, 0, TEST) X(DIFFERENCE, 0, REQUIRE)                   \
    X(PRODUCT, 0, KEEP) X(PRODUCT, 1, KEEP) X(PRODUCT, 0, SHIFT) X(PRODUCT, 0, TEST)          \
    X(PRODUCT, 0, REQUIRE)
/* clang-format on */

#define DX_NAME_HANDLER(name) DX_DO_##name,
#define DX_NAME_FUSION(source, is_scaled, ending) DX_DO_##source##is_scaled##ending,
typedef enum dx_handler {
    DX_SIMPLE_HANDLERS(DX_NAME_HANDLER) DX_FUSED_HANDLERS(DX_NAME_FUSION) DX_HANDLER_COUNT
} dx_handler;
#undef DX_NAME_HANDLER
#undef DX_NAME_FUSION

typedef struct dx_instruction {
    uint16_t handler;
    uint8_t shift;
    uint8_t refusal; /* the code of the check that DX_ENDING_REQUIRE stands for, or DX_OK */
    uint32_t to, a, b;
    int64_t factor, addend, first, second;
} dx_instruction;

/* Working memory holds the outputs, the registers, a bit for each that has no value, and the room
 * that a partial run needs: for the parameters that it tries, and then for its search. */
struct dx_program {
    size_t input_count, parameter_count, work_count;
    dx_image image;
    const uint32_t *sources; /* the word where instructions leave each result */
    dx_data_needs data_needs;
    dx_name_index names;
    const dx_program *acceptor; /* a twin that ends at the last check, and has no twin itself */
    dx_allocator allocator;
    size_t size; /* of the one block that holds all this */
    dx_instruction instructions[];
};

typedef struct dx_translation {
    DX_VECTOR(dx_instruction) instructions;
    uint32_t checking_count; /* of the first instructions, which end with the last check */
    uint32_t *sources;
} dx_translation;

/* Derives the instructions of a sound image. Says whether there was memory. */
bool dx_translate(const dx_image *image, dx_arena *arena, dx_translation *translation);

/* Makes a program of a sound image. It takes its allocator from `arena`, which is for scratch,
 * and does not count as that arena's memory. NULL on failure. */
dx_program *dx_make_program(const dx_image *image, dx_arena *arena);

/* Runs the image's own steps, on arrays whose counts have been checked. An acceptor stops after
 * the checks. */
DX_COLD dx_status dx_run_carefully(const dx_program *program, const dx_dims *inputs,
                                   const int64_t *parameters, int64_t *work, dx_error *error);

/* The error for a NULL program, or for the first of these counts that is wrong. */
DX_COLD dx_status dx_report_counts(const dx_program *program, size_t input_count,
                                   size_t parameter_count, size_t work_count, dx_error *error);

#endif
