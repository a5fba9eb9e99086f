// _core.Program, which owns a compiled program.
#pragma once

#include "values.hpp"

class Program
{
    std::unique_ptr<dx_program, decltype(&dx_program_free)> program;

  public:
    explicit Program(dx_program *owned) : program(owned, dx_program_free)
    {
    }
    const dx_program *get() const
    {
        return program.get();
    }
};
