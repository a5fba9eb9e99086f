// Simplifying and proving.
#include <algorithm>

#include "query.hpp"
#include "rows.hpp"

namespace
{

using MakeEngine = Engine();

struct Case {
    Query query;
    std::vector<std::pair<Values, int64_t>> right; // answers at some points

    explicit Case(const std::string &text) : query(text)
    {
    }
};

struct Score {
    std::vector<std::vector<double>> passes; // nanoseconds, by pass and then case
    size_t wrong = 0, proved = 0;
    std::vector<size_t> lengths; // of each case's simplified form, where they are compared

    // Of the cases in a pass; the spread is between the passes.
    Figure at(double share) const
    {
        std::vector<double> figures(passes.size());

        std::transform(passes.begin(), passes.end(), figures.begin(),
                       [&](const auto &pass) { return percentile(pass, share); });
        return summarise(figures);
    }
};

using Judge = void(const Case &item, Attempt &attempt, Score &score);

void judge_values(const Case &item, Attempt &attempt, Score &score)
{
    score.wrong += std::any_of(item.right.begin(), item.right.end(), [&](const auto &right) {
        return attempt.answer(right.first) != right.second;
    });
}

void judge_values_and_length(const Case &item, Attempt &attempt, Score &score)
{
    judge_values(item, attempt, score);
    score.lengths.push_back(attempt.operation_count());
}

// Failing to prove what is true is not wrong.
void judge_proof(const Case &item, Attempt &attempt, Score &score)
{
    if (attempt.answer({}) == 1)
        ++(item.right[0].second == 1 ? score.proved : score.wrong);
}

double time_batch(const Engine &engine, const Query &query, size_t size,
                  std::vector<std::unique_ptr<Attempt>> &attempts)
{
    attempts.clear();
    while (attempts.size() < size)
        attempts.push_back(engine(query, attempts.size()));
    return nanoseconds_of([&] {
               for (const std::unique_ptr<Attempt> &attempt : attempts)
                   attempt->run();
           }) /
           double(size);
}

// The engines take turns at each case, and are made anew for each pass. A first pass is not
// counted: it warms up, judges the answers, and finds the cases too slow to need a batch.
std::vector<Score> contest(const std::deque<Case> &cases, const std::vector<MakeEngine *> &makers,
                           Judge *judge, int pass_count)
{
    constexpr size_t usual_batch = 4;
    constexpr double slow_nanoseconds = 1e6;
    std::vector<Score> scores(makers.size());
    std::vector<size_t> batches(cases.size(), usual_batch);

    for (int pass = 0; pass <= pass_count; pass++) {
        std::vector<Engine> engines(makers.size());

        for (size_t e = 0; e < makers.size(); e++) {
            engines[e] = makers[e] ? makers[e]() : nullptr;
            if (engines[e] && pass > 0)
                scores[e].passes.emplace_back();
        }
        for (size_t turn = 0; turn < cases.size() * engines.size(); turn++) {
            size_t i = turn / engines.size(), e = turn % engines.size();
            std::vector<std::unique_ptr<Attempt>> attempts;

            if (!engines[e])
                continue;
            double time =
                time_batch(engines[e], cases[i].query, pass > 0 ? batches[i] : 1, attempts);
            if (pass > 0) {
                scores[e].passes.back().push_back(time);
            } else {
                judge(cases[i], *attempts[0], scores[e]);
                batches[i] = time > slow_nanoseconds ? 1 : batches[i];
            }
        }
    }
    return scores;
}

// Finds up to three points where the facts hold, and the tree walk's values there.
void sample(Case &item, Dice &dice)
{
    const Query &query = item.query;

    for (int tries = 0; tries < 500 && item.right.size() < 3; tries++) {
        Values point;
        int64_t value = 0;

        for (const Query::Symbol &symbol : query.symbols) {
            int64_t low = std::clamp<int64_t>(-50, symbol.range.low, symbol.range.high);
            point.push_back(dice.between(low, std::min(symbol.range.high, low + 300)));
        }
        Frame frame = {point.data(), {}};
        auto holds = [&](const Node *fact) { return walk(fact, frame, &value) && value == 1; };
        if (std::all_of(query.fact_trees.begin(), query.fact_trees.end(), holds) &&
            walk(query.goal, frame, &value))
            item.right.emplace_back(point, value);
    }
}

// Nothing if the lengths were not taken.
std::string compare_lengths(const std::vector<size_t> &ours, const std::vector<size_t> &theirs)
{
    size_t ours_longer = 0, theirs_longer = 0;

    if (theirs.empty())
        return "";
    for (size_t i = 0; i < theirs.size(); i++) {
        ours_longer += ours[i] > theirs[i];
        theirs_longer += theirs[i] > ours[i];
    }
    return "; its answer is the longer on " + std::to_string(theirs_longer) + " of " +
           show_count(double(theirs.size())) + ", ours on " + std::to_string(ours_longer);
}

// The scores are ours and Halide's.
void print_simplifiers(Report &report, const std::string &work, const std::deque<Case> &cases,
                       const std::vector<Score> &scores, double target)
{
    auto sampled = std::count_if(cases.begin(), cases.end(),
                                 [](const Case &item) { return !item.right.empty(); });

    report.print_race(work, scores[0].at(0.5), "Halide", scores[1].at(0.5), target,
                      report.describe_answers(scores[0].wrong, scores[1].wrong, size_t(sampled)) +
                          compare_lengths(scores[0].lengths, scores[1].lengths));
}

// Each level uses the one below twice, so it unfolds to a tree of 2 ** depth leaves.
std::deque<Case> shared_graph(int depth)
{
    const int64_t x = 1000003, y = 77;
    std::string text = "let t0 = x\n";
    int64_t value = x;

    for (int level = 1; level <= depth; level++) {
        std::string below = "t" + std::to_string(level - 1);

        text.append("let t")
            .append(std::to_string(level))
            .append(" = ")
            .append(below)
            .append(" // 2 + ")
            .append(below)
            .append(" % y\n");
        value = value / 2 + value % y;
    }
    std::deque<Case> cases;
    cases.emplace_back(text + "t" + std::to_string(depth)).right = {{{x, y}, value}};
    return cases;
}

} // namespace

void simplify_row(Report &report, const Workloads &workloads)
{
    for (const Path &file : workloads.simplify) {
        std::deque<Case> cases;
        Dice dice;

        for (const std::vector<std::string> &row : read_table(file))
            sample(cases.emplace_back(row[0]), dice);
        print_simplifiers(
            report, "Simplify `" + file.stem().string() + "`, median", cases,
            contest(cases, {dimexpr_simplifier, halide_simplifier}, judge_values_and_length, 5),
            0.65);
    }
}

void nested_row(Report &report, const Workloads &)
{
    std::deque<Case> cases;
    Case &item = cases.emplace_back(convolutions_of("x", 50));

    // The convolutions divide by 2 ** 50, rounding up.
    item.right = {{{1}, 1}, {{INT64_C(1) << 52}, 4}, {{(INT64_C(1) << 52) + 1}, 5}};
    print_simplifiers(report, "Simplify 50 nested convolutions", cases,
                      contest(cases, {dimexpr_simplifier, halide_simplifier}, judge_values, 101),
                      5);
}

void prove_row(Report &report, const Workloads &workloads)
{
    for (const Path &file : workloads.prove) {
        std::deque<Case> cases;
        size_t true_count = 0;

        for (const std::vector<std::string> &row : read_table(file)) {
            cases.emplace_back(row[0]).right = {{{}, row.at(1) == "true"}};
            true_count += row[1] == "true";
        }
        std::vector<Score> scores =
            contest(cases, {dimexpr_prover, halide_prover, z3_prover}, judge_proof, 3);
        auto print = [&](size_t peer, const char *name, double share, double target) {
            std::string answers = "it proves " + std::to_string(scores[peer].proved) + " of " +
                                  std::to_string(true_count) + " truths, dimexpr " +
                                  std::to_string(scores[0].proved);

            if (scores[0].wrong + scores[peer].wrong > 0)
                answers += "; " + report.describe_answers(scores[0].wrong, scores[peer].wrong,
                                                          cases.size());
            report.print_race("Prove `" + file.stem().string() +
                                  (share == 0.5 ? "`, median" : "`, 99th percentile"),
                              scores[0].at(share), name, scores[peer].at(share), target, answers);
        };
        print(1, "Halide", 0.5, 5);
        print(2, "Z3", 0.5, 15);
        print(2, "Z3", 0.99, 5);
    }
}

// Without a `let` for each level Halide would walk the whole tree, which none of its users has it
// do.
void shared_row(Report &report, const Workloads &)
{
    for (int depth : {20, 60}) {
        std::deque<Case> cases = shared_graph(depth);

        print_simplifiers(
            report, "Simplify a shared graph of depth " + std::to_string(depth), cases,
            contest(cases, {dimexpr_simplifier, halide_let_simplifier}, judge_values, 11), 1);
    }
}
