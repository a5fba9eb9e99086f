/* Programs made step by step, without the compiler, whose simplifier would avoid most cases. */
#ifndef TESTS_SUPPORT_IMAGES_H
#define TESTS_SUPPORT_IMAGES_H

#include "runtime/image.h"

typedef struct image_builder {
    dx_image image;
    dx_error error;
    dx_memory memory;
    dx_arena arena;
} image_builder;

/* Starts an image with this many signed parameters. */
void begin_image(image_builder *builder, uint32_t parameter_count);

/* Each returns its register. */
uint32_t add_image_step(image_builder *builder, uint32_t opcode, uint32_t a, uint32_t b,
                        uint32_t c);
uint32_t add_image_constant(image_builder *builder, int64_t value);

void add_image_output(image_builder *builder, uint32_t reg);

/* Verifies the image. The caller frees the program. */
dx_program *finish_image(image_builder *builder);

/* A program with every kind of input, step, check and output. The caller frees it. */
dx_program *random_program(uint64_t *state);

/* Usually small; otherwise near a power of two where some operator or fast path changes. */
int64_t random_operand(uint64_t *state);

#endif
