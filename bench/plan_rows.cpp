// Memory plans: evaluating one beside planning anew, making one, and growth with the layers.
#include <algorithm>
#include <deque>
#include <fstream>
#include <map>
#include <numeric>
#include <sstream>

#include <dimexpr/onnx.h>

#include "formula.hpp"
#include "rows.hpp"

extern "C" {
#include "onnx/model_text.h"
}

namespace
{

using OwnedProgram = std::shared_ptr<dx_program>;

// A model that has been read, with no outputs yet.
struct ReadModel {
    Session session;
    std::shared_ptr<dx_onnx_model> model;
    dx_onnx_memory memory = {};

    explicit ReadModel(const std::string &file)
    {
        dx_error error;

        model.reset(dx_onnx_load(file.data(), file.size(), nullptr, &error), dx_onnx_free);
        if (!model || dx_onnx_infer(model.get(), session.scope, DX_ONNX_NO_OUTPUTS, &error))
            throw std::runtime_error(error.message);
    }

    OwnedProgram compile() const
    {
        OwnedProgram program(dx_compile(session.scope), dx_program_free);

        session.check();
        return program;
    }

    // Its first output is the arena, and `memory` says which are the offsets.
    OwnedProgram compile_plan()
    {
        dx_error error;

        if (dx_onnx_plan(model.get(), 0, nullptr, &memory, &error) != DX_OK)
            throw std::runtime_error(error.message);
        return compile();
    }
};

// Greedy by size, as runtimes plan for each new shape: the largest buffer first, each into the
// smallest gap that holds it. All that does not depend on the sizes is done beforehand.
class Greedy
{
    std::vector<std::vector<uint32_t>> neighbors;
    std::vector<std::pair<int64_t, uint32_t>> order;
    std::vector<std::pair<int64_t, int64_t>> taken;

  public:
    std::vector<int64_t> sizes, offsets;
    int64_t arena = 0;

    explicit Greedy(const std::vector<dx_buffer> &buffers)
        : neighbors(buffers.size()), order(buffers.size()), taken(buffers.size()),
          sizes(buffers.size()), offsets(buffers.size())
    {
        for (uint32_t i = 0; i < buffers.size(); i++)
            for (uint32_t j = 0; j < buffers.size(); j++)
                if (i != j && buffers[i].first <= buffers[j].last &&
                    buffers[j].first <= buffers[i].last)
                    neighbors[i].push_back(j);
    }

    void plan()
    {
        for (uint32_t i = 0; i < sizes.size(); i++) {
            order[i] = {-sizes[i], i};
            offsets[i] = -1;
        }
        std::sort(order.begin(), order.end());
        arena = 0;
        for (auto [key, buffer] : order) {
            offsets[buffer] = best_gap(buffer);
            arena = std::max(arena, offsets[buffer] + sizes[buffer]);
        }
    }

    // Whether no buffer overlaps a neighbor, or ends past the arena.
    bool is_right(const std::vector<int64_t> &starts, int64_t bytes) const
    {
        for (size_t i = 0; i < sizes.size(); i++) {
            auto overlaps = [&](uint32_t j) {
                return std::max(starts[i], starts[j]) <
                       std::min(starts[i] + sizes[i], starts[j] + sizes[j]);
            };
            if (starts[i] < 0 || starts[i] + sizes[i] > bytes ||
                std::any_of(neighbors[i].begin(), neighbors[i].end(), overlaps))
                return false;
        }
        return true;
    }

  private:
    int64_t best_gap(uint32_t buffer)
    {
        int64_t top = 0, best = -1, best_size = INT64_MAX;
        auto end = taken.begin();

        for (uint32_t other : neighbors[buffer])
            if (offsets[other] >= 0)
                *end++ = {offsets[other], offsets[other] + sizes[other]};
        std::sort(taken.begin(), end);
        for (auto span = taken.begin(); span != end; ++span) {
            if (int64_t gap = span->first - top; gap >= sizes[buffer] && gap < best_size) {
                best = top;
                best_size = gap;
            }
            top = std::max(top, span->second);
        }
        return best < 0 ? top : best;
    }
};

struct Request {
    std::vector<std::vector<int64_t>> shapes;
    std::vector<dx_dims> inputs;
    std::vector<int64_t> parameters;
};

class Runner
{
    OwnedProgram program;
    bool has_data = false;

  public:
    std::vector<int64_t> work;

    explicit Runner(OwnedProgram compiled)
        : program(std::move(compiled)), work(dx_work_count(program.get()))
    {
        for (size_t i = 0; i < parameter_count(); i++)
            has_data |= dx_parameter_port(program.get(), i).is_data;
    }

    size_t parameter_count() const
    {
        return dx_parameter_count(program.get());
    }

    size_t word_of(size_t output) const
    {
        return dx_output_port(program.get(), output).offset;
    }

    bool run(const Request &r)
    {
        return (has_data
                    ? dx_run_partial(program.get(), r.inputs.data(), r.inputs.size(),
                                     r.parameters.data(), nullptr, r.parameters.size(), work.data(),
                                     work.size(), nullptr)
                    : dx_run(program.get(), r.inputs.data(), r.inputs.size(), r.parameters.data(),
                             r.parameters.size(), work.data(), work.size(), nullptr)) == DX_OK;
    }
};

// From 1 to 1,024, evenly in the logarithm, and often a multiple of 32.
int64_t draw_size(Dice &dice)
{
    int64_t size = dice.between(1, int64_t(1) << dice.between(0, 10));
    return size > 32 && dice.between(0, 1) ? size / 32 * 32 : size;
}

void draw_request(const ReadModel &read, Dice &dice, Request &request)
{
    dx_context *cx = read.session.cx;
    std::map<uint64_t, int64_t> drawn;
    size_t tensor = 0;

    for (size_t i = 0;
         dx_onnx_find_tensor(read.model.get(), dx_onnx_input_name(read.model.get(), i), &tensor);
         i++) {
        dx_expr shape = dx_onnx_tensor_at(read.model.get(), tensor).shape;
        std::vector<int64_t> &sizes = request.shapes.emplace_back(dx_operand_count(cx, shape));

        for (size_t axis = 0; axis < sizes.size(); axis++)
            if (dx_expr size = dx_operand(cx, shape, axis);
                !dx_get_constant(cx, size, &sizes[axis]))
                sizes[axis] = drawn.emplace(dx_hash(cx, size), draw_size(dice)).first->second;
        request.inputs.push_back({sizes.data(), sizes.size()});
    }
    for (int64_t &parameter : request.parameters)
        parameter = draw_size(dice);
}

std::deque<Request> accepted_requests(const ReadModel &read, Runner &plan)
{
    std::deque<Request> accepted;
    Dice dice;

    for (int tries = 0; tries < 5000 && accepted.size() < 32; tries++) {
        Request &request = accepted.emplace_back();

        request.parameters.resize(plan.parameter_count());
        draw_request(read, dice, request);
        if (!plan.run(request))
            accepted.pop_back();
    }
    return accepted;
}

int64_t most_live_bytes(const std::vector<dx_buffer> &buffers, const std::vector<int64_t> &sizes)
{
    std::map<uint64_t, int64_t> changes;
    int64_t live = 0, most = 0;

    for (size_t i = 0; i < buffers.size(); i++) {
        changes[buffers[i].first] += sizes[i];
        changes[uint64_t(buffers[i].last) + 1] -= sizes[i];
    }
    for (auto [step, change] : changes)
        most = std::max(most, live += change);
    return most;
}

struct Result {
    std::string model;
    Figure ours, theirs;
};

struct Evaluations {
    std::vector<Result> results;
    std::vector<double> our_arenas, their_arenas; // over the most live bytes
    size_t our_faults = 0, their_faults = 0;
};

// Both sides go from the inputs' shapes to an array of offsets. Greedy gets its buffers' bytes from
// a program of ours, which is the quickest way that we know.
void evaluate_plan(const Path &file, Evaluations &all)
{
    ReadModel planned(read_file(file)), measured(read_file(file));
    Runner plan(planned.compile_plan());
    std::vector<dx_buffer> buffers;
    std::vector<size_t> offset_words;

    dx_onnx_find_buffers(measured.model.get(), 0, &measured.memory, nullptr);
    for (size_t tensor = 0; tensor < dx_onnx_tensor_count(planned.model.get()); tensor++) {
        dx_onnx_place place = planned.memory.places[tensor];
        const Session &session = measured.session;

        if (place.buffer >= planned.memory.buffer_count || place.owner != tensor ||
            !dx_is_valid(planned.memory.offsets[place.buffer]))
            continue;
        buffers.push_back(measured.memory.buffers[place.buffer]);
        offset_words.push_back(plan.word_of(place.output));
        dx_add_output(session.scope, dx_string(nullptr),
                      dx_align(session.cx, dx_upper_bound(session.scope, buffers.back().bytes),
                               dx_constant(session.cx, DX_DEFAULT_ALIGNMENT)));
    }
    Runner sizes(measured.compile());
    Greedy greedy(buffers);
    std::vector<int64_t> offsets(buffers.size());
    std::vector<size_t> size_words(buffers.size());
    std::deque<Request> requests = accepted_requests(planned, plan);

    for (size_t i = 0; i < buffers.size(); i++)
        size_words[i] = sizes.word_of(i);
    auto run_ours = [&](const Request &request) {
        plan.run(request);
        for (size_t i = 0; i < offsets.size(); i++)
            offsets[i] = plan.work[offset_words[i]];
    };
    auto run_theirs = [&](Request &request) {
        request.parameters.resize(sizes.parameter_count());
        sizes.run(request);
        request.parameters.resize(plan.parameter_count());
        for (size_t i = 0; i < offsets.size(); i++)
            greedy.sizes[i] = sizes.work[size_words[i]];
        greedy.plan();
    };
    auto loop_of = [&](auto run) -> Loop {
        return [&requests, run](size_t repeats) {
            while (repeats-- > 0)
                std::for_each(requests.begin(), requests.end(), run);
        };
    };

    if (requests.empty() || buffers.empty())
        return;
    for (Request &request : requests) {
        run_ours(request);
        run_theirs(request);
        int64_t arena = plan.work[plan.word_of(0)], least = most_live_bytes(buffers, greedy.sizes);
        all.our_faults += !greedy.is_right(offsets, arena);
        all.their_faults += !greedy.is_right(greedy.offsets, greedy.arena);
        all.our_arenas.push_back(least > 0 ? double(arena) / double(least) : 1);
        all.their_arenas.push_back(least > 0 ? double(greedy.arena) / double(least) : 1);
    }
    std::vector<Figure> times = race({loop_of(run_ours), loop_of(run_theirs)}, requests.size());
    all.results.push_back({file.stem(), times[0], times[1]});
}

// Of an even number, the worse of the middle two.
Result median_of(std::vector<Result> results)
{
    if (results.empty())
        throw std::runtime_error("no model accepts the inputs that were drawn");
    std::sort(results.begin(), results.end(), [](const Result &a, const Result &b) {
        return a.theirs.median / a.ours.median < b.theirs.median / b.ours.median;
    });
    Result median = results[(results.size() - 1) / 2];
    median.model =
        "the median of " + std::to_string(results.size()) + " models, `" + median.model + "`";
    return median;
}

void print_arenas(const Report &report, const char *which, double ours, double theirs, double most)
{
    auto show = [](double ratio) { return std::to_string(ratio).substr(0, 5); };

    report.print({std::string("Arena over the most live bytes, ") + which, show(ours),
                  "greedy by size", show(theirs), "", "≤ " + show(most),
                  ours <= most ? "yes" : "NO", ""});
}

// Layers of attention. In a decoder each one's keys and values are outputs, and so live to the end.
std::string transformer_of(int layers, bool is_decoder)
{
    std::ostringstream text;

    text << "in x0: f32[batch, length, 64];";
    for (int i = 0; i < layers; i++) {
        text << "k" << i << " = MatMul(x" << i << ", f32[64, 32]);"
             << "v" << i << " = MatMul(x" << i << ", f32[64, 64]);"
             << "s" << i << " = Add(x" << i << ", MatMul(Softmax(MatMul(MatMul(x" << i
             << ", f32[64, 32]), Transpose(k" << i << ", perm=[0, 2, 1]))), v" << i << "));"
             << "x" << i + 1 << " = Add(s" << i << ", MatMul(Relu(MatMul(s" << i
             << ", f32[64, 256])), f32[256, 64]));";
        if (is_decoder)
            text << "out k" << i << ";out v" << i << ";";
    }
    text << "out x" << layers << ";";

    bytes model = model_from_text(text.str().c_str());
    std::string file(model.data, model.size);
    free(model.data);
    return file;
}

double instructions_to_plan(int layers, bool is_decoder, const char *function)
{
    Path model = Path(paths.scratch) / "transformer.onnx";

    std::ofstream(model, std::ios::binary) << transformer_of(layers, is_decoder);
    return count_instructions({paths.command, "compile", model, "--plan", "-o", "/dev/null"},
                              function);
}

} // namespace

void plan_row(Report &report, const Workloads &workloads)
{
    Evaluations all;
    auto mean = [](const std::vector<double> &ratios) {
        return std::accumulate(ratios.begin(), ratios.end(), 0.0) / double(ratios.size());
    };

    for (const Path &model : workloads.models)
        evaluate_plan(model, all);
    Result median = median_of(all.results);
    report.print_race(
        "Shapes to offsets, " + median.model, median.ours, "greedy by size", median.theirs, 10,
        report.describe_answers(all.our_faults, all.their_faults, all.our_arenas.size()));
    print_arenas(report, "mean", mean(all.our_arenas), mean(all.their_arenas), 1.005);
    print_arenas(report, "worst", percentile(all.our_arenas, 1), percentile(all.their_arenas, 1),
                 1.15);
}

void planning_row(Report &report, const Workloads &workloads)
{
    std::vector<Result> results;

    for (const Path &model : workloads.models) {
        std::string file = read_file(model);
        std::vector<double> reading, planning;

        for (int turn = 0; turn < 7; turn++) {
            std::unique_ptr<ReadModel> read;

            reading.push_back(nanoseconds_of([&] { read = std::make_unique<ReadModel>(file); }));
            planning.push_back(nanoseconds_of([&] { read->compile_plan(); }));
        }
        results.push_back({model.stem(), summarise(planning), summarise(reading)});
    }
    Result median = median_of(results);
    Result slowest = *std::max_element(results.begin(), results.end(), [](auto &a, auto &b) {
        return a.ours.median < b.ours.median;
    });
    report.print_race("Plan and compile " + median.model, median.ours, "reading the model",
                      median.theirs, 1.0 / 25, "");
    report.print_race("Plan and compile the slowest, `" + slowest.model + "`", slowest.ours,
                      "reading the model", slowest.theirs, 0, "");
}

void plan_layers_row(Report &report, const Workloads &)
{
    const struct {
        const char *work, *function;
        bool is_decoder;
    } counts[] = {{"plan an encoder", "dx_plan_memory", false},
                  {"plan a decoder", "dx_plan_memory", true},
                  {"read, plan and compile a decoder", "main", true}};

    if (!has_valgrind()) {
        report.print({"Instructions", "", "callgrind", "missing", "", "≤ 15×", "", ""});
        return;
    }
    for (auto [work, function, is_decoder] : counts) {
        double many = instructions_to_plan(1000, is_decoder, function);
        double few = instructions_to_plan(100, is_decoder, function);
        report.print({std::string("Instructions to ") + work + " of 1,000 layers", show_count(many),
                      "a tenth as many", show_count(few), show_ratio(many / few), "≤ 15×",
                      many <= 15 * few ? "yes" : "NO", ""});
    }
}
