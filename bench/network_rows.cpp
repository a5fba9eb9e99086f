// Compiling deep networks whose sizes and guards the algebra cannot simplify away.
#include "formula.hpp"
#include "rows.hpp"

namespace
{

// In a layer, `#` stands for its number and `@` for the next.
struct Network {
    const char *name, *inputs;
    std::string (*layer)(int number);
    const char *outputs; // `#` is the count of layers
};

constexpr Network convolutions = {
    "plain convolutions", "input x: [t0]\n",
    [](int) -> std::string { return "output t@ = window(t#, 3, 1, 0, 1)\n"; }, ""};

constexpr Network networks[] = {
    {"buffers in an arena", "input x: [b, s]\nlet t0 = 0\n",
     [](int number) {
         return "output t@ = align(t# + b * s * " + std::to_string(12 * (number % 7 + 1)) +
                " + b * ceildiv(s, " + std::to_string(number % 5 + 2) +
                "), 256)\nguard t@ < 2**40\n";
     },
     ""},
    {"symbolic windows", "input x: [t0]\nparam k\nparam s\nparam p\n",
     [](int) -> std::string { return "output t@ = window(t#, k, s, p, 1)\n"; }, ""},
    {"broadcasts", "input t0: [?, ?, ?]\n",
     [](int) -> std::string { return "input x#: [?, ?, ?]\nlet t@ = broadcast(t#, x#)\n"; },
     "output y = t#\n"},
    {"crops", "input t0: [b, s]\n",
     [](int) -> std::string { return "output t@ = slice(t#, 1, 1, -1, 1)\n"; }, ""},
};

void append_numbered(std::string &source, const std::string &lines, int number)
{
    for (char c : lines)
        if (c == '#' || c == '@')
            source += std::to_string(number + (c == '@' ? 1 : 0));
        else
            source += c;
}

Figure time_to_compile(const Network &network, int layer_count, int turns)
{
    std::string source = network.inputs;
    std::vector<double> times;

    for (int number = 0; number < layer_count; number++)
        append_numbered(source, network.layer(number), number);
    append_numbered(source, network.outputs, layer_count);
    while (turns-- > 0)
        times.push_back(nanoseconds_of([&] { compile(source); }));
    return summarise(times);
}

void print_cost(const Report &report, const std::string &work, Figure cost,
                const std::string &against, Figure its_cost, int most)
{
    double ratio = cost.median / its_cost.median;

    report.print({"Compile " + work, show_time(cost), against, show_time(its_cost),
                  show_ratio(ratio), "≤ " + std::to_string(most) + "×",
                  ratio <= most ? "yes" : "NO", ""});
}

} // namespace

void networks_row(Report &report, const Workloads &)
{
    for (const Network &network : networks) {
        std::string name = network.name;
        Figure plain = time_to_compile(convolutions, 1000, 11);
        Figure few = time_to_compile(network, 1000, 5), many = time_to_compile(network, 10000, 3);

        print_cost(report, "1,000 " + name, few, convolutions.name, plain, 50);
        print_cost(report, "10,000 " + name, many, "a tenth as many", few, 25);
    }
}
