// dims.h, layout.h and labels.h. Their structs pass as tuples, as to_python writes them.
#include "bind.hpp"

namespace
{

nb::tuple read_fields(nb::handle value, size_t count)
{
    nb::tuple fields = read_sequence(value);

    if (fields.size() != count)
        throw nb::type_error("wrong number of fields");
    return fields;
}

void check(dx_status status, const dx_error &error)
{
    if (status != DX_OK)
        throw Failure{error};
}

struct Labels {
    nb::tuple owner;
    std::vector<dx_text> texts;

    Labels(nb::handle labels, size_t rank) : owner(read_sequence(labels))
    {
        for (nb::handle label : owner)
            texts.push_back(read_text(label));
        if (texts.size() != rank)
            fail(DX_ERROR_RANK, ("there are " + std::to_string(texts.size()) + " labels for " +
                                 std::to_string(rank) + " axes")
                                    .c_str());
    }
};

struct Layout {
    std::vector<int64_t> sizes, strides;
    int64_t offset;

    explicit Layout(const nb::tuple &fields)
        : sizes(read_integers(fields[0])), strides(read_integers(fields[1])),
          offset(read_integer(fields[2]))
    {
        // Null strides would mean row-major.
        strides.reserve(1);
    }
    dx_layout get() const
    {
        return {borrow(sizes), borrow(strides), offset};
    }
};

struct Extent {
    std::vector<int64_t> sizes;
    Labels labels;
    dx_extent extent;

    explicit Extent(const nb::tuple &fields)
        : sizes(read_integers(fields[1])), labels(fields[0], sizes.size())
    {
        dx_error error;

        check(dx_extent_make(labels.texts.data(), borrow(sizes), &extent, &error), error);
    }
};

struct TakesTuple : NoResult {
    static constexpr const char *annotation = "tuple[object, ...]";
};

} // namespace

template <> struct Parameter<dx_layout> : TakesTuple {
    Layout layout;

    explicit Parameter(Call &call) : layout(read_fields(call.take(), 3))
    {
    }
    dx_layout get(Call &) const
    {
        return layout.get();
    }
};

template <> struct Parameter<const dx_extent *> : TakesTuple {
    Extent made;

    explicit Parameter(Call &call) : made(read_fields(call.take(), 2))
    {
    }
    const dx_extent *get(Call &) const
    {
        return &made.extent;
    }
};

template <> struct Parameter<const dx_point *> : TakesTuple {
    nb::tuple fields;
    Extent made;
    dx_point point;

    explicit Parameter(Call &call)
        : fields(read_fields(call.take(), 2)), made(read_fields(fields[1], 2))
    {
        check(dx_point_from_index(&made.extent, read_integer(fields[0]), &point, &call.error),
              call.error);
    }
    const dx_point *get(Call &) const
    {
        return &point;
    }
};

template <> struct Parameter<const dx_region *> : TakesTuple {
    nb::tuple fields;
    Layout layout;
    Labels labels;
    dx_region region;

    explicit Parameter(Call &call)
        : fields(read_fields(call.take(), 2)), layout(read_fields(fields[1], 3)),
          labels(fields[0], layout.sizes.size())
    {
        check(dx_region_make(labels.texts.data(), layout.get(), &region, &call.error), call.error);
    }
    const dx_region *get(Call &) const
    {
        return &region;
    }
};

namespace
{

template <typename T, auto print> std::string print_as(T value)
{
    return written_by([&](char *buffer, size_t size) { return print(value, buffer, size); });
}

template <typename T, auto parse> nb::object parse_as(dx_text text)
{
    std::vector<char> labels(text.length + 1);
    T value;
    dx_error error;

    check(parse(text, labels.data(), labels.size(), &value, &error), error);
    return to_python(value);
}

// Reading the argument has checked it, and made plain ints of its numbers.
template <typename T> T as_checked(const T *value)
{
    return *value;
}

nb::object resolve_axes(dx_dims shape, dx_dims axes)
{
    std::vector<size_t> resolved(axes.rank);
    dx_error error;

    check(dx_dims_resolve_axes(shape, axes, resolved.data(), &error), error);
    return make_tuple_of(axes.rank, [&](size_t i) { return nb::cast(resolved[i]); });
}

nb::object start_walk(dx_layout layout)
{
    dx_layout_cursor cursor;
    dx_error error;

    check(dx_layout_begin(layout, &cursor, &error), error);
    return nb::cast(cursor, nb::rv_policy::copy);
}

int64_t next_position(dx_layout_cursor &cursor)
{
    int64_t position = 0;

    if (!dx_layout_next(&cursor, &position))
        throw nb::stop_iteration();
    return position;
}

} // namespace

void bind_layouts(Binder &bind)
{
    const char *dims = "tuple[int, ...]", *layout = "tuple[tuple[int, ...], tuple[int, ...], int]";
    const char *pair = "tuple[typing.Any, typing.Any]";

    bind.function("dims_check", dx_dims_check, "None");
    bind.function("dims_count", dx_dims_count, "int");
    bind.function("dims_bytes", dx_dims_bytes, "int");
    bind.function("dims_print", print_as<dx_dims, dx_dims_print>, "str");
    bind.function("dims_parse", dx_dims_parse, dims);
    bind.function("dims_resolve_axis", dx_dims_resolve_axis, "int");
    bind.function("dims_resolve_insertion", dx_dims_resolve_insertion, "int");
    bind.function("dims_resolve_axes", resolve_axes, dims);
    bind.function("dims_row_major_strides", dx_dims_row_major_strides, dims);
    bind.function("dims_column_major_strides", dx_dims_column_major_strides, dims);
    bind.function("dims_index", dx_dims_index, "int");

    nb::class_<dx_layout_cursor>(bind.module, "Cursor")
        .def(
            "__iter__", [](nb::handle self) { return self; },
            nb::sig("def __iter__(self, /) -> Cursor"))
        .def("__next__", next_position);
    bind.function("layout_begin", start_walk, "Cursor");
    bind.function("layout_copy", dx_layout_copy, layout);
    bind.function("layout_check", dx_layout_check, "None");
    bind.function("layout_transpose", dx_layout_transpose, layout);
    bind.function("layout_swap_axes", dx_layout_swap_axes, layout);
    bind.function("layout_permute", dx_layout_permute, layout);
    bind.function("layout_broadcast", dx_layout_broadcast, layout);
    bind.function("layout_view", dx_layout_view, layout);
    bind.function("layout_merge", dx_layout_merge, layout);
    bind.function("layout_coalesce", dx_layout_coalesce, layout);
    bind.function("layout_at", dx_layout_at, layout);
    bind.function("layout_select", dx_layout_select, layout);
    bind.function("layout_bounds", dx_layout_bounds, "tuple[int, int]");
    bind.function("layout_position", dx_layout_position, "int");
    bind.function("layout_locate", dx_layout_locate, dims);

    bind.function("extent_make", as_checked<dx_extent>, pair);
    bind.function("extent_axis", dx_extent_axis, "int");
    bind.function("extent_size", dx_extent_size, "int");
    bind.function("extent_region", dx_extent_region, pair);
    bind.function("extent_print", print_as<const dx_extent *, dx_extent_print>, "str");
    bind.function("extent_parse", parse_as<dx_extent, dx_extent_parse>, pair);
    bind.function("point_from_index", dx_point_from_index, pair);
    bind.function("point_from_coordinates", dx_point_from_coordinates, pair);
    bind.function("point_coordinates", dx_point_coordinates, dims);
    bind.function("point_coordinate", dx_point_coordinate, "int");
    bind.function("point_print", print_as<const dx_point *, dx_point_print>, "str");
    bind.function("point_parse", parse_as<dx_point, dx_point_parse>, pair);
    bind.function("region_make", as_checked<dx_region>, pair);
    bind.function("region_at", dx_region_at, pair);
    bind.function("region_select", dx_region_select, pair);
    bind.function("region_locate", dx_region_locate, pair);
    bind.function("region_print", print_as<const dx_region *, dx_region_print>, "str");
    bind.function("region_parse", parse_as<dx_region, dx_region_parse>, pair);
}
