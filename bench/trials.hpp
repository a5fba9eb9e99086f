// The one loop in which every evaluator is timed, and the peers that work in floating point.
// It includes nothing of dimexpr, so that a change there never compiles ExprTk again.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

constexpr size_t most_variables = 4;

// One evaluation: which formula, at which values of its variables.
template <class Number> struct Trial {
    size_t formula;
    std::array<Number, most_variables> values;
};

// Does some work as many times as it is told.
using Loop = std::function<void(size_t repeats)>;

template <class Number, class Evaluate>
Loop loop_over(const std::vector<Trial<Number>> &trials, std::vector<Number> &answers,
               Evaluate evaluate)
{
    answers.resize(trials.size());
    return [&trials, &answers, evaluate](size_t repeats) {
        while (repeats-- > 0) {
            Number *answer = answers.data();
            for (const Trial<Number> &trial : trials)
                *answer++ = evaluate(trial);
        }
    };
}

// Formulas for the floating-point peers name their variables v0, v1 and so on.
inline std::string variable_name(size_t slot)
{
    return "v" + std::to_string(slot);
}

// They know it as `pymod`.
inline double floor_remainder(double a, double b)
{
    return a - b * std::floor(a / b);
}

using FloatPeer = Loop(const std::vector<std::string> &formulas,
                       const std::vector<Trial<double>> &trials, std::vector<double> &answers);

// A peer's functions are weak, and so null where it was not installed.
[[gnu::weak]] FloatPeer muparser_loop;
[[gnu::weak]] FloatPeer exprtk_loop;

// Compiles a formula over and over with one parser, and leaves its value at `values` in `answer`.
[[gnu::weak]] Loop exprtk_compile_loop(const std::string &formula,
                                       std::array<double, most_variables> values, double &answer);
