#include "onnx/graph/messages.h"

enum { SHORT_LIST = 8 };

_Noreturn void dxo_fail_for_damage(const dxo_decoder *decoder)
{
    dxo_arena *arena = decoder->arena;

    if (decoder->owner)
        dxo_fail(arena->trap, DX_ERROR_FORMAT,
                 "the model is damaged: a subgraph of %s does not decode as protobuf",
                 dxo_describe_node(arena, decoder->owner).data);
    dxo_fail(arena->trap, DX_ERROR_FORMAT,
             "the model is damaged: its bytes do not decode as protobuf");
}

size_t dxo_count_fields(const dxo_decoder *decoder, dx_text message, uint32_t key)
{
    size_t count = 0;

    for (dx_text bytes; dxo_take_bytes(decoder, &message, key, &bytes);)
        count++;
    return count;
}

dxo_field dxo_field_of(const dxo_decoder *decoder, dx_text message, uint32_t key)
{
    dxo_field last = {.bytes = {"", 0}};

    for (dxo_field field; dxo_take_field(decoder, &message, &field);)
        if (field.key == key)
            last = field;
    return last;
}

/* Protobuf would merge two of them, which no writer of models relies on. */
static void keep_message(const dxo_decoder *decoder, dx_text *kept, dx_text message)
{
    if (kept->data)
        dxo_fail(decoder->arena->trap, DX_ERROR_FORMAT,
                 "the model is damaged: it gives a graph, a tensor or a type in two parts");
    *kept = message;
}

dx_text dxo_message_of(const dxo_decoder *decoder, dx_text message, uint32_t key)
{
    dx_text kept = {0};

    for (dx_text bytes; dxo_take_bytes(decoder, &message, key, &bytes);)
        keep_message(decoder, &kept, bytes);
    return kept;
}

static dx_dims decode_numbers(const dxo_decoder *decoder, dx_text message, uint32_t key)
{
    dxo_number_reader counter = {key, .rest = message}, reader = counter;
    size_t count = 0;

    while (dxo_next_number(&counter, &(uint64_t){0}))
        count++;
    if (counter.rest.length > 0 || counter.packed.length > 0)
        dxo_fail_for_damage(decoder);

    uint64_t *numbers = DXO_NEW(decoder->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        dxo_next_number(&reader, &numbers[i]);
    return (dx_dims){(const int64_t *)numbers, count};
}

/* A repeated field that is short and not packed, as most are, is read along with the others. */
typedef struct short_list {
    uint64_t numbers[SHORT_LIST];
    size_t count; /* more than fit, if it is not such a field */
} short_list;

static inline void note_if_listed(short_list *list, uint32_t key, const dxo_field *field)
{
    if (field->key == key && list->count < SHORT_LIST)
        list->numbers[list->count++] = field->number;
    else if (DXO_NUMBER_OF(field->key) == DXO_NUMBER_OF(key))
        list->count = SIZE_MAX;
}

static inline dx_dims numbers_of(const dxo_decoder *decoder, const short_list *list,
                                 dx_text message, uint32_t key)
{
    if (list->count > SHORT_LIST)
        return decode_numbers(decoder, message, key);

    uint64_t *numbers = dxo_allocate(decoder->arena, list->count * sizeof *numbers);
    for (size_t i = 0; i < list->count; i++)
        numbers[i] = list->numbers[i];
    return (dx_dims){(const int64_t *)numbers, list->count};
}

static dxo_axis_type decode_axis(const dxo_decoder *decoder, dx_text message)
{
    dxo_axis_type axis = {-1, {"", 0}, message};

    for (dxo_field field; dxo_take_field(decoder, &message, &field);)
        if (field.key == AXIS_SIZE)
            axis = (dxo_axis_type){(int64_t)field.number, {"", 0}, axis.source};
        else if (field.key == AXIS_NAME)
            axis = (dxo_axis_type){-1, field.bytes, axis.source};
    return axis;
}

static void decode_tensor_type(const dxo_decoder *decoder, dx_text message, dxo_type *type)
{
    dx_text shape = {0};

    for (dxo_field field; dxo_take_field(decoder, &message, &field);)
        if (field.key == TENSOR_TYPE_ELEMENT)
            type->element_type = (int32_t)field.number;
        else if (field.key == TENSOR_TYPE_SHAPE)
            keep_message(decoder, &shape, field.bytes);

    dxo_axis_type *axes =
        DXO_NEW(decoder->arena, dxo_axis_type, dxo_count_fields(decoder, shape, SHAPE_AXIS));

    type->has_rank = shape.data != NULL;
    type->axes = axes;
    for (dx_text axis; dxo_take_bytes(decoder, &shape, SHAPE_AXIS, &axis);)
        axes[type->rank++] = decode_axis(decoder, axis);
}

typedef struct type_parts {
    dx_text whole, tensor, sequence, optional, denotation;
} type_parts;

static type_parts parts_of_type(const dxo_decoder *decoder, dx_text message)
{
    type_parts parts = {message, .denotation = {"", 0}};

    for (dxo_field field; dxo_take_field(decoder, &message, &field);)
        if (field.key == TYPE_TENSOR)
            keep_message(decoder, &parts.tensor, field.bytes);
        else if (field.key == TYPE_SEQUENCE)
            keep_message(decoder, &parts.sequence, field.bytes);
        else if (field.key == TYPE_OPTIONAL)
            keep_message(decoder, &parts.optional, field.bytes);
        else if (field.key == TYPE_DENOTATION)
            parts.denotation = field.bytes;
    return parts;
}

dxo_type dxo_decode_type(const dxo_decoder *decoder, dx_text message)
{
    type_parts parts = parts_of_type(decoder, message);
    dxo_type type = {.is_optional = parts.optional.data != NULL, .denotation = parts.denotation};

    if (type.is_optional)
        parts = parts_of_type(decoder, dxo_message_of(decoder, parts.optional, CONTAINER_ITEM));
    type.is_sequence = parts.sequence.data != NULL;
    if (type.is_sequence)
        parts = parts_of_type(decoder, dxo_message_of(decoder, parts.sequence, CONTAINER_ITEM));
    type.is_other = !parts.tensor.data && parts.whole.length > 0;
    decode_tensor_type(decoder, parts.tensor, &type);
    return type;
}

static uint32_t list_key_for(int32_t type)
{
    if (type == DXO_FLOAT || type == DXO_DOUBLE)
        return type == DXO_FLOAT ? TENSOR_FLOATS : TENSOR_DOUBLES;
    if (type == DXO_UINT32 || type == DXO_UINT64)
        return TENSOR_UINT64S;
    return type == DXO_INT64 ? TENSOR_INT64S : TENSOR_INT32S;
}

const dxo_stored_tensor *dxo_decode_tensor(const dxo_decoder *decoder, dx_text message,
                                           bool is_sparse, dx_text *name)
{
    dxo_stored_tensor *tensor = DXO_NEW(decoder->arena, dxo_stored_tensor, 1);
    dx_text rest = is_sparse ? dxo_message_of(decoder, message, SPARSE_VALUES) : message;
    short_list dims;

    dims.count = 0;
    for (dxo_field field; dxo_take_field(decoder, &rest, &field);)
        if (field.key == TENSOR_ELEMENT_TYPE)
            tensor->element_type = (int32_t)field.number;
        else if (field.key == TENSOR_NAME)
            *name = field.bytes;
        else if (field.key == TENSOR_RAW && !is_sparse)
            tensor->raw = field.bytes;
        else if (field.key == TENSOR_LOCATION)
            tensor->is_external = field.number != 0;
        else
            note_if_listed(&dims, TENSOR_DIMS, &field);
    tensor->dims = is_sparse ? decode_numbers(decoder, message, SPARSE_DIMS)
                             : numbers_of(decoder, &dims, message, TENSOR_DIMS);
    tensor->list_key = tensor->raw.data || is_sparse ? 0 : list_key_for(tensor->element_type);
    tensor->is_sparse = is_sparse;
    tensor->source = message;
    return tensor;
}

static float float_of(uint64_t bits)
{
    float real;

    memcpy(&real, &(uint32_t){(uint32_t)bits}, sizeof real);
    return real;
}

static void decode_list(const dxo_decoder *decoder, dxo_attribute *attribute,
                        const short_list *integers)
{
    dxo_stored_tensor *vector = dxo_allocate(decoder->arena, sizeof *vector);
    int64_t *length = dxo_allocate(decoder->arena, sizeof *length);
    dx_text rest = attribute->source;

    if (attribute->kind == DXO_ATTRIBUTE_INTS) {
        *vector = (dxo_stored_tensor){DXO_INT64, .list_key = ATTRIBUTE_INTEGERS};
        attribute->integers = numbers_of(decoder, integers, rest, ATTRIBUTE_INTEGERS);
    } else if (attribute->kind == DXO_ATTRIBUTE_FLOATS) {
        dx_dims bits = decode_numbers(decoder, rest, ATTRIBUTE_REALS);
        float *reals = DXO_NEW(decoder->arena, float, bits.rank);

        *vector = (dxo_stored_tensor){DXO_FLOAT, .list_key = ATTRIBUTE_REALS};
        for (attribute->reals = reals; attribute->real_count < bits.rank;)
            *reals++ = float_of((uint64_t)bits.dims[attribute->real_count++]);
    } else {
        dx_text *texts =
            DXO_NEW(decoder->arena, dx_text, dxo_count_fields(decoder, rest, ATTRIBUTE_TEXTS));

        *vector = (dxo_stored_tensor){.element_type = DXO_STRING};
        for (attribute->texts = texts; dxo_take_bytes(decoder, &rest, ATTRIBUTE_TEXTS, texts++);)
            attribute->text_count++;
    }
    *length = (int64_t)(attribute->integers.rank + attribute->real_count + attribute->text_count);
    vector->dims = (dx_dims){length, 1};
    vector->source = attribute->source;
    attribute->tensor = vector;
}

/* Old files give no kind, and the field that holds the value tells it. */
static dxo_attribute_kind kind_held_by(uint32_t key)
{
    uint32_t number = DXO_NUMBER_OF(key);

    return number >= DXO_NUMBER_OF(ATTRIBUTE_REAL) && number <= DXO_NUMBER_OF(ATTRIBUTE_TEXTS)
               ? (dxo_attribute_kind)(number - 1)
               : 0;
}

void dxo_decode_attribute(const dxo_decoder *decoder, dx_text message, dxo_attribute *attribute)
{
    dx_text rest = message, tensor = {0};
    dxo_attribute_kind kind = 0, held = 0;
    short_list integers;

    integers.count = 0;
    attribute->text = (dx_text){"", 0};
    attribute->source = message;
    for (dxo_field field; dxo_take_field(decoder, &rest, &field);) {
        if (field.key == ATTRIBUTE_NAME) {
            attribute->name = field.bytes;
            continue;
        }
        if (field.key == ATTRIBUTE_KIND && field.number > 0 && field.number <= INT8_MAX) {
            kind = (dxo_attribute_kind)field.number;
            continue;
        }

        dxo_attribute_kind held_here = kind_held_by(field.key);
        if (held_here > held) /* the highest, so that the fields' order does not matter */
            held = held_here;
        note_if_listed(&integers, ATTRIBUTE_INTEGERS, &field);
        if (field.key == ATTRIBUTE_INTEGER)
            attribute->integer = (int64_t)field.number;
        else if (field.key == ATTRIBUTE_TENSOR)
            keep_message(decoder, &tensor, field.bytes);
        else if (field.key == ATTRIBUTE_REAL)
            attribute->real = float_of(field.number);
        else if (field.key == ATTRIBUTE_TEXT)
            attribute->text = field.bytes;
        else if (field.key == ATTRIBUTE_REFERENCE)
            attribute->reference = field.bytes;
    }
    if (kind == 0)
        kind = held;
    attribute->kind = kind;
    if (kind == DXO_ATTRIBUTE_TENSOR || kind == DXO_ATTRIBUTE_SPARSE_TENSOR) {
        bool is_sparse = kind == DXO_ATTRIBUTE_SPARSE_TENSOR;

        tensor = is_sparse ? dxo_message_of(decoder, message, ATTRIBUTE_SPARSE_TENSOR) : tensor;
        if (tensor.data)
            attribute->tensor = dxo_decode_tensor(decoder, tensor, is_sparse, &(dx_text){0});
    } else if (kind == DXO_ATTRIBUTE_TYPE) {
        dxo_type *type = dxo_allocate(decoder->arena, sizeof *type);

        *type = dxo_decode_type(decoder, dxo_message_of(decoder, message, ATTRIBUTE_TYPE));
        attribute->type = type;
    } else if (kind >= DXO_ATTRIBUTE_FLOATS && kind <= DXO_ATTRIBUTE_STRINGS) {
        decode_list(decoder, attribute, &integers);
    }
}
