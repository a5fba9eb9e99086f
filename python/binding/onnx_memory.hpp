// A model's memory, from onnx.h.
#pragma once

#include <dimexpr/onnx.h>

#include "values.hpp"

// Plans an inferred model, and returns the fields of a `dimexpr.onnx.ModelPlan`. `request` has the
// flags, the alignment, the names of the typical sizes, and two ends for each.
nb::object plan_model(const Place &place, dx_onnx_model *model, const nb::tuple &request);
