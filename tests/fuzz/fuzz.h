/* What the fuzz targets share. A target aborts where the library breaks a promise. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <dimexpr/dimexpr.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EXPECT(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
_Noreturn void fail_at(const char *file, int line, const char *condition);

/* Memory of exactly this size, so that a sanitizer sees its end. Never NULL. */
void *allocate(size_t size);

/* A context with little memory, so that no input is slow for long. */
dx_context *new_context(void);

/* Checks that an error has a code, a message of one line, and a span inside `source`. */
void expect_sound_error(const dx_error *error, dx_text source);

/* Takes the pending error, and checks that there is one exactly if the call `has_failed`. */
dx_status take_outcome(dx_context *cx, bool has_failed, dx_text source);

/* Saves, loads, emits and runs a program. */
void exercise(const dx_program *program);

/*
 * Runs both on the same sizes. Where `program` succeeds `other` must give the
 * same outputs, unless it overflows.
 */
void expect_same_outputs(const dx_program *program, const dx_program *other);

#endif
