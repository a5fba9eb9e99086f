// Reading ONNX models: time beside the Python tools, growth with the layers, and memory.
#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include <dimexpr/onnx.h>

#include "formula.hpp"
#include "rows.hpp"

extern "C" {
#include "onnx/model_text.h"
}

namespace
{

// scripts/bench installs the peers in the build folder.
Path peers_python()
{
    return Path(paths.scratch).parent_path() / "onnx-peers/bin/python";
}

// Empty if they are not installed. A peer that fails may leave files where it runs.
std::string ask_peers(std::vector<std::string> arguments)
{
    Path script = Path(paths.test_data) / "../../bench/onnx_peers.py";

    if (!std::filesystem::exists(peers_python()))
        return "";
    arguments.insert(arguments.begin(),
                     {"env", "-C", paths.scratch, peers_python(), "-W", "ignore", script});
    return output_of(arguments);
}

// From bytes to every shape. Returns how many tensors have one.
size_t infer_shapes(const std::string &file)
{
    Session session;
    dx_error error;
    dx_onnx_model *model = dx_onnx_load(file.data(), file.size(), nullptr, &error);
    bool is_read = model && dx_onnx_infer(model, session.cx, session.scope, 0, &error) == DX_OK;
    size_t count = 0;

    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++)
        count += dx_is_valid(dx_onnx_tensor_at(model, i).shape);
    dx_onnx_free(model);
    if (!is_read)
        throw std::runtime_error(error.message);
    return count;
}

struct Timing {
    std::string model;
    Figure ours, theirs;
    size_t shapes;
};

// Each layer is a block of attention, and a convolution that shortens the sequence.
std::string model_of_layers(int count)
{
    std::ostringstream text;

    text << "in t0: f32[batch, length, 64];";
    for (int i = 0; i < count; i++)
        text << "h" << i << " = Transpose(Reshape(MatMul(t" << i << ", f32[64, 64]), Concat(Shape(t"
             << i << ", end=2), [4, -1], axis=0)), perm=[0, 2, 1, 3]);"
             << "a" << i << " = MatMul(Softmax(MatMul(h" << i << ", Transpose(h" << i
             << ", perm=[0, 1, 3, 2]))), h" << i << ");"
             << "s" << i << " = Add(t" << i << ", Reshape(Transpose(a" << i
             << ", perm=[0, 2, 1, 3]), Shape(t" << i << ")));"
             << "t" << i + 1 << " = Transpose(Conv(Transpose(s" << i
             << ", perm=[0, 2, 1]), f32[64, 64, 3]), perm=[0, 2, 1]);";

    bytes model = model_from_text(text.str().c_str());
    std::string file(model.data, model.size);
    free(model.data);
    return file;
}

double instructions_for_layers(int count)
{
    Path model = Path(paths.scratch) / "layers.onnx";

    std::ofstream(model, std::ios::binary) << model_of_layers(count);
    return count_instructions({paths.command, "compile", model, "--all", "-o", "/dev/null"},
                              "main");
}

} // namespace

void onnx_row(Report &report, const Workloads &workloads)
{
    const std::pair<const char *, double> peers[] = {
        {"onnx.shape_inference", 1}, {"ONNX Runtime's script", 50}, {"onnx-shape-inference", 50}};
    std::vector<Timing> timings[std::size(peers)];

    for (const Path &model : workloads.models) {
        std::string file = read_file(model), line;
        size_t shapes = 0;
        Figure ours = race({[&](size_t repeats) {
                               while (repeats-- > 0)
                                   shapes = infer_shapes(file);
                           }},
                           1)[0];
        std::istringstream lines(ask_peers({"time", std::filesystem::absolute(model)}));

        for (auto &found : timings) {
            std::istringstream numbers(std::getline(lines, line) ? line : "");
            std::vector<double> times(std::istream_iterator<double>(numbers), {});

            if (!times.empty() || lines.str().empty())
                found.push_back(
                    {model.stem(), ours, times.empty() ? Figure{} : summarise(times), shapes});
        }
    }
    for (size_t i = 0; i < std::size(peers); i++) {
        std::vector<Timing> &found = timings[i];

        if (found.empty())
            throw std::runtime_error(peers[i].first + std::string(" fails on every model"));
        std::sort(found.begin(), found.end(), [](const Timing &a, const Timing &b) {
            return a.theirs.median / a.ours.median < b.theirs.median / b.ours.median;
        });

        const Timing &median = found[(found.size() - 1) / 2];
        report.print_race("Bytes to shapes, the median of " + std::to_string(found.size()) +
                              " models, `" + median.model + "`",
                          median.ours, peers[i].first, median.theirs, peers[i].second,
                          show_count(double(median.shapes)) + " shapes");
    }
}

void layers_row(Report &report, const Workloads &)
{
    if (!has_valgrind()) {
        report.print({"Instructions", "", "callgrind", "missing", "", "≤ 13×", "", ""});
        return;
    }

    double many = instructions_for_layers(1000), few = instructions_for_layers(100);
    report.print({"Instructions for a model of 1,000 layers", show_count(many), "a tenth as many",
                  show_count(few), show_ratio(many / few), "≤ 13×", many <= 13 * few ? "yes" : "NO",
                  ""});
}

void weights_row(Report &report, const Workloads &)
{
    const char *work = "Peak bytes for a model of 1 GB";
    std::istringstream peaks(ask_peers({"memory", "heavy.onnx", paths.command}));
    double ours = 0, theirs = 0;

    if (peaks >> ours >> theirs)
        report.print({work, show_count(ours), "onnx.load", show_count(theirs),
                      show_ratio(ours / theirs), "≤ 1×", ours <= theirs ? "yes" : "NO", ""});
    else
        report.print({work, "", "onnx.load", "missing", "", "≤ 1×", "", ""});
}
