// How cost grows with the input, and how large nodes and the libraries are.
#include <algorithm>
#include <sstream>

#include "formula.hpp"
#include "rows.hpp"

namespace
{

void print_size(const Report &report, const std::string &work, double size, double most)
{
    report.print({work, show_count(std::ceil(size)), "", "", "", "≤ " + show_count(most),
                  size <= most ? "yes" : "NO", ""});
}

// The instructions are 0 if they cannot be counted.
struct Cost {
    double instructions, bytes;
};

// Returns the cost of a tenth of the count.
Cost measure_growth(Report &report, const std::string &workload, int count)
{
    const int counts[] = {count, count / 10};
    std::vector<double> times[2];
    double bytes[2] = {};
    auto print = [&](const char *cost, const std::string &large, const std::string &small,
                     double ratio, int most) {
        report.print({cost + (" for " + show_count(count)) + " " + workload, large,
                      "a tenth as many", small, show_ratio(ratio),
                      "≤ " + std::to_string(most) + "×", ratio <= most ? "yes" : "NO", "checked"});
    };

    for (int turn = 0; turn < 2 * 3; turn++) {
        std::istringstream output(
            output_of({paths.growth, workload, std::to_string(counts[turn % 2])}));
        output >> times[turn % 2].emplace_back() >> bytes[turn % 2];
    }
    Figure large = summarise(times[0]), small = summarise(times[1]);
    print("Time", show_time(large), show_time(small), large.median / small.median, 25);
    print("Peak bytes", show_count(bytes[0]), show_count(bytes[1]), bytes[0] / bytes[1], 13);

    if (!has_valgrind()) {
        report.print({"Instructions", "", "callgrind", "missing", "", "≤ 13×", "", ""});
        return {0, bytes[1]};
    }
    double many = count_instructions({paths.growth, workload, std::to_string(counts[0])},
                                     "measured_work"),
           few = count_instructions({paths.growth, workload, std::to_string(counts[1])},
                                    "measured_work");
    print("Instructions", show_count(many), show_count(few), many / few, 13);
    return {few, bytes[1]};
}

// Tables grow in steps, so this is the worst count, not the last.
double most_bytes_a_node(int least_count, int most_count)
{
    Session session;
    dx_expr x = dx_symbol(session.cx, dx_string("x")), e = x;
    double most = 0;

    for (int count = 2; count <= most_count; count++) {
        e = dx_add(session.cx, e, x);
        if (count >= least_count)
            most = std::max(most, double(dx_memory_used(session.cx)) / count);
    }
    session.check();
    return most;
}

double machine_code_of(const char *library)
{
    std::istringstream sections(output_of({"size", "-A", library}));
    double bytes = 0;

    for (std::string line; std::getline(sections, line);)
        if (line.rfind(".text", 0) == 0)
            bytes += std::stod(line.substr(line.find(' ')));
    return bytes;
}

} // namespace

void nodes_row(Report &report, const Workloads &)
{
    Cost cost = measure_growth(report, "nodes", 1000000);

    print_size(report, "Peak bytes for 100,000 nodes", cost.bytes, 45e6);
    if (cost.instructions > 0)
        print_size(report, "Instructions for 100,000 nodes", cost.instructions, 300e6);
}

void outputs_row(Report &report, const Workloads &)
{
    measure_growth(report, "outputs", 100000);
}

void facts_row(Report &report, const Workloads &)
{
    measure_growth(report, "facts", 5000);
}

void size_row(Report &report, const Workloads &)
{
    print_size(report, "Most bytes a node, 10,000 to 1,000,000 nodes",
               most_bytes_a_node(10000, 1000000), 64);
    print_size(report, "Bytes of machine code, runtime library",
               machine_code_of(paths.runtime_library), 96000);
    print_size(report, "Bytes of machine code, whole library", machine_code_of(paths.whole_library),
               640000);
}
