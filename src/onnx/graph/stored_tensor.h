/* A tensor that the file holds. Its elements stay there until someone reads them. */
#ifndef DXO_STORED_TENSOR_H
#define DXO_STORED_TENSOR_H

#include <dimexpr/core.h>

/* The element types that the code names, by their numbers in TensorProto.DataType. */
enum {
    DXO_FLOAT = 1,
    DXO_UINT8 = 2,
    DXO_INT8 = 3,
    DXO_UINT16 = 4,
    DXO_INT16 = 5,
    DXO_INT32 = 6,
    DXO_INT64 = 7,
    DXO_STRING = 8,
    DXO_BOOL = 9,
    DXO_FLOAT16 = 10,
    DXO_DOUBLE = 11,
    DXO_UINT32 = 12,
    DXO_UINT64 = 13,
    DXO_BFLOAT16 = 16
};

/* The width of an integer type, negative if it is signed; 0 for any other type. */
int dxo_integer_bits(int32_t type);

/* The bits of an element; 0 for strings, and for a type that is not known. */
int dxo_element_bits(int32_t type);

typedef struct dxo_stored_tensor {
    int32_t element_type;
    dx_dims dims;
    dx_text raw;       /* the elements, little-endian, unless they are listed */
    uint32_t list_key; /* of the field of `source` that lists them, or 0 */
    bool is_sparse;
    bool is_external; /* its elements are in another file */
    dx_text source;
} dxo_stored_tensor;

/*
 * Reads the elements, each as its bits: an integer's with the sign extended, and a float's as in
 * IEEE 754. False unless the file holds just `count`. None are read of a weight (see
 * DX_ONNX_MAX_ELEMENTS), an external or sparse tensor, strings, or a type that is not named above.
 */
bool dxo_read_stored(const dxo_stored_tensor *tensor, size_t count, int64_t *bits);

/* The least and the greatest element of an integer tensor; false if there are none to read. */
bool dxo_read_stored_range(const dxo_stored_tensor *tensor, int64_t *least, int64_t *greatest);

#endif
