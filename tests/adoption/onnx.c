/* A host of dimexpr::onnx, in C that is also C++. It prints the rank of a model's first input. */
#include <dimexpr/onnx.h>
#include <stdio.h>

int main(void)
{
    static char bytes[1 << 16];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_onnx_model *model = dx_onnx_load(bytes, size, NULL, NULL);
    dx_status status = dx_onnx_infer(model, scope, 0, NULL);

    printf("%zu\n", dx_operand_count(cx, dx_onnx_tensor_at(model, 0).shape));
    dx_onnx_free(model);
    dx_scope_free(scope);
    dx_context_free(cx);
    return status != DX_OK;
}
