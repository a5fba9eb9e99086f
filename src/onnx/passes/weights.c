/* The bytes of the tensors that a model stores. */
#include "base/arithmetic.h"
#include "onnx/passes/buffers.h"

typedef struct weight_count {
    dxo_arena *scratch;
    DX_VECTOR(const dxo_graph *) graphs; /* that are still to be counted */
    bool *has_met_function;              /* by the operator's id */
    int64_t bytes;
} weight_count;

/* A sparse tensor counts as the dense one that it stands for. */
static void count_tensor(weight_count *count, const dxo_stored_tensor *tensor)
{
    int64_t elements, bits;

    if (!tensor)
        return;
    if (dx_checked_product(tensor->dims.dims, tensor->dims.rank, &elements) != DX_OK ||
        !dx_checked_mul(elements, dxo_element_bits(tensor->element_type), &bits) ||
        !dx_checked_add(count->bytes, dx_ceil_quotient(dx_greater(bits, 0), 8), &count->bytes))
        count->bytes = INT64_MAX;
}

/* The operators of ai.onnx.ml keep their trees and coefficients in attributes. */
static void count_node(weight_count *count, const dxo_node *node)
{
    const dxo_operator *op = node->op;
    bool holds_weights = dx_is_same_text(op->name, dx_string("Constant")) ||
                         dx_is_same_text(op->domain, dx_string("ai.onnx.ml"));

    for (size_t i = 0; i < node->attributes.count; i++) {
        const dxo_attribute *attribute = &node->attributes.items[i];

        if (attribute->graph)
            DXO_PUSH(count->scratch, &count->graphs, attribute->graph);
        else if (holds_weights)
            count_tensor(count, attribute->tensor);
    }
    if (op->function && !count->has_met_function[op->id])
        DXO_PUSH(count->scratch, &count->graphs, op->function);
    count->has_met_function[op->id] = true;
}

int64_t dxo_weight_bytes(const dxo_model *model, dxo_arena *scratch)
{
    weight_count count = {scratch,
                          .has_met_function = DXO_NEW(scratch, bool, model->operator_count)};

    DXO_PUSH(scratch, &count.graphs, model->graph);
    while (count.graphs.count > 0) {
        const dxo_graph *graph = count.graphs.items[--count.graphs.count];

        for (size_t i = 0; i < graph->variables.count; i++)
            count_tensor(&count, graph->variables.items[i]->initializer);
        for (size_t i = 0; i < graph->nodes.count; i++)
            count_node(&count, graph->nodes.items[i]);
    }
    return count.bytes;
}
