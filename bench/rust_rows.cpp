// The row that the program in rust/ measures.
#include "rows.hpp"

namespace
{

Figure figure_of(const std::string &passes)
{
    std::vector<double> nanoseconds;

    for (const std::string &pass : split(passes, " "))
        nanoseconds.push_back(std::stod(pass));
    return summarise(nanoseconds);
}

} // namespace

// scripts/bench builds the program in the build folder.
void rust_row(Report &report, const Workloads &)
{
    Path program = Path(paths.scratch).parent_path() / "rust/release/dimexpr-bench";
    Path data = paths.test_data;

    if (!std::filesystem::exists(program)) {
        report.print(
            {"Simplify, prove and evaluate from Rust", "", "tract", "missing", "", "", "", ""});
        return;
    }
    std::string output =
        output_of({program, data / "simplify-models.tsv", data / "prove-models.tsv"});
    for (const std::string &line : split(output, "\n")) {
        if (line.empty())
            continue;
        enum { WORK, PEER, TARGET, OURS, THEIRS, WRONG, COUNT, NOTE };
        std::vector<std::string> cells = split(line, "\t");
        std::string note = cells.at(NOTE);

        if (size_t wrong = std::stoul(cells[WRONG]))
            note = report.describe_answers(wrong, 0, std::stoul(cells[COUNT]));
        report.print_race(cells[WORK], figure_of(cells[OURS]), cells[PEER],
                          figure_of(cells[THEIRS]), std::stod(cells[TARGET]), note);
    }
}
