#include "report.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace
{

void print_cells(const std::vector<std::string> &cells)
{
    static const size_t widths[] = {14, 42, 14, 16, 14, 7, 7, 7, 7};

    for (size_t i = 0; i < cells.size(); i++) {
        auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
        auto shown = size_t(std::count_if(cells[i].begin(), cells[i].end(), starts_character));
        std::cout << "| " << cells[i]
                  << std::string(widths[i] - std::min(shown, widths[i]) + 1, ' ');
    }
    std::cout << "|" << std::endl;
}

std::string three_digits(double value)
{
    std::ostringstream text;

    text << std::fixed
         << std::setprecision(value < 0.1   ? 3
                              : value < 10  ? 2
                              : value < 100 ? 1
                                            : 0)
         << value;
    return text.str();
}

} // namespace

std::string show_time(Figure nanoseconds)
{
    static const char *const units[] = {" ns", " µs", " ms", " s"};
    size_t unit = 0;

    for (; nanoseconds.median >= 1000 && unit + 1 < std::size(units); unit++)
        nanoseconds.median /= 1000;
    std::string time = three_digits(nanoseconds.median) + units[unit];
    if (nanoseconds.spread == 0) // as for a single sample
        return time;
    return time + " ±" + std::to_string(std::lround(100 * nanoseconds.spread)) + "%";
}

std::string show_ratio(double ratio)
{
    return three_digits(ratio) + "×";
}

std::string show_count(double count)
{
    std::string digits = std::to_string(std::llround(count));

    for (size_t end = digits.size(); end > 3; end -= 3)
        digits.insert(end - 3, ",");
    return digits;
}

void Report::print_heading()
{
    print_cells(
        {"Row", "Work", "dimexpr", "Against", "Its figure", "Ratio", "Target", "Met", "Answers"});
    print_cells(std::vector<std::string>(9, "---"));
}

void Report::print(const Line &line) const
{
    print_cells({row, line.work, line.ours, line.against, line.theirs, line.ratio, line.target,
                 line.met, line.answers});
}

void Report::print_race(const std::string &work, Figure ours, const std::string &peer,
                        Figure theirs, double target, const std::string &answers) const
{
    double ratio = theirs.median / ours.median;
    std::ostringstream goal;

    if (target > 0)
        goal << "≥ " << target << "×";
    if (theirs.median == 0)
        print({work, show_time(ours), peer, "missing", "", goal.str(), "", ""});
    else
        print({work, show_time(ours), peer, show_time(theirs), show_ratio(ratio), goal.str(),
               target == 0       ? ""
               : ratio >= target ? "yes"
                                 : "NO",
               answers});
}

std::string Report::describe_answers(size_t ours_wrong, size_t theirs_wrong, size_t count)
{
    std::string all = show_count(double(count));

    has_fault |= ours_wrong > 0;
    if (ours_wrong > 0)
        return "DIMEXPR IS WRONG on " + show_count(double(ours_wrong)) + " of " + all;
    if (theirs_wrong > 0)
        return "it differs on " + show_count(double(theirs_wrong)) + " of " + all;
    return all + " agree";
}
