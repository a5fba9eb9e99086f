// Reading and folding ONNX models: time beside the Python tools, growth with the layers, and
// memory.
#include <algorithm>
#include <array>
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

// Empty if the environment is missing, which scripts/bench installs in the build folder. A peer
// that fails may leave files where it runs.
std::string ask_peers(std::vector<std::string> arguments, const char *name = "onnx_peers.py",
                      const char *environment = "onnx-peers")
{
    Path python = Path(paths.scratch).parent_path() / environment / "bin/python";
    Path script = Path(paths.test_data) / "../../bench" / name;

    if (!std::filesystem::exists(python))
        return "";
    arguments.insert(arguments.begin(),
                     {"env", "-C", paths.scratch, python, "-W", "ignore", script});
    return output_of(arguments);
}

// A time for each model, and each of the script's contenders. It is 0 where one fails.
constexpr size_t contender_count = 4;
using Times = std::vector<std::array<Figure, contender_count>>;

// Empty if the environment is missing.
Times time_in_python(const char *job, const char *environment, const std::vector<Path> &models)
{
    std::vector<std::string> arguments{job};
    Times times;

    for (const Path &model : models)
        arguments.push_back(std::filesystem::absolute(model));

    std::istringstream lines(ask_peers(arguments, "onnx_peers.py", environment));
    size_t count = 0;

    for (std::string line; std::getline(lines, line); count++) {
        std::istringstream numbers(line);
        std::vector<double> samples(std::istream_iterator<double>(numbers), {});

        times.resize(count / contender_count + 1);
        times.back()[count % contender_count] = samples.empty() ? Figure{} : summarise(samples);
    }
    return times;
}

bool append_to_string(void *text, const void *bytes, size_t size)
{
    static_cast<std::string *>(text)->append(static_cast<const char *>(bytes), size);
    return true;
}

// From bytes to the shape of every tensor that has one, and on to the `written` model if wanted.
std::vector<dx_expr> infer_shapes(const Session &session, const std::string &file,
                                  std::string *written = nullptr)
{
    dx_error error;
    dx_onnx_model *model = dx_onnx_load_borrowed(file.data(), file.size(), nullptr, &error);
    bool is_read = model && dx_onnx_infer(model, session.scope, 0, &error) == DX_OK;
    std::vector<dx_expr> shapes;

    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++)
        if (dx_expr shape = dx_onnx_tensor_at(model, i).shape; dx_is_valid(shape))
            shapes.push_back(shape);
    if (is_read && written)
        is_read = dx_onnx_stream(model, append_to_string, written, &error) > 0;
    dx_onnx_free(model);
    if (!is_read)
        throw std::runtime_error(error.message);
    return shapes;
}

// So that the tensors have a most bytes. A size that cannot be so small stays as it is.
void limit_named_sizes(const Session &session, dx_expr shape)
{
    dx_context *cx = session.cx;
    dx_error refusal;

    for (size_t i = 0; dx_kind_of(cx, shape) == DX_KIND_LIST && i < dx_operand_count(cx, shape);
         i++) {
        dx_expr size = dx_operand(cx, shape, i);

        if (dx_kind_of(cx, size) == DX_KIND_SYMBOL &&
            dx_assume(session.scope, dx_le(cx, size, dx_constant(cx, 1024))) != DX_OK)
            dx_take_error(cx, &refusal);
    }
}

// Nanoseconds to bound the bytes of every tensor, in a scope that has answered nothing yet.
double time_most_bytes(const std::string &file, size_t *bounded)
{
    Session session;
    std::vector<dx_expr> shapes = infer_shapes(session, file);

    for (dx_expr shape : shapes)
        limit_named_sizes(session, shape);
    *bounded = 0;
    double time = nanoseconds_of([&] {
        for (dx_expr shape : shapes) {
            int64_t most = DX_DYNAMIC;

            dx_most_bytes(session.scope, shape, sizeof(float), &most);
            *bounded += most != DX_DYNAMIC;
        }
    });
    session.check();
    return time;
}

struct Timing {
    std::string model;
    Figure ours, theirs;
    size_t shapes;
};

void sort_by_ratio(std::vector<Timing> &timings)
{
    std::sort(timings.begin(), timings.end(), [](const Timing &a, const Timing &b) {
        return a.theirs.median / a.ours.median < b.theirs.median / b.ours.median;
    });
}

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

constexpr const char *folding_peers[] = {"onnxslim", "onnxsim"};

// A line of fold_peers.py. A time of 0 is a failure.
struct Folded {
    double size_nodes = 0, folding = 0, loading = 0, running = 0;
};

struct Foldings {
    std::string model;
    Folded original, ours, peers[std::size(folding_peers)];
    Figure in_process;
};

bool write_to_file(void *file, const void *bytes, size_t size)
{
    return static_cast<std::ofstream *>(file)
        ->write(static_cast<const char *>(bytes), std::streamsize(size))
        .good();
}

// As the peers do it: in a process that has started, and from file to file.
void fold_file(const Path &original, const Path &folded)
{
    Session session;
    dx_error error;
    std::ofstream file(folded, std::ios::binary);
    dx_onnx_model *model = dx_onnx_open(original.c_str(), nullptr, &error);
    bool is_written = model && dx_onnx_fold(model, session.scope, nullptr, &error) == DX_OK &&
                      dx_onnx_stream(model, write_to_file, &file, &error) > 0;

    dx_onnx_free(model);
    if (!is_written)
        throw std::runtime_error(error.message);
}

// Of the model that fold_peers.py has just completed. It too takes the least of two times.
Figure time_folding_in_process()
{
    Path folder = paths.scratch;
    auto fold = [&] { fold_file(folder / "original.onnx", folder / "in_process.onnx"); };
    double first = nanoseconds_of(fold);

    return {std::min(first, nanoseconds_of(fold))};
}

std::istream &operator>>(std::istream &lines, Folded &folded)
{
    return lines >> folded.size_nodes >> folded.folding >> folded.loading >> folded.running;
}

// The line of the model with the median ratio, of those that have both times. Returns those, worst
// first.
std::vector<Timing> print_median(Report &report, const std::string &work,
                                 std::vector<Timing> timings, const std::string &against,
                                 double target)
{
    auto has_failed = [](const Timing &t) { return t.ours.median == 0 || t.theirs.median == 0; };

    timings.erase(std::remove_if(timings.begin(), timings.end(), has_failed), timings.end());
    if (timings.empty())
        throw std::runtime_error(against + " fails on every model");
    sort_by_ratio(timings);

    const Timing &median = timings[(timings.size() - 1) / 2];
    report.print_race(work + ", the median of " + std::to_string(timings.size()) + " models, `" +
                          median.model + "`",
                      median.ours, against, median.theirs, target, "");
    return timings;
}

} // namespace

void onnx_row(Report &report, const Workloads &workloads)
{
    enum { ONNX_WRITES, ONNX, RUNTIME_SCRIPT, SYMBOLIC_PEER };          // PEERS
    enum { WE_WRITE, ONNX_WRITES_BESIDE_US, WE_INFER, ONNX_BESIDE_US }; // FROM_PYTHON
    const std::vector<Path> &models = workloads.models;
    const Times peers = time_in_python("time", "onnx-peers", models);
    const Times python = time_in_python("python", "pytorch", models);
    Times from_c;

    for (const Path &model : models) {
        std::string file = read_file(model);
        auto loop = [&](bool writes) -> Loop {
            return [&file, writes](size_t repeats) {
                for (std::string written; repeats-- > 0; written = {})
                    infer_shapes(Session(), file, writes ? &written : nullptr);
            };
        };
        std::vector<Figure> ours = race({loop(true), loop(false)}, 1);

        from_c.emplace_back();
        from_c.back()[WE_WRITE] = ours[0];
        from_c.back()[WE_INFER] = ours[1];
    }

    auto print = [&](const std::string &work, const Times &ours, size_t job, const char *against,
                     const Times &theirs, size_t peer, double target) {
        std::vector<Timing> timings;

        for (size_t i = 0; i < std::min(ours.size(), theirs.size()); i++)
            timings.push_back({models[i].stem(), ours[i][job], theirs[i][peer], 0});
        if (timings.empty())
            report.print({work, "", against, "missing", "", "", "", ""});
        return timings.empty() ? timings : print_median(report, work, timings, against, target);
    };
    const char *onnx = "onnx.shape_inference";

    print("Bytes to the bytes of a model with its shapes, from C", from_c, WE_WRITE, onnx, peers,
          ONNX_WRITES, 2);
    print("Bytes to the bytes of a model with its shapes, from Python", python, WE_WRITE, onnx,
          python, ONNX_WRITES_BESIDE_US, 2);
    print("Bytes to shapes, which only the peer serialises, from C", from_c, WE_INFER, onnx, peers,
          ONNX, 4);

    const std::string work = "Bytes to shapes, which only the peer serialises, from Python";
    std::vector<Timing> timings = print(work, python, WE_INFER, onnx, python, ONNX_BESIDE_US, 4);

    if (!timings.empty())
        report.print_race(work + ", the worst, `" + timings[0].model + "`", timings[0].ours, onnx,
                          timings[0].theirs, 0.5, "");
    print("Bytes to symbolic shapes, from C", from_c, WE_INFER, "ONNX Runtime's script", peers,
          RUNTIME_SCRIPT, 50);
    print("Bytes to symbolic shapes, from C", from_c, WE_INFER, "onnx-shape-inference", peers,
          SYMBOLIC_PEER, 50);
}

void bytes_row(Report &report, const Workloads &workloads)
{
    std::vector<Timing> timings;
    auto print = [&](const std::string &which, const Timing &timing, double target) {
        report.print_race("Most bytes of every tensor, the " + which + ", `" + timing.model + "`",
                          timing.ours, "reading the model", timing.theirs, target,
                          show_count(double(timing.shapes)) + " bounded");
    };

    for (const Path &model : workloads.models) {
        std::string file = read_file(model);
        std::vector<double> reading, bounding;
        size_t bounded = 0;

        for (int turn = 0; turn < 7; turn++) {
            reading.push_back(nanoseconds_of([&] { infer_shapes(Session(), file); }));
            bounding.push_back(time_most_bytes(file, &bounded));
        }
        timings.push_back({model.stem(), summarise(bounding), summarise(reading), bounded});
    }
    sort_by_ratio(timings);
    print("median of " + std::to_string(timings.size()) + " models",
          timings[(timings.size() - 1) / 2], 1);
    print("slowest",
          *std::max_element(
              timings.begin(), timings.end(),
              [](const Timing &a, const Timing &b) { return a.ours.median < b.ours.median; }),
          0);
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

void fold_row(Report &report, const Workloads &workloads)
{
    std::vector<Foldings> all;
    std::vector<Timing> loading, running;

    for (const Path &model : workloads.models) {
        std::istringstream lines(
            ask_peers({"model", std::filesystem::absolute(model), paths.command}, "fold_peers.py"));
        Foldings found{model.stem(), {}, {}, {}, {}};

        if (!(lines >> found.original >> found.ours >> found.peers[0] >> found.peers[1])) {
            report.print({"Folding", "", "onnxslim and onnxsim", "missing", "", "", "", ""});
            return;
        }
        found.in_process = time_folding_in_process();
        all.push_back(found);
        loading.push_back({found.model, {found.ours.loading}, {found.original.loading}, 0});
        running.push_back({found.model, {found.ours.running}, {found.original.running}, 0});
    }
    for (size_t i = 0; i < std::size(folding_peers); i++) {
        std::vector<Timing> folding, in_process;
        double before = 0, ours = 0, theirs = 0;

        for (const Foldings &found : all) {
            before += found.original.size_nodes;
            ours += found.ours.size_nodes;
            theirs += found.peers[i].size_nodes;
            folding.push_back({found.model, {found.ours.folding}, {found.peers[i].folding}, 0});
            in_process.push_back({found.model, found.in_process, {found.peers[i].folding}, 0});
        }
        report.print({"Size nodes left of " + show_count(before), show_count(ours),
                      folding_peers[i], show_count(theirs),
                      theirs > 0 ? show_ratio(ours / theirs) : "", "≤ 0.5×",
                      2 * ours <= theirs ? "yes" : "NO", ""});
        print_median(report, "Folding from file to file", folding, folding_peers[i], 20);
        print_median(report, "The same without starting our process, from C", in_process,
                     folding_peers[i], 20);
    }
    print_median(report, "ONNX Runtime loads it folded", loading, "the original", 0);
    print_median(report, "ONNX Runtime runs it folded", running, "the original", 0);
}

void fold_weights_row(Report &report, const Workloads &)
{
    const char *work = "Peak bytes to fold a model of 1 GB";
    std::istringstream peaks(ask_peers({"memory", "heavy.onnx", paths.command}, "fold_peers.py"));
    double ours = 0, theirs = 0;

    peaks >> ours;
    for (const char *peer : folding_peers)
        if (peaks >> theirs)
            report.print({work, show_count(ours), peer, show_count(theirs),
                          show_ratio(ours / theirs), "≤ 0.5×", 2 * ours <= theirs ? "yes" : "NO",
                          ""});
        else
            report.print({work, "", peer, "missing", "", "≤ 0.5×", "", ""});
}
