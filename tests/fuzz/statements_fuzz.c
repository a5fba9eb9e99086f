/* `.dx` text: what compiles also saves, loads and runs, and means what `check` prints of it. */
#include <stdlib.h>

#include "fuzz/fuzz.h"

enum { BUDGET = 20000 };

static void expect_same_when_checked(dx_context *cx, dx_scope *scope, const dx_program *program,
                                     dx_text source)
{
    size_t length = dx_print_scope(scope, NULL, 0);
    dx_error error;

    if (length == 0) {
        dx_take_error(cx, NULL);
        return;
    }
    char *text = allocate(length + 1);
    if (take_outcome(cx, dx_print_scope(scope, text, length + 1) != length, source) == DX_OK) {
        dx_program *checked = dx_compile_text((dx_text){text, length}, NULL, &error);

        /* A second look may find that no input passes, but it must understand the text. */
        if (checked)
            expect_same_outputs(program, checked);
        else
            EXPECT(error.code != DX_ERROR_SYNTAX && error.code != DX_ERROR_TYPE &&
                   error.code != DX_ERROR_NAME);
        dx_program_free(checked);
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_text source = {(const char *)data, size};
    dx_context *cx = new_context();
    dx_scope *scope = dx_scope_new(cx);

    dx_set_budget(scope, BUDGET);
    dx_parse_statements(scope, source);
    dx_program *program = dx_compile(scope);
    if (take_outcome(cx, !program, source) == DX_OK) {
        exercise(program);
        take_outcome(cx, dx_print_size_rules(scope, NULL, 0) == 0, source);
        if (dx_output_count(program) > 0)
            expect_same_when_checked(cx, scope, program, source);
    }
    dx_program_free(program);
    dx_scope_free(scope);
    dx_context_free(cx);
    return 0;
}
