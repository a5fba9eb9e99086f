// The workloads: corpus files, told apart by their names.
#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <vector>

using Path = std::filesystem::path;

// CMake writes these.
struct Paths {
    const char *test_data, *scratch, *c_compiler, *growth, *command, *runtime_library,
        *whole_library;
};
extern const Paths paths;

struct Workloads {
    std::vector<Path> eval, simplify, prove, programs, models;

    // A kind of which no file is given gets the project's model files.
    explicit Workloads(const std::vector<Path> &files);
};

std::string read_file(const Path &path);

// A line's tab-separated columns, for each line that is not blank or a comment.
std::vector<std::vector<std::string>> read_table(const Path &path);

// The pieces between separators, without the blanks around them.
std::vector<std::string> split(const std::string &text, const std::string &separator);

// Runs a program, and returns all that it prints. Throws if it fails.
std::string output_of(const std::vector<std::string> &command);

// Seeded, so that every run measures the same inputs.
class Dice
{
    std::mt19937_64 bits{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp)

  public:
    int64_t between(int64_t low, int64_t high)
    {
        return low + int64_t(bits() % uint64_t(high - low + 1));
    }
};

// `count` stride-2 convolutions in a row, with kernel 3 and padding 1.
std::string convolutions_of(const std::string &size, int count);
