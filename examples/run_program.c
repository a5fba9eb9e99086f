/*
 * What an inference engine does with dimexpr: loads the program that
 * graph_compiler.c saved, and runs it on each request. It links only the runtime.
 *
 *     run_program [FILE]
 */
#include <stdio.h>
#include <stdlib.h>

#include <dimexpr/runtime.h>

enum { MOST_BYTES = 65536, WORDS = 256 };

static dx_program *load(const char *path)
{
    static char bytes[MOST_BYTES];
    FILE *file = fopen(path, "rb");
    dx_error error;

    if (!file) {
        perror(path);
        return NULL;
    }
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    /* A file that was read only in part is refused here too. */
    dx_program *program = dx_program_load(bytes, size, NULL, &error);
    if (!program)
        fprintf(stderr, "%s: %s\n", path, error.message);
    return program;
}

/* Prints every shape of the graph for one image, or why the graph cannot take it. */
static bool serve(const dx_program *program, const int64_t image[4])
{
    dx_dims input = {image, 4};
    int64_t work[WORDS];
    char text[256];
    dx_error error;

    dx_dims_print(input, text, sizeof text);
    printf("image %s\n", text);
    if (dx_run(program, &input, 1, NULL, 0, work, WORDS, &error) != DX_OK) {
        printf("  refused: %s\n", error.message);
        return false;
    }
    for (size_t i = 0; i < dx_output_count(program); i++) {
        dx_dims_print(dx_output_dims(program, work, i), text, sizeof text);
        printf("  %s = %s\n", dx_output_port(program, i).name.data, text);
    }
    return true;
}

int main(int argc, char **argv)
{
    const int64_t photo[] = {2, 3, 224, 320}, icon[] = {1, 3, 8, 8};
    dx_program *program = load(argc > 1 ? argv[1] : "block.dxp");
    bool is_as_expected = program && serve(program, photo) && !serve(program, icon);

    dx_program_free(program);
    return is_as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
