// Measures dimexpr beside its peers. docs/performance.md describes the method.
#include <algorithm>
#include <iostream>

#include <malloc.h>

#include "rows.hpp"

namespace
{

const struct {
    const char *name;
    Row *measure;
} rows[] = {
    {"product", product_row},
    {"convolutions", convolutions_row},
    {"eval", eval_row},
    {"model", model_row},
    {"text", text_row},
    {"simplify", simplify_row},
    {"nested", nested_row},
    {"prove", prove_row},
    {"prune", prune_row},
    {"shared", shared_row},
    {"nodes", nodes_row},
    {"outputs", outputs_row},
    {"facts", facts_row},
    {"networks", networks_row},
    {"size", size_row},
    {"onnx", onnx_row},
    {"bytes", bytes_row},
    {"layers", layers_row},
    {"weights", weights_row},
    {"fold", fold_row},
    {"fold-weights", fold_weights_row},
    {"plan", plan_row},
    {"planning", planning_row},
    {"plan-layers", plan_layers_row},
    {"python", python_row},
    {"torch", torch_row},
    {"rust", rust_row},
};

void print_usage()
{
    std::cout << "usage: dimexpr_bench [ROW...] [FILE...]\n\nRows, by default all:";
    for (const auto &row : rows)
        std::cout << " " << row.name;
    std::cout << "\nFiles: eval-*.tsv, simplify-*.tsv, prove-*.tsv, *.dx and *.onnx; by default "
                 "the model "
                 "files\n";
}

int run_rows(const std::vector<std::string> &chosen, const Workloads &workloads)
{
    Report report;

    Report::print_heading();
    for (const auto &row : rows) {
        if (!chosen.empty() && std::count(chosen.begin(), chosen.end(), row.name) == 0)
            continue;
        report.row = row.name;
        try {
            row.measure(report, workloads);
        } catch (const std::exception &error) {
            std::cerr << row.name << ": " << error.what() << "\n";
            report.print({"could not be measured", "", "", "", "", "", "NO", ""});
            report.has_fault = true;
        }
    }
    return report.has_fault ? 1 : 0;
}

} // namespace

int main(int argc, char **argv)
try {
    std::vector<std::string> chosen;
    std::vector<Path> files;

    // In a young process glibc returns large blocks to the system at every free, which makes
    // ExprTk's compiler five times slower. These are the settings that an older one has reached.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);

    for (const std::string &word : std::vector<std::string>(argv + 1, argv + argc)) {
        if (word == "--help") {
            print_usage();
            return 0;
        }
        if (std::any_of(std::begin(rows), std::end(rows),
                        [&](const auto &row) { return word == row.name; }))
            chosen.push_back(word);
        else
            files.emplace_back(word);
    }
    return run_rows(chosen, Workloads(files));
} catch (const std::exception &error) {
    std::cerr << error.what() << "; try --help\n";
    return 2;
}
