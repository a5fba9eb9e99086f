/* A host of the runtime alone, in what C and C++ share. It runs what compile.c saved. */
#include <stdio.h>

#include <dimexpr/runtime.h>

int main(void)
{
    unsigned char bytes[4096];
    int64_t sizes[] = {3, 4}, work[64];
    dx_dims input = {sizes, 2};
    dx_error error;
    dx_program *program =
        dx_program_load(bytes, fread(bytes, 1, sizeof bytes, stdin), NULL, &error);
    bool has_run = program && dx_run(program, &input, 1, NULL, 0, work, 64, &error) == DX_OK;

    if (has_run)
        printf("%d\n", (int)dx_output_value(program, work, 0));
    else
        fprintf(stderr, "%s\n", error.message);
    dx_program_free(program);
    return !has_run;
}
