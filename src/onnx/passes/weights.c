/* The tensors that a model stores: their bytes, and the other files that hold them. */
#include "base/arithmetic.h"
#include "onnx/passes/buffers.h"
#include "onnx/wire/protobuf.h"

/* TensorProto.external_data, and the two fields of each entry. */
enum {
    EXTERNAL_ENTRY = DXO_KEY(13, DXO_BYTES),
    EXTERNAL_KEY = DXO_KEY(1, DXO_BYTES),
    EXTERNAL_VALUE = DXO_KEY(2, DXO_BYTES)
};

/* `owner` is the node whose attribute it is, or NULL for an initializer. */
typedef void stored_visitor(void *state, const dxo_stored_tensor *tensor, const dxo_node *owner);

/* In every graph, and once in each function that is called. */
static void visit_stored_tensors(const dxo_model *model, dxo_arena *arena, stored_visitor *visit,
                                 void *state)
{
    DX_VECTOR(const dxo_graph *) graphs = {0};
    bool *is_met = DXO_NEW(arena, bool, model->operator_count);

    DXO_PUSH(arena, &graphs, model->graph);
    while (graphs.count > 0) {
        const dxo_graph *graph = graphs.items[--graphs.count];

        for (size_t i = 0; i < graph->variables.count; i++)
            if (graph->variables.items[i]->initializer)
                visit(state, graph->variables.items[i]->initializer, NULL);
        for (size_t i = 0; i < graph->nodes.count; i++) {
            const dxo_node *node = graph->nodes.items[i];

            for (size_t k = 0; k < node->attributes.count; k++) {
                const dxo_attribute *attribute = &node->attributes.items[k];

                if (attribute->graph)
                    DXO_PUSH(arena, &graphs, attribute->graph);
                else if (attribute->tensor)
                    visit(state, attribute->tensor, node);
            }
            if (node->op->function && !is_met[node->op->id])
                DXO_PUSH(arena, &graphs, node->op->function);
            is_met[node->op->id] = true;
        }
    }
}

/* A sparse tensor counts as the dense one that it stands for. The operators of ai.onnx.ml keep
 * their trees and coefficients in attributes. */
static void add_weight(void *state, const dxo_stored_tensor *tensor, const dxo_node *owner)
{
    int64_t *bytes = state, elements, bits;

    if (owner && !dx_is_same_text(owner->op->name, dx_string("Constant")) &&
        !dx_is_same_text(owner->op->domain, dx_string("ai.onnx.ml")))
        return;
    if (dx_checked_product(tensor->dims.dims, tensor->dims.rank, &elements) != DX_OK ||
        !dx_checked_mul(elements, dxo_element_bits(tensor->element_type), &bits) ||
        !dx_checked_add(*bytes, dx_ceil_quotient(dx_greater(bits, 0), 8), bytes))
        *bytes = INT64_MAX;
}

int64_t dxo_weight_bytes(const dxo_model *model, dxo_arena *scratch)
{
    int64_t bytes = 0;

    visit_stored_tensors(model, scratch, add_weight, &bytes);
    return bytes;
}

typedef struct external_files {
    dx_onnx_model *model;
    dxo_table listed;
    DX_VECTOR(dx_text) paths;
} external_files;

/* Empty unless the entry is the location. */
static dx_text location_in(dx_text entry)
{
    dx_text key = {0}, value = {0};

    for (dxo_field field; dxo_next_field(&entry, &field);) {
        if (field.key == EXTERNAL_KEY)
            key = field.bytes;
        else if (field.key == EXTERNAL_VALUE)
            value = field.bytes;
    }
    return dx_is_same_text(key, dx_string("location")) ? value : (dx_text){0};
}

static void add_external_file(void *state, const dxo_stored_tensor *tensor, const dxo_node *owner)
{
    external_files *files = state;
    dxo_arena *arena = &files->model->arena;
    dx_text rest = tensor->source;

    (void)owner;
    for (dxo_field field; tensor->is_external && dxo_next_field(&rest, &field);) {
        dx_text path = field.key == EXTERNAL_ENTRY ? location_in(field.bytes) : (dx_text){0};

        if (path.length > 0 && !dxo_table_find(&files->listed, path)) {
            *dxo_table_place(arena, &files->listed, path) = files;
            DXO_PUSH(arena, &files->paths, path);
        }
    }
}

static void list_external_files(void *argument)
{
    external_files *files = argument;

    visit_stored_tensors(&files->model->graphs, &files->model->arena, add_external_file, files);
}

dx_status dx_onnx_external_files(dx_onnx_model *model, const dx_text **paths, size_t *count,
                                 dx_error *error)
{
    external_files files = {.model = model};

    if (!model || !paths || !count)
        return dx_set_error(error, DX_ERROR_ARGUMENT,
                            "dx_onnx_external_files needs a model, and places for its results");

    dx_status status = dxo_serve(model, list_external_files, &files, error);

    *paths = files.paths.items;
    *count = status == DX_OK ? files.paths.count : 0;
    return status;
}
