/*
 * Plans the memory of a small network once, for any number of tokens, and saves the program.
 * arena.c runs it.
 *
 *     arena_compiler [FILE]
 */
#include <stdio.h>
#include <stdlib.h>

#include <dimexpr/dimexpr.h>

#include "arena_graph.h"

enum { NODE_COUNT = TENSOR_COUNT - INPUT_COUNT, MOST_BYTES = 65536 };

static dx_expr infer_shape(dx_scope *scope, const struct node *node, const dx_expr *shapes)
{
    dx_expr left = shapes[node->left], right = shapes[node->right];
    dx_text origin = dx_string("network");

    if (node->operation == MATMUL_TRANSPOSED)
        right = dx_transpose(scope, right, 0, 1, origin);
    if (node->operation == ADD || node->operation == RELU)
        return left;
    return dx_matmul(scope, left, right, origin);
}

/* No call here is checked: the first error stays in the context until it is taken. */
static dx_program *compile_network(dx_context *cx, dx_scope *scope)
{
    const int64_t weights[INPUT_COUNT][2] = {{0}, {WIDTH, WIDTH}, {WIDTH, WIDE}, {WIDE, WIDTH}};
    dx_expr shapes[TENSOR_COUNT], offsets[NODE_COUNT];
    dx_buffer buffers[NODE_COUNT];

    dx_expr signature[] = {dx_symbol(cx, dx_string("count")), dx_constant(cx, WIDTH)};
    shapes[TOKENS] = dx_add_input(scope, dx_string("tokens"), dx_list(cx, signature, 2));
    for (int i = QUERY_WEIGHTS; i < INPUT_COUNT; i++)
        shapes[i] = dx_constant_list(cx, (dx_dims){weights[i], 2});

    /* A tensor lives from the step that makes it to the last that reads it. */
    for (uint32_t step = INPUT_COUNT; step < TENSOR_COUNT; step++) {
        const struct node *node = &nodes[step];

        shapes[step] = infer_shape(scope, node, shapes);
        buffers[step - INPUT_COUNT] =
            (dx_buffer){dx_shape_bytes(cx, shapes[step], sizeof(float)), step, step};
        if (node->left >= INPUT_COUNT)
            buffers[node->left - INPUT_COUNT].last = step;
        if (node->right >= INPUT_COUNT)
            buffers[node->right - INPUT_COUNT].last = step;
    }

    dx_expr arena = dx_plan_memory(scope, buffers, NODE_COUNT, NULL, offsets);
    dx_add_output(scope, dx_string("arena"), arena);
    for (int i = 0; i < NODE_COUNT && dx_is_valid(arena); i++) {
        dx_add_output(scope, dx_string(NULL), shapes[INPUT_COUNT + i]);
        dx_add_output(scope, dx_string(NULL), offsets[i]);
    }
    return dx_compile(scope);
}

static bool save(const dx_program *program, const char *path)
{
    static char bytes[MOST_BYTES];
    size_t size = dx_program_save(program, 0, bytes, sizeof bytes);
    FILE *file = size <= sizeof bytes ? fopen(path, "wb") : NULL;
    bool is_written = file && fwrite(bytes, 1, size, file) == size;

    if (file && fclose(file) == 0 && is_written)
        return true;
    fprintf(stderr, "%s could not be written\n", path);
    return false;
}

int main(int argc, char **argv)
{
    dx_context *cx = dx_context_new(NULL);
    dx_error error;

    if (!cx)
        return EXIT_FAILURE;
    dx_scope *scope = dx_scope_new(cx);
    dx_program *program = compile_network(cx, scope);
    if (dx_take_error(cx, &error) != DX_OK)
        fprintf(stderr, "%s\n", error.message);
    dx_scope_free(scope);
    dx_context_free(cx);

    bool is_saved = program && save(program, argc > 1 ? argv[1] : "arena.dxp");
    dx_program_free(program);
    return is_saved ? EXIT_SUCCESS : EXIT_FAILURE;
}
