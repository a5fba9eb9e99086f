// memory.h
#include <algorithm>

#include "bind.hpp"

namespace
{

// Each buffer has two of `steps`.
std::vector<dx_buffer> buffers_of(const dx_expr *bytes, size_t count, dx_dims steps)
{
    std::vector<dx_buffer> buffers;

    for (size_t i = 0; i < steps.rank; i++)
        if (steps.dims[i] < 0 || steps.dims[i] > UINT32_MAX)
            fail(DX_ERROR_ARGUMENT, ("buffer " + std::to_string(i / 2) + " has the step " +
                                     std::to_string(steps.dims[i]) + ", but steps are from 0 to " +
                                     std::to_string(UINT32_MAX))
                                        .c_str());
    for (size_t i = 0; i < std::min(count, steps.rank / 2); i++)
        buffers.push_back({bytes[i], uint32_t(steps.dims[2 * i]), uint32_t(steps.dims[2 * i + 1])});
    return buffers;
}

nb::object plan_memory(Call &call, dx_scope *scope, const std::vector<dx_buffer> &buffers,
                       const dx_plan_options &options)
{
    std::vector<dx_expr> offsets(buffers.size());
    dx_expr arena = dx_plan_memory(scope, buffers.data(), buffers.size(), &options, offsets.data());

    call.check();
    return nb::make_tuple(to_python(call.place, arena), to_python(call.place, offsets));
}

nb::object find_peaks(Call &call, dx_scope *scope, const std::vector<dx_buffer> &buffers,
                      const dx_plan_options &options)
{
    dx_peak peaks[DX_PLAN_SAMPLES];
    size_t count =
        dx_find_peaks(scope, buffers.data(), buffers.size(), &options, peaks, DX_PLAN_SAMPLES);

    call.check();
    return make_tuple_of(count, [&](size_t i) {
        return nb::make_tuple(to_python(call.place, peaks[i].bytes), peaks[i].step,
                              double(peaks[i].sample_count) / DX_PLAN_SAMPLES);
    });
}

// Each typical size has two of `ends`.
template <auto function>
nb::object on_buffers(Call &call, dx_scope *scope, const dx_expr *bytes, size_t count,
                      dx_dims steps, int64_t alignment, const dx_expr *sizes, size_t size_count,
                      dx_dims ends)
{
    std::vector<dx_typical_size> typical;
    dx_plan_options options = {};

    for (size_t i = 0; i < std::min(size_count, ends.rank / 2); i++)
        typical.push_back({sizes[i], ends.dims[2 * i], ends.dims[2 * i + 1]});
    options.alignment = alignment;
    options.typical = typical.data();
    options.typical_count = typical.size();
    return function(call, scope, buffers_of(bytes, count, steps), options);
}

} // namespace

void bind_memory(Binder &bind)
{
    bind.module.attr("DEFAULT_ALIGNMENT") = DX_DEFAULT_ALIGNMENT;
    bind.function("shape_bytes", dx_shape_bytes, "dimexpr.Expr");
    bind.method("plan_memory", on_buffers<plan_memory>,
                "tuple[dimexpr.Expr, tuple[dimexpr.Expr | None, ...]]");
    bind.method("find_peaks", on_buffers<find_peaks>,
                "tuple[tuple[dimexpr.Expr, int, float], ...]");
}
