// The table, in Markdown, printed a line at a time as the results come.
#pragma once

#include "measure.hpp"

struct Line {
    std::string work, ours, against, theirs, ratio, target, met, answers;
};

class Report
{
  public:
    std::string row; // the name that selects the lines being printed
    bool has_fault = false;

    static void print_heading();
    void print(const Line &line) const;

    // Their time over ours must be at least `target`; 0 sets none. A peer with no time is missing.
    void print_race(const std::string &work, Figure ours, const std::string &peer, Figure theirs,
                    double target, const std::string &answers) const;

    // A wrong answer of ours is a fault, which fails the run. A missed target is not.
    std::string describe_answers(size_t ours_wrong, size_t theirs_wrong, size_t count);
};

std::string show_time(Figure nanoseconds);
std::string show_ratio(double ratio);
std::string show_count(double count);
