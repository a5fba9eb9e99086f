// `dimexpr_growth WORKLOAD COUNT` does one workload in a process of its own, checks its answers,
// and prints the processor nanoseconds that it took and the most bytes that it held.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <dimexpr/dimexpr.h>

namespace
{

struct Meter {
    size_t bytes = 0, most_bytes = 0;
};

void *reallocate(void *state, void *block, size_t old_size, size_t new_size)
{
    auto *meter = static_cast<Meter *>(state);

    meter->bytes += new_size - old_size;
    meter->most_bytes = std::max(meter->most_bytes, meter->bytes);
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return nullptr;
}

// A scope, the arguments to run its program on, and the sum that the outputs must then have.
struct Graph {
    dx_context *cx;
    dx_scope *scope;
    std::vector<int64_t> arguments;
    int64_t sum = 0;

    dx_expr parameter(int64_t value)
    {
        arguments.push_back(value);
        return dx_add_parameter(scope, dx_string(("p" + std::to_string(arguments.size())).c_str()),
                                false);
    }

    void output(dx_expr e, int64_t value)
    {
        dx_add_output(scope, dx_string(nullptr), e);
        sum += value;
    }
};

constexpr int64_t x_value = 1234, y_value = 567;

// One chain, of five new nodes a step, which does not simplify away.
void build_nodes(Graph &graph, int64_t count)
{
    dx_context *cx = graph.cx;
    dx_expr x = graph.parameter(x_value), y = graph.parameter(y_value), e = x;
    int64_t value = x_value;

    for (int64_t k = 1; k <= count / 5; k++) {
        dx_expr divisor = dx_add(cx, y, dx_constant(cx, k));
        e = dx_mod(cx, dx_add(cx, dx_mul(cx, e, dx_constant(cx, 3)), x), divisor);
        value = (value * 3 + x_value) % (y_value + k);
    }
    graph.output(e, value);
}

void build_outputs(Graph &graph, int64_t count)
{
    dx_context *cx = graph.cx;
    dx_expr x = graph.parameter(x_value), y = graph.parameter(y_value);

    for (int64_t k = 1; k <= count; k++) {
        dx_expr scaled = dx_add(cx, dx_mul(cx, x, dx_constant(cx, k)), y);
        graph.output(dx_floordiv(cx, scaled, dx_constant(cx, 7)), (x_value * k + y_value) / 7);
    }
}

// Pairs of sizes, each with two facts and a question that needs both.
void build_facts(Graph &graph, int64_t count)
{
    dx_context *cx = graph.cx;
    dx_expr eight = dx_constant(cx, 8);
    int64_t proofs = 0;

    for (int64_t k = 0; k < count / 2; k++) {
        dx_expr a = graph.parameter(8 * k), b = graph.parameter(8 * k + 1);
        bool is_proved = false;

        dx_assume(graph.scope, dx_eq(cx, dx_mod(cx, a, eight), dx_constant(cx, 0)));
        dx_assume(graph.scope, dx_lt(cx, a, b));
        dx_prove_true(graph.scope, dx_lt(cx, dx_align(cx, a, eight), b), &is_proved);
        proofs += is_proved;
    }
    graph.output(dx_constant(cx, proofs), count / 2);
}

using Build = void(Graph &, int64_t);

// Returns what went wrong, if anything.
std::string compile_and_run(const Graph &graph)
{
    dx_program *program = dx_compile(graph.scope);
    dx_error error;
    int64_t sum = 0;

    if (dx_take_error(graph.cx, &error) != DX_OK)
        return error.message;
    std::vector<int64_t> work(dx_work_count(program));
    dx_status status = dx_run(program, nullptr, 0, graph.arguments.data(), graph.arguments.size(),
                              work.data(), work.size(), &error);
    for (size_t i = 0; status == DX_OK && i < dx_output_count(program); i++)
        sum += dx_output_value(program, work.data(), i);
    dx_program_free(program);
    return status != DX_OK ? error.message : sum != graph.sum ? "the answer is wrong" : "";
}

} // namespace

// Callgrind counts what happens inside this function, which it finds by name.
extern "C" [[gnu::noinline]] bool measured_work(Build *build, int64_t count, Meter *meter)
{
    dx_allocator allocator = {reallocate, meter};
    dx_context *cx = dx_context_new(&allocator);
    Graph graph = {cx, dx_scope_new(cx), {}};

    build(graph, count);
    std::string fault = compile_and_run(graph);
    dx_scope_free(graph.scope);
    dx_context_free(cx);
    std::cerr << fault;
    return fault.empty();
}

int main(int argc, char **argv)
{
    const std::map<std::string, Build *> builds = {
        {"nodes", build_nodes}, {"outputs", build_outputs}, {"facts", build_facts}};
    Meter meter;

    if (argc != 3 || builds.count(argv[1]) == 0) {
        std::cerr << "usage: dimexpr_growth nodes|outputs|facts COUNT\n";
        return 2;
    }
    std::clock_t start = std::clock();
    if (!measured_work(builds.at(argv[1]), strtoll(argv[2], nullptr, 10), &meter))
        return 1;
    std::cout << 1e9 * double(std::clock() - start) / CLOCKS_PER_SEC << " " << meter.most_bytes
              << "\n";
    return 0;
}
