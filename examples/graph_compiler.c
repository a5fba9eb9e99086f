/*
 * What a graph compiler does with dimexpr: infers the shapes of a patch
 * convolution and an attention block, proves that the residual connection fits,
 * bounds the memory, and saves one program for all the shapes. run_program.c runs it.
 *
 *     graph_compiler [FILE]
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <dimexpr/dimexpr.h>

enum { PATCH = 16, WIDTH = 768, HEADS = 12, FLOAT_BYTES = 4 };

typedef struct graph {
    dx_context *cx;
    dx_scope *scope;
    dx_expr tokens, scores, attended;
} graph;

/* [batch, channels, height, width] to [batch, WIDTH, rows, columns]. */
static dx_expr convolve(const graph *g, dx_expr image, dx_text origin)
{
    dx_expr patch = dx_constant(g->cx, PATCH);
    dx_expr pad = dx_constant(g->cx, 0);
    dx_expr dilation = dx_constant(g->cx, 1);
    dx_expr sizes[4];

    sizes[0] = dx_dim(g->cx, image, 0);
    sizes[1] = dx_constant(g->cx, WIDTH);
    for (int axis = 2; axis < 4; axis++)
        sizes[axis] =
            dx_window(g->scope, dx_dim(g->cx, image, axis), patch, patch, pad, dilation, origin);
    return dx_list(g->cx, sizes, 4);
}

/* [batch, tokens, WIDTH] to [batch, HEADS, tokens, WIDTH / HEADS]. */
static dx_expr split_heads(const graph *g, dx_expr tokens, dx_text origin)
{
    dx_named_size heads = {dx_string("h"), dx_constant(g->cx, HEADS)};

    return dx_rearrange(g->scope, tokens, dx_string("b t (h d) -> b h t d"), &heads, 1, origin);
}

/* The reverse, as frameworks write it: a transpose, then a reshape with a hole. */
static dx_expr merge_heads(const graph *g, dx_expr heads, dx_text origin)
{
    dx_expr swapped = dx_transpose(g->scope, heads, 1, 2, origin);
    dx_expr target[3];

    target[0] = dx_dim(g->cx, swapped, 0);
    target[1] = dx_hole(g->cx);
    target[2] = dx_constant(g->cx, WIDTH);
    return dx_reshape(g->scope, swapped, dx_list(g->cx, target, 3), origin);
}

/* No call here is checked: the first error stays in the context until it is taken. */
static void infer_shapes(graph *g)
{
    dx_scope *scope = g->scope;
    dx_expr signature = dx_parse(scope, dx_string("[batch, 3, height, width]"));
    dx_expr image = dx_add_input(scope, dx_string("image"), signature);
    dx_text limits = dx_string("1 <= batch <= 8 and height <= 512 and width <= 512");

    dx_require(scope, dx_parse(scope, limits), dx_string("limits"));

    dx_text origin = dx_string("embed");
    dx_expr features = convolve(g, image, origin);
    g->tokens = dx_transpose(scope, dx_flatten(scope, features, 2, 3, origin), 1, 2, origin);

    origin = dx_string("attention");
    dx_expr heads = split_heads(g, g->tokens, origin);
    g->scores = dx_matmul(scope, heads, dx_transpose(scope, heads, -2, -1, origin), origin);
    g->attended = merge_heads(g, dx_matmul(scope, g->scores, heads, origin), origin);
}

static bool report(const graph *g)
{
    char scores[256];
    bool fits = false;
    int64_t bytes = DX_DYNAMIC;

    dx_print(g->cx, g->scores, scores, sizeof scores);
    dx_prove_equal(g->scope, g->attended, g->tokens, &fits);
    if (dx_most_bytes(g->scope, g->scores, FLOAT_BYTES, &bytes) != DX_OK)
        return false;
    printf("scores: %s\n", scores);
    printf("the residual connection %s\n", fits ? "always fits" : "needs a check");
    printf("the scores take at most %" PRId64 " bytes\n", bytes);
    return fits && bytes != DX_DYNAMIC;
}

static bool save(const dx_program *program, const char *path)
{
    size_t size = dx_program_save(program, 0, NULL, 0);
    void *bytes = malloc(size);
    FILE *file = bytes ? fopen(path, "wb") : NULL;
    bool is_saved =
        file && fwrite(bytes, 1, dx_program_save(program, 0, bytes, size), file) == size;

    if (!file || fclose(file) != 0 || !is_saved) {
        perror(path);
        is_saved = false;
    }
    free(bytes);
    return is_saved;
}

int main(int argc, char **argv)
{
    graph g = {.cx = dx_context_new(NULL)};
    dx_error error;

    if (!g.cx)
        return EXIT_FAILURE;
    g.scope = dx_scope_new(g.cx);
    infer_shapes(&g);
    bool is_planned = report(&g);
    dx_add_output(g.scope, dx_string("tokens"), g.tokens);
    dx_add_output(g.scope, dx_string("scores"), g.scores);

    dx_program *program = dx_compile(g.scope);
    if (dx_take_error(g.cx, &error) != DX_OK)
        fprintf(stderr, "%s\n", error.message);
    dx_scope_free(g.scope);
    dx_context_free(g.cx);

    bool is_done = is_planned && program && save(program, argc > 1 ? argv[1] : "block.dxp");
    dx_program_free(program);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
