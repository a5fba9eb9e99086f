#include "onnx_memory.hpp"

namespace
{

dx_onnx_memory find_memory(const Place &place, dx_onnx_model *model, const nb::tuple &request)
{
    nb::tuple names = read_sequence(request[2]);
    std::vector<int64_t> ends = read_integers(request[3]);
    std::vector<dx_typical_size> typical;
    dx_plan_options options = {};
    dx_onnx_memory memory;
    Failure failure;

    options.alignment = read_integer(request[1]);
    for (size_t i = 0; i < names.size(); i++)
        typical.push_back({dx_symbol(place.scope->context(), read_text(names[i])), ends.at(2 * i),
                           ends.at(2 * i + 1)});
    options.typical = typical.data();
    options.typical_count = typical.size();
    if (dx_onnx_plan(model, nb::cast<unsigned>(request[0]), &options, &memory, &failure.error) !=
        DX_OK)
        throw failure;
    return memory;
}

} // namespace

nb::object plan_model(const Place &place, dx_onnx_model *model, const nb::tuple &request)
{
    dx_onnx_memory memory = find_memory(place, model, request);
    auto name_of = [&](size_t tensor) { return to_python(dx_onnx_tensor_at(model, tensor).name); };
    nb::dict offsets, buffers, owners;

    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++) {
        size_t buffer = memory.places[i].buffer, owner = memory.places[i].owner;
        bool is_sized = buffer < memory.buffer_count;

        if (buffer != DX_ONNX_OUTSIDE)
            offsets[name_of(i)] = to_python(place, is_sized ? memory.offsets[buffer] : dx_expr{});
        if (owner != i)
            owners[name_of(i)] = name_of(owner);
        else if (is_sized)
            buffers[name_of(i)] =
                nb::make_tuple(to_python(place, memory.buffers[buffer].bytes),
                               memory.buffers[buffer].first, memory.buffers[buffer].last);
    }
    return nb::make_tuple(to_python(place, memory.arena), offsets, buffers, owners,
                          memory.weight_bytes);
}
