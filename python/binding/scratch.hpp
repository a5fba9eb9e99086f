// The arrays of one call. They are on the stack, unless they are large.
#pragma once

#include <cstddef>
#include <forward_list>
#include <memory>
#include <type_traits>

#include <nanobind/nanobind.h>

class Scratch
{
    static constexpr size_t alignment = alignof(int64_t), capacity = 8192;

    alignas(alignment) std::byte bytes[capacity];
    size_t used = 0;
    std::forward_list<std::unique_ptr<std::byte[]>> overflow;

    NB_NOINLINE void *take_from_heap(size_t size)
    {
        return overflow.emplace_front(std::unique_ptr<std::byte[]>(new std::byte[size])).get();
    }

  public:
    // Its elements have no value yet.
    template <typename T> T *take(size_t count)
    {
        static_assert(std::is_trivial_v<T> && alignof(T) <= alignment);
        size_t size = (count * sizeof(T) + alignment - 1) / alignment * alignment;

        if (size > capacity - used)
            return static_cast<T *>(take_from_heap(size));
        used += size;
        return reinterpret_cast<T *>(bytes + used - size);
    }
};
