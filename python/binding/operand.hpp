// A Python value that stands for an expression.
#pragma once

#include "values.hpp"

// Reading one may run Python code, and building it does not.
class Operand
{
  public:
    Operand(nb::handle value, Place &place, bool is_element = false);
    dx_expr build(Place &place) const;

  private:
    enum {
        NODE,
        TEXT,
        INTEGER,
        BOOLEAN,
        FRACTION,
        FLOAT,
        SINGLE,
        DOUBLE,
        HOLE,
        LIST,
        STRIDES
    } kind = HOLE;
    int64_t integer = 0, denominator = 1;
    double real = 0;
    nb::object object; // the node or the text
    std::vector<Operand> elements;

    bool read(nb::handle value, Place &place, bool is_element);
    bool read_other_number(nb::handle value);
    dx_expr build_list(Place &place) const;
};
