/*
 * A tiny engine that runs in the plan that arena_compiler.c saved. For each request, one dx_run
 * gives every shape and offset, and one allocation holds every tensor. It links only the runtime.
 *
 * It checks itself: each request runs again with the tensors side by side, and the results agree.
 *
 *     arena [FILE]
 */
#include <stdio.h>
#include <stdlib.h>

#include <dimexpr/runtime.h>

#include "arena_graph.h"

enum { MOST_BYTES = 65536, WORDS = 256, MOST_TOKENS = 300 };

typedef struct matrix {
    float *at;
    size_t rows, columns;
} matrix;

static size_t bytes_of(matrix m)
{
    return m.rows * m.columns * sizeof(float);
}

static float element_of(operation kind, matrix left, matrix right, size_t row, size_t column)
{
    size_t at = row * left.columns + column;
    float sum = 0;

    if (kind == ADD)
        return left.at[at] + right.at[at];
    if (kind == RELU)
        return left.at[at] > 0 ? left.at[at] : 0;
    for (size_t k = 0; k < left.columns; k++)
        sum += left.at[row * left.columns + k] *
               right.at[kind == MATMUL ? k * right.columns + column : column * right.columns + k];
    return sum;
}

static void run_network(const matrix *tensors)
{
    for (int step = INPUT_COUNT; step < TENSOR_COUNT; step++) {
        const struct node *node = &nodes[step];
        matrix left = tensors[node->left], right = tensors[node->right], made = tensors[step];

        for (size_t row = 0; row < made.rows; row++)
            for (size_t column = 0; column < made.columns; column++)
                made.at[row * made.columns + column] =
                    element_of(node->operation, left, right, row, column);
    }
}

/* Runs the network again with no memory shared, and says whether that gives the same result. */
static bool check_result(matrix *tensors, size_t arena_bytes)
{
    matrix planned = tensors[RESULT];
    size_t bytes = 0;

    for (int i = INPUT_COUNT; i < TENSOR_COUNT; i++)
        bytes += bytes_of(tensors[i]);
    float *apart = malloc(bytes), *next = apart;
    if (!apart)
        return false;
    for (int i = INPUT_COUNT; i < TENSOR_COUNT; next += tensors[i].rows * tensors[i].columns, i++)
        tensors[i].at = next;
    run_network(tensors);

    bool is_same = true;
    for (size_t i = 0; i < planned.rows * planned.columns; i++)
        is_same &= planned.at[i] == tensors[RESULT].at[i];
    printf("%3zu tokens: %6zu bytes, for tensors of %6zu; %s\n", planned.rows, arena_bytes, bytes,
           is_same ? "the same result" : "ANOTHER RESULT");
    free(apart);
    return is_same;
}

static bool serve(const dx_program *plan, matrix *tensors)
{
    int64_t shape[] = {(int64_t)tensors[TOKENS].rows, WIDTH}, work[WORDS];
    dx_dims input = {shape, 2};
    dx_error error;

    if (dx_run(plan, &input, 1, NULL, 0, work, WORDS, &error) != DX_OK) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    /* Kernels that need the offsets' alignment in their addresses want aligned_alloc here. */
    size_t arena_bytes = (size_t)dx_output_value(plan, work, ARENA_OUTPUT);
    float *arena = malloc(arena_bytes);
    if (!arena)
        return false;
    for (int i = INPUT_COUNT; i < TENSOR_COUNT; i++) {
        dx_dims sizes = dx_output_dims(plan, work, SHAPE_OUTPUT(i));
        size_t offset = (size_t)dx_output_value(plan, work, OFFSET_OUTPUT(i));

        tensors[i] =
            (matrix){arena + offset / sizeof(float), (size_t)sizes.dims[0], (size_t)sizes.dims[1]};
    }
    run_network(tensors);

    bool is_right = check_result(tensors, arena_bytes);
    free(arena);
    return is_right;
}

static dx_program *load(const char *path)
{
    static char bytes[MOST_BYTES];
    FILE *file = fopen(path, "rb");
    dx_error error;

    if (!file) {
        perror(path);
        return NULL;
    }
    dx_program *plan = dx_program_load(bytes, fread(bytes, 1, sizeof bytes, file), NULL, &error);
    fclose(file);
    if (!plan)
        fprintf(stderr, "%s: %s\n", path, error.message);
    return plan;
}

int main(int argc, char **argv)
{
    static float numbers[MOST_TOKENS * WIDTH]; /* stand-ins for the tokens and all the weights */
    const size_t requests[] = {1, 20, MOST_TOKENS};
    matrix tensors[TENSOR_COUNT] = {[TOKENS] = {numbers, 0, WIDTH},
                                    [QUERY_WEIGHTS] = {numbers, WIDTH, WIDTH},
                                    [UP_WEIGHTS] = {numbers, WIDTH, WIDE},
                                    [DOWN_WEIGHTS] = {numbers, WIDE, WIDTH}};
    dx_program *plan = load(argc > 1 ? argv[1] : "arena.dxp");
    bool is_right = plan != NULL;

    for (int i = 0; i < MOST_TOKENS * WIDTH; i++)
        numbers[i] = (float)(i * 7 % 11 - 5) / 8;
    for (size_t i = 0; i < sizeof requests / sizeof *requests && is_right; i++) {
        tensors[TOKENS].rows = requests[i];
        is_right = serve(plan, tensors);
    }
    dx_program_free(plan);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
