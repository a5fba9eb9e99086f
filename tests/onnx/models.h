/* A model for each test, on top of its context and scope. */
#ifndef TESTS_ONNX_MODELS_H
#define TESTS_ONNX_MODELS_H

#include <stdlib.h>

#include <dimexpr/onnx.h>

#include "onnx/model_text.h"
#include "support/fixture.h"

static dx_onnx_model *model;
static dx_error failure;

static inline void drop_model(void)
{
    dx_onnx_free(model);
    model = NULL;
    failure = (dx_error){0};
}

static inline void use_models(TCase *tests)
{
    use_fixture(tests);
    tcase_add_checked_fixture(tests, NULL, drop_model);
}

/* Each says whether it succeeded, and leaves its error in `failure`. */

static inline bool load_bytes(bytes file)
{
    drop_model();
    model = dx_onnx_load(file.data, file.size, NULL, &failure);
    free(file.data);
    return model != NULL;
}

static inline bool load(const char *text)
{
    return load_bytes(model_from_text(text));
}

static inline bool infer(unsigned flags)
{
    return dx_onnx_infer(model, scope, flags, &failure) == DX_OK;
}

static inline void read_model(const char *text)
{
    ck_assert_msg(load(text) && infer(0), "%s: %s", text, failure.message);
}

static inline void expect_failure(dx_status code, const char *part)
{
    ck_assert_msg(failure.code == code && strstr(failure.message, part),
                  "status %d, \"%s\", and not %d, \"%s\"", failure.code, failure.message, code,
                  part);
}

static inline dx_onnx_tensor tensor_named(const char *name)
{
    size_t index = 0;

    ck_assert_msg(dx_onnx_find_tensor(model, dx_string(name), &index), "no tensor %s", name);
    return dx_onnx_tensor_at(model, index);
}

#endif
