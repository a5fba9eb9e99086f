/*
 * A reshape-by-expression API on DLPack tensors. The target shape is compiled
 * once, and each call gives a view of the same memory or says that it needs a copy.
 */
#include <inttypes.h>
#include <stdio.h>

#include <dimexpr/dimexpr.h>
#include <dlpack/dlpack.h>

enum { WORK_WORDS = 256 }; /* too few is an error, and dx_work_count says how many are needed */

static dx_layout layout_of(const DLTensor *tensor)
{
    size_t rank = (size_t)tensor->ndim;
    return (dx_layout){{tensor->shape, rank}, {tensor->strides, rank}, 0};
}

/*
 * Makes `view` the tensor in the shape that `target` computes; its shape and strides
 * are kept in `storage`. DX_ERROR_STRIDES means that the caller has to copy first.
 * This allocates nothing, and any number of threads may share `target`.
 */
static dx_status reshape(const dx_program *target, const DLTensor *tensor, DLTensor *view,
                         dx_layout_buffer *storage, dx_error *error)
{
    int64_t work[WORK_WORDS];
    dx_layout layout = layout_of(tensor);
    dx_status status = dx_run(target, &layout.sizes, 1, NULL, 0, work, WORK_WORDS, error);

    if (status == DX_OK)
        status = dx_layout_view(layout, dx_output_dims(target, work, 0), storage, error);
    if (status != DX_OK)
        return dx_name_operation(status, dx_string("pair_rows"), error);

    *view = *tensor;
    view->ndim = (int)storage->rank;
    view->shape = storage->sizes;
    view->strides = storage->strides;
    return DX_OK;
}

/* dx_dims_print is for sizes, and would show a stride of -1 as `?`. */
static void print_numbers(const char *title, dx_dims numbers)
{
    printf("%s[", title);
    for (size_t i = 0; i < numbers.rank; i++)
        printf("%s%" PRId64, i > 0 ? ", " : "", numbers.dims[i]);
    printf("]");
}

static dx_status show_reshape(const dx_program *target, int rank, int64_t *shape, int64_t *strides)
{
    static float elements[80]; /* a tensor starts inside, so that a stride can be negative */
    DLTensor tensor = {elements + 32, {kDLCPU, 0}, rank, {kDLFloat, 32, 1}, shape, strides, 0};
    DLTensor view = {0};
    dx_layout_buffer storage;
    dx_error error;
    dx_status status = reshape(target, &tensor, &view, &storage, &error);

    if (status == DX_OK) {
        print_numbers("a view of shape ", layout_of(&view).sizes);
        print_numbers(" with strides ", layout_of(&view).strides);
        printf("\n");
    } else {
        printf("%s: %s\n", status == DX_ERROR_STRIDES ? "copy first" : "refused", error.message);
    }
    return status;
}

int main(void)
{
    dx_error error;
    dx_program *target =
        dx_compile_text(dx_string("reshape(in0, [in0.d0 // 2, -1])"), NULL, &error);

    if (!target) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    dx_status dense = show_reshape(target, 3, (int64_t[]){4, 3, 2}, NULL);
    dx_status every_other = show_reshape(target, 2, (int64_t[]){4, 6}, (int64_t[]){12, 2});
    dx_status reversed = show_reshape(target, 2, (int64_t[]){4, 6}, (int64_t[]){-6, -1});
    dx_status transposed = show_reshape(target, 2, (int64_t[]){4, 6}, (int64_t[]){1, 4});
    dx_status odd = show_reshape(target, 2, (int64_t[]){5, 3}, NULL);
    dx_program_free(target);

    bool is_as_expected = dense == DX_OK && every_other == DX_OK && reversed == DX_OK &&
                          transposed == DX_ERROR_STRIDES && odd != DX_OK;
    return is_as_expected ? 0 : 1;
}
