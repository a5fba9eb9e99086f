/* Compiled programs, with the checksum repaired: whatever the verifier lets through is safe. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "runtime/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *bytes = memcpy(allocate(size), data, size);
    dx_error error;

    dx_seal(bytes, size);
    dx_program *program = dx_program_load(bytes, size, NULL, &error);
    free(bytes);
    if (program)
        exercise(program);
    else
        EXPECT(error.code == DX_ERROR_FORMAT || error.code == DX_ERROR_VERSION);
    dx_program_free(program);
    return 0;
}
