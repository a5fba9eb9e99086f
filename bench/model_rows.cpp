// Running and compiling whole models.
#include <algorithm>
#include <fstream>

#include <dlfcn.h>

#include "model.hpp"
#include "query.hpp"
#include "rows.hpp"

namespace
{

using Sizes = std::vector<std::vector<int64_t>>;

// One call's inputs, in the forms that the program and the emitted C take.
struct Inputs {
    Sizes sizes;
    std::vector<dx_dims> dims;
    std::vector<const int64_t *> pointers;
    std::vector<size_t> ranks;

    explicit Inputs(Sizes all) : sizes(std::move(all))
    {
        for (const std::vector<int64_t> &input : sizes) {
            dims.push_back({input.data(), input.size()});
            pointers.push_back(input.data());
            ranks.push_back(input.size());
        }
    }
};

// From `--in 2x3 --in 2x4`.
Sizes read_sizes(const std::string &arguments)
{
    Sizes sizes;

    for (const std::string &input : split(arguments, "--in")) {
        if (input.empty())
            continue;
        sizes.emplace_back();
        for (const std::string &size : split(input, "x"))
            sizes.back().push_back(std::stoll(size));
    }
    return sizes;
}

// The inputs in the table beside the model, and others near them, that the tree walk accepts.
std::deque<Inputs> accepted_inputs(const Path &file, Model &model)
{
    std::deque<Inputs> accepted;
    Dice dice;
    auto offer = [&](const Sizes &sizes) {
        if (!model.run(accepted.emplace_back(sizes).dims))
            accepted.pop_back();
    };

    for (const std::vector<std::string> &row : read_table(Path(file).replace_extension(".tsv")))
        offer(read_sizes(row[0]));
    if (accepted.empty())
        throw std::runtime_error("no row of its table is accepted by " + file.string());
    for (int tries = 0; tries < 1000 && accepted.size() < 64; tries++) {
        Sizes sizes = accepted[size_t(dice.between(0, int64_t(accepted.size()) - 1))].sizes;
        int64_t size = sizes[0].at(size_t(dice.between(0, int64_t(sizes[0].size()) - 1)));
        int64_t grown = size + dice.between(1, 32);

        for (std::vector<int64_t> &input : sizes)
            std::replace(input.begin(), input.end(), size, grown);
        offer(sizes);
    }
    return accepted;
}

using Emitted = int(const int64_t *const *, const size_t *, size_t, const int64_t *, size_t,
                    int64_t *, size_t, const char **);

// The library stays loaded until the benchmark ends.
Emitted *build_emitted_c(const dx_program *program, const std::string &name)
{
    std::string stem = (Path(paths.scratch) / ("emitted_" + name)).string();
    std::vector<char> code(dx_emit_c(program, dx_string("shapes"), nullptr, 0, nullptr) + 1);

    dx_emit_c(program, dx_string("shapes"), code.data(), code.size(), nullptr);
    std::ofstream(stem + ".c") << code.data();
    output_of({paths.c_compiler, "-O2", "-shared", "-fPIC", stem + ".c", "-o", stem + ".so"});

    void *library = dlopen((stem + ".so").c_str(), RTLD_NOW);
    void *function = library ? dlsym(library, "shapes") : nullptr;
    if (!function)
        throw std::runtime_error(dlerror());
    return reinterpret_cast<Emitted *>(function);
}

// The emitted C puts its outputs where the program does.
std::vector<int64_t> all_outputs(const dx_program *program, const std::vector<int64_t> &work)
{
    std::vector<int64_t> sizes;

    for (size_t i = 0; i < dx_output_count(program); i++) {
        dx_dims output = dx_output_dims(program, work.data(), i);
        sizes.insert(sizes.end(), output.dims, output.dims + output.rank);
    }
    return sizes;
}

template <class Run> Loop loop_over_inputs(const std::deque<Inputs> &all, Run run)
{
    std::vector<const Inputs *> list(all.size());

    std::transform(all.begin(), all.end(), list.begin(),
                   [](const Inputs &inputs) { return &inputs; });
    return [list, run](size_t repeats) {
        while (repeats-- > 0)
            for (const Inputs *inputs : list)
                run(*inputs);
    };
}

struct ModelResult {
    std::string name;
    std::vector<Figure> times; // of the program, the two tree walks and the emitted C
    size_t calls = 0, wrong = 0;
};

ModelResult measure_model(const Path &file)
{
    ModelResult result = {file.stem().string(), {}};
    Model model(file, Form::as_written), simplified(file, Form::simplified);
    Program owner = compile(read_file(file));
    const dx_program *program = owner.get();
    Emitted *emitted = build_emitted_c(program, result.name);
    std::deque<Inputs> all = accepted_inputs(file, model);
    std::vector<int64_t> work(dx_work_count(program));
    dx_error error;
    const char *why = nullptr;

    auto by_tree = [&](const Inputs &in) { return model.run(in.dims); };
    auto by_simplified_tree = [&](const Inputs &in) { return simplified.run(in.dims); };
    auto by_program = [&](const Inputs &in) {
        return dx_run(program, in.dims.data(), in.dims.size(), nullptr, 0, work.data(), work.size(),
                      &error) == DX_OK;
    };
    auto by_c = [&](const Inputs &in) {
        return emitted(in.pointers.data(), in.ranks.data(), in.ranks.size(), nullptr, 0,
                       work.data(), work.size(), &why) == 0;
    };
    auto agrees = [&](auto run, const Inputs &in) {
        std::fill(work.begin(), work.end(), -1);
        return by_tree(in) && run(in) && all_outputs(program, work) == model.sizes();
    };

    for (const Inputs &in : all)
        result.wrong += !agrees(by_program, in) || !agrees(by_c, in) || !by_simplified_tree(in) ||
                        simplified.sizes() != model.sizes();
    result.calls = all.size();
    result.times =
        race({loop_over_inputs(all, by_program), loop_over_inputs(all, by_simplified_tree),
              loop_over_inputs(all, by_tree), loop_over_inputs(all, by_c)},
             all.size());
    return result;
}

size_t count_guards_kept(const std::string &source)
{
    Session session;

    dx_parse_statements(session.scope, text_of(source));
    return session.simplified_guards().size();
}

} // namespace

void model_row(Report &report, const Workloads &workloads)
{
    std::vector<ModelResult> results;
    size_t calls = 0, wrong = 0;

    for (const Path &file : workloads.programs) {
        results.push_back(measure_model(file));
        calls += results.back().calls;
        wrong += results.back().wrong;
    }
    // Of an even number, the median is the worse of the middle two.
    auto print_median = [&](size_t peer, const char *name, double target) {
        std::sort(results.begin(), results.end(), [&](const ModelResult &a, const ModelResult &b) {
            return a.times[peer].median / a.times[0].median <
                   b.times[peer].median / b.times[0].median;
        });
        const ModelResult &median = results[(results.size() - 1) / 2];
        report.print_race("Run the median of " + std::to_string(results.size()) + " models, `" +
                              median.name + "`",
                          median.times[0], name, median.times[peer], target,
                          report.describe_answers(wrong, 0, calls));
    };
    print_median(1, "tree walk", 2);
    print_median(2, "tree walk, unsimplified", 20);
    print_median(3, "our emitted C", 0.25);
}

// On the model with the most guards.
void prune_row(Report &report, const Workloads &workloads)
{
    auto guard_count = [](const Path &file) { return split(read_file(file), "\nrequire ").size(); };
    Path file = *std::max_element(
        workloads.programs.begin(), workloads.programs.end(),
        [&](const Path &a, const Path &b) { return guard_count(a) < guard_count(b); });
    std::string source = read_file(file);
    Model model(file, Form::as_written);
    std::vector<double> ours, theirs;
    size_t kept = 0;

    // Z3 takes seconds, so it has one turn, in the middle of ours.
    for (int turn = 0; turn < 11; turn++) {
        ours.push_back(nanoseconds_of([&] { compile(source); }));
        if (z3_pruner && turn == 5) {
            std::function<size_t()> prune = z3_pruner(model.guards, model.forest.names.size());
            theirs.push_back(nanoseconds_of([&] { kept = prune(); }));
        }
    }
    report.print_race("Compile `" + file.filename().string() + "`", summarise(ours),
                      "Z3, pruning alone", summarise(theirs), 50,
                      "of " + std::to_string(model.guards.size()) + " guards we keep " +
                          std::to_string(count_guards_kept(source)) + ", it " +
                          std::to_string(kept));
}
