/* The text forms of shapes, extents, points and regions. */
#include "base/utf8.h"
#include "layout/steps.h"
#include "layout/text.h"

static void write_size(dx_writer *writer, int64_t size)
{
    if (size == DX_DYNAMIC)
        dx_write(writer, "?");
    else
        dx_write_integer(writer, size);
}

void dx_write_sizes(dx_writer *writer, dx_dims shape)
{
    dx_write(writer, "[");
    for (size_t axis = 0; axis < shape.rank; axis++) {
        dx_write(writer, axis > 0 ? ", " : "");
        write_size(writer, shape.dims[axis]);
    }
    dx_write(writer, "]");
}

void dx_write_quoted_label(dx_writer *writer, dx_text label)
{
    dx_write(writer, "\"");
    dx_write_with_escapes(writer, label, DX_LOWER_HEX);
    dx_write(writer, "\"");
}

void dx_write_label(dx_writer *writer, dx_text label)
{
    size_t bare = 0;

    while (bare < label.length && dx_is_word_byte(label.data[bare]))
        bare++;
    if (bare > 0 && bare == label.length)
        dx_write_text(writer, label);
    else
        dx_write_quoted_label(writer, label);
}

void dx_write_extent(dx_writer *writer, const dx_extent *extent)
{
    dx_write(writer, "{");
    for (size_t axis = 0; axis < dx_readable_rank(extent); axis++) {
        dx_write(writer, axis > 0 ? ", " : "");
        dx_write_label(writer, extent->labels[axis]);
        dx_write(writer, ": ");
        write_size(writer, extent->sizes[axis]);
    }
    dx_write(writer, "}");
}

/* `label=first/second`, after a comma on every axis but 0. */
static void write_labelled_pair(dx_writer *writer, const dx_extent *extent, size_t axis,
                                int64_t first, int64_t second)
{
    dx_write(writer, axis > 0 ? "," : "");
    dx_write_label(writer, extent->labels[axis]);
    dx_write(writer, "=");
    write_size(writer, first);
    dx_write(writer, "/");
    dx_write_integer(writer, second);
}

void dx_write_region(dx_writer *writer, const dx_region *region)
{
    const dx_extent *extent = &region->extent;

    if (region->offset != 0) {
        dx_write_integer(writer, region->offset);
        dx_write(writer, "+");
    }
    for (size_t axis = 0; axis < dx_readable_rank(extent); axis++)
        write_labelled_pair(writer, extent, axis, extent->sizes[axis], region->strides[axis]);
}

size_t dx_dims_print(dx_dims shape, char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);

    dx_write_sizes(&writer, shape);
    return writer.length;
}

size_t dx_extent_print(const dx_extent *extent, char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);

    dx_write_extent(&writer, extent);
    return writer.length;
}

/* A point that the host filled in wrongly gets `?` for coordinates, which does not parse. */
size_t dx_point_print(const dx_point *point, char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);
    dx_dims_buffer coordinates;
    bool is_valid = dx_point_coordinates(point, &coordinates, NULL) == DX_OK;

    for (size_t axis = 0; axis < dx_readable_rank(&point->extent); axis++)
        write_labelled_pair(&writer, &point->extent, axis,
                            is_valid ? coordinates.dims[axis] : DX_DYNAMIC,
                            point->extent.sizes[axis]);
    return writer.length;
}

size_t dx_region_print(const dx_region *region, char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);

    dx_write_region(&writer, region);
    return writer.length;
}
