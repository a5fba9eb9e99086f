/* A host of the whole library, in what C and C++ share. It saves a program for run.c. */
#include <stdio.h>

#include <dimexpr/dimexpr.h>

int main(void)
{
    unsigned char bytes[4096];
    dx_error error;
    dx_program *program = dx_compile_text(dx_string("in0.d0 * in0.d1 // 2"), NULL, &error);

    if (!program) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    size_t size = dx_program_save(program, 0, bytes, sizeof bytes);
    dx_program_free(program);
    return size > sizeof bytes || fwrite(bytes, 1, size, stdout) != size;
}
