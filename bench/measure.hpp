// Timing. Contenders take turns in short batches, so that whatever disturbs one disturbs them all.
#pragma once

#include "trials.hpp"

struct Figure {
    double median = 0;
    double spread = 0; // half the distance between the quartiles, as a share of the median
};

double percentile(std::vector<double> samples, double share);
Figure summarise(const std::vector<double> &samples);

double nanoseconds_of(const std::function<void()> &work);

bool has_valgrind();

// What a command executes inside one of its functions, as callgrind counts it.
double count_instructions(std::vector<std::string> command, const std::string &function);

// Nanoseconds for each of the `operations` in one repeat of each loop. An empty loop gives 0.
std::vector<Figure> race(const std::vector<Loop> &loops, size_t operations);
