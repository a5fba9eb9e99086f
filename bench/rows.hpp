// Each of these measures one row of the table, which may take several lines.
#pragma once

#include "corpus.hpp"
#include "report.hpp"

using Row = void(Report &report, const Workloads &workloads);

Row product_row, convolutions_row, eval_row, text_row; // evaluate_rows.cpp
Row model_row, prune_row;                              // model_rows.cpp
Row simplify_row, nested_row, prove_row, shared_row;   // algebra_rows.cpp
Row nodes_row, outputs_row, facts_row, size_row;       // growth_rows.cpp
Row networks_row;                                      // network_rows.cpp
Row onnx_row, bytes_row, layers_row, weights_row;      // onnx_rows.cpp
Row fold_row, fold_weights_row;                        // onnx_rows.cpp
Row plan_row, planning_row, plan_layers_row;           // plan_rows.cpp
Row python_row, torch_row;                             // python_rows.cpp
Row rust_row;                                          // rust_rows.cpp
