// The rows that python_rows.py and torch_rows.py measure and print.
#include <iostream>

#include "rows.hpp"

namespace
{

// scripts/bench installs PyTorch and the package in the build folder.
void run_script(const Report &report, const char *work)
{
    Path python = Path(paths.scratch).parent_path() / "pytorch/bin/python";
    Path script = Path(paths.test_data) / "../../bench" / (std::string(report.row) + "_rows.py");

    if (std::filesystem::exists(python))
        std::cout << output_of({python, "-W", "ignore", script}) << std::flush;
    else
        report.print({work, "", "PyTorch", "missing", "", "", "", ""});
}

} // namespace

void python_row(Report &report, const Workloads &)
{
    run_script(report, "Simplify and call from Python");
}

void torch_row(Report &report, const Workloads &)
{
    run_script(report, "Export with dynamic sizes");
}
