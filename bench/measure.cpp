#include "measure.hpp"

#include "corpus.hpp"

#include <algorithm>
#include <ctime>

namespace
{

constexpr double least_batch_nanoseconds = 1e6;
constexpr int rounds = 41;

int64_t read_clock(clockid_t clock)
{
    timespec now{};

    clock_gettime(clock, &now);
    return int64_t(now.tv_sec) * 1000000000 + now.tv_nsec;
}

size_t batch_size(const Loop &loop)
{
    size_t repeats = 1;
    auto time = [&] { return nanoseconds_of([&] { loop(repeats); }); };

    while (std::min(time(), time()) < least_batch_nanoseconds)
        repeats *= 2;
    return repeats;
}

} // namespace

double percentile(std::vector<double> samples, double share)
{
    std::sort(samples.begin(), samples.end());
    return samples.at(size_t(std::lround(share * double(samples.size() - 1))));
}

Figure summarise(const std::vector<double> &samples)
{
    if (samples.empty())
        return {};
    double median = percentile(samples, 0.5);
    return {median, (percentile(samples, 0.75) - percentile(samples, 0.25)) / 2 / median};
}

// The wall clock is the finer, and the thread's leaves out what other processes took.
double nanoseconds_of(const std::function<void()> &work)
{
    int64_t thread_start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    int64_t wall_start = read_clock(CLOCK_MONOTONIC);

    work();
    int64_t wall = read_clock(CLOCK_MONOTONIC) - wall_start;
    return double(std::min(wall, read_clock(CLOCK_THREAD_CPUTIME_ID) - thread_start));
}

std::vector<Figure> race(const std::vector<Loop> &loops, size_t operations)
{
    std::vector<size_t> repeats(loops.size());
    std::vector<std::vector<double>> samples(loops.size());
    std::vector<Figure> figures(loops.size());

    for (size_t i = 0; i < loops.size(); i++)
        repeats[i] = loops[i] ? batch_size(loops[i]) : 0;
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < loops.size(); i++)
            if (loops[i])
                samples[i].push_back(nanoseconds_of([&] { loops[i](repeats[i]); }) /
                                     double(repeats[i] * operations));
    std::transform(samples.begin(), samples.end(), figures.begin(), summarise);
    return figures;
}

bool has_valgrind()
try {
    output_of({"valgrind", "--version"});
    return true;
} catch (const std::runtime_error &) {
    return false;
}

double count_instructions(std::vector<std::string> command, const std::string &function)
{
    std::string profile = (Path(paths.scratch) / "callgrind.out").string();

    command.insert(command.begin(), {"valgrind", "--tool=callgrind", "--toggle-collect=" + function,
                                     "--callgrind-out-file=" + profile});
    return std::stod(split(output_of(command), "Collected :").at(1));
}
