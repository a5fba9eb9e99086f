/* Stands in for libFuzzer in the ordinary tests: runs a target on each file named. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

static void replay(const char *path)
{
    FILE *file = fopen(path, "rb");

    fprintf(stderr, "%s\n", path);
    EXPECT(file && fseek(file, 0, SEEK_END) == 0);
    long length = ftell(file);
    EXPECT(length >= 0 && fseek(file, 0, SEEK_SET) == 0);

    size_t size = (size_t)length;
    uint8_t *data = allocate(size);
    EXPECT(fread(data, 1, size, file) == size);
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1);
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return 0;
}
