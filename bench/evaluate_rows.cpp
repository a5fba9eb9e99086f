// Evaluating single expressions, and compiling a short one.
#include <algorithm>
#include <map>

#include "formula.hpp"
#include "rows.hpp"

namespace
{

constexpr int64_t no_value = INT64_MIN;
constexpr size_t work_words = 1024;
const char *const product = "in0.d0 * in0.d1 // 2";

// Either all the formulas read the axes of one input, or each has its own named sizes.
struct Evaluation {
    size_t input_rank = 0;
    std::deque<Forest> forests;
    std::vector<const Node *> written_trees, simplified_trees;
    std::vector<Program> programs;
    std::vector<Trial<int64_t>> trials;

    // A program takes its parameters in the order of their slots.
    Forest &add(const std::string &text)
    {
        Forest &forest = forests.emplace_back();

        programs.push_back(compile(text));
        for (size_t i = 0; i < dx_parameter_count(programs.back().get()); i++)
            forest.slot_of(dx_parameter_port(programs.back().get(), i).name.data);
        if (forest.names.size() > most_variables)
            throw std::runtime_error("too many names in " + text);
        dx_expr written = forest.session.parse(text);
        written_trees.push_back(forest.plant(written));
        simplified_trees.push_back(forest.plant(forest.session.simplify(written)));
        return forest;
    }

    const std::vector<const Node *> &trees(Form form) const
    {
        return form == Form::as_written ? written_trees : simplified_trees;
    }
};

enum class Dialect { muparser, exprtk };

// In the spelling of a floating-point peer. Doubles are exact at the sizes measured.
std::string float_formula(const Node *node, Dialect dialect)
{
    static const std::map<dx_kind, std::string> patterns = {
        {DX_KIND_ADD, "(A + B)"},       {DX_KIND_SUB, "(A - B)"},
        {DX_KIND_MUL, "(A * B)"},       {DX_KIND_FLOORDIV, "floor(A / B)"},
        {DX_KIND_MOD, "pymod(A, B)"},   {DX_KIND_CEILDIV, "ceil(A / B)"},
        {DX_KIND_EXACTDIV, "(A / B)"},  {DX_KIND_ALIGN, "(ceil(A / B) * B)"},
        {DX_KIND_POW, "(A ^ B)"},       {DX_KIND_MIN, "min(A, B)"},
        {DX_KIND_MAX, "max(A, B)"},     {DX_KIND_EQ, "(A == B)"},
        {DX_KIND_NE, "(A != B)"},       {DX_KIND_LT, "(A < B)"},
        {DX_KIND_LE, "(A <= B)"},       {DX_KIND_GT, "(A > B)"},
        {DX_KIND_GE, "(A >= B)"},       {DX_KIND_AND, "(A && B)"},
        {DX_KIND_OR, "(A || B)"},       {DX_KIND_NOT, "(A == 0)"},
        {DX_KIND_NEG, "(-A)"},          {DX_KIND_ABS, "abs(A)"},
        {DX_KIND_SELECT, "(A ? B : C)"}};

    if (node->kind == DX_KIND_SYMBOL || node->kind == DX_KIND_DIM)
        return variable_name(size_t(node->value));
    if (!node->a)
        return node->value < 0 ? "(" + std::to_string(node->value) + ")"
                               : std::to_string(node->value);

    std::string pattern = patterns.at(node->kind), text;
    if (dialect == Dialect::exprtk && (node->kind == DX_KIND_AND || node->kind == DX_KIND_OR))
        pattern = node->kind == DX_KIND_AND ? "(A & B)" : "(A | B)";
    const Node *operands[] = {node->a, node->b, node->c};
    for (char c : pattern)
        text +=
            c >= 'A' && c <= 'C' ? float_formula(operands[c - 'A'], dialect) : std::string(1, c);
    return text;
}

Loop dimexpr_loop(const Evaluation &evaluation, std::vector<int64_t> &answers)
{
    struct Call {
        const dx_program *program;
        size_t parameter_count, offset;
    };
    std::vector<Call> calls;

    for (const Program &program : evaluation.programs)
        calls.push_back({program.get(), dx_parameter_count(program.get()),
                         dx_output_port(program.get(), 0).offset});
    auto work = std::make_shared<std::array<int64_t, work_words>>();
    auto error = std::make_shared<dx_error>();
    size_t rank = evaluation.input_rank, input_count = rank > 0 ? 1 : 0;

    return loop_over(evaluation.trials, answers, [=](const Trial<int64_t> &trial) {
        const Call &call = calls[trial.formula];
        dx_dims input = {trial.values.data(), rank};
        dx_status status = dx_run(call.program, &input, input_count, trial.values.data(),
                                  call.parameter_count, work->data(), work_words, error.get());
        return status == DX_OK ? (*work)[call.offset] : no_value;
    });
}

Loop tree_loop(const Evaluation &evaluation, Form form, std::vector<int64_t> &answers)
{
    std::vector<std::pair<const Node *, size_t>> calls;
    size_t rank = evaluation.input_rank;

    for (size_t i = 0; i < evaluation.forests.size(); i++)
        calls.emplace_back(evaluation.trees(form)[i], evaluation.forests[i].names.size());
    return loop_over(evaluation.trials, answers, [=](const Trial<int64_t> &trial) {
        auto [tree, name_count] = calls[trial.formula];
        const int64_t *values = trial.values.data();
        int64_t result;

        for (size_t slot = 0; slot < name_count; slot++)
            if (values[slot] < 0)
                return no_value;
        return walk(tree, {values, {values, rank}}, &result) ? result : no_value;
    });
}

Loop float_loop(FloatPeer *peer, Dialect dialect, const std::vector<const Node *> &trees,
                const std::vector<Trial<double>> &trials, std::vector<double> &answers)
{
    std::vector<std::string> formulas;

    if (!peer)
        return nullptr;
    formulas.reserve(trees.size());
    for (const Node *tree : trees)
        formulas.push_back(float_formula(tree, dialect));
    return peer(formulas, trials, answers);
}

template <class Number>
size_t count_wrong(const std::vector<Number> &answers, const std::vector<int64_t> &right)
{
    size_t wrong = 0;

    for (size_t i = 0; i < answers.size(); i++)
        wrong += answers[i] != Number(right[i]);
    return wrong;
}

// The targets are against the tree walk, muParser and ExprTk.
void measure(Report &report, const std::string &work, const Evaluation &evaluation, Form form,
             std::array<double, 3> targets)
{
    const char *const peers[] = {"tree walk", "muParser", "ExprTk"};
    std::vector<Trial<double>> trials;
    const std::vector<const Node *> &trees = evaluation.trees(form);
    std::vector<int64_t> right, ours, walked;
    std::vector<double> muparser, exprtk;

    for (const Trial<int64_t> &trial : evaluation.trials) {
        trials.push_back({trial.formula, {}});
        std::copy(trial.values.begin(), trial.values.end(), trials.back().values.begin());
    }
    tree_loop(evaluation, Form::as_written, right)(1);
    std::vector<Figure> times =
        race({dimexpr_loop(evaluation, ours), tree_loop(evaluation, form, walked),
              float_loop(muparser_loop, Dialect::muparser, trees, trials, muparser),
              float_loop(exprtk_loop, Dialect::exprtk, trees, trials, exprtk)},
             trials.size());

    size_t wrong[] = {count_wrong(walked, right), count_wrong(muparser, right),
                      count_wrong(exprtk, right)};
    for (size_t i = 0; i < targets.size(); i++)
        report.print_race(
            work, times[0],
            peers[i] + std::string(form == Form::as_written ? ", unsimplified" : ""), times[i + 1],
            targets[i], report.describe_answers(count_wrong(ours, right), wrong[i], trials.size()));
}

Evaluation on_random_matrices(const std::string &text)
{
    Evaluation evaluation;
    Dice dice;

    evaluation.input_rank = 2;
    evaluation.add(text);
    for (int i = 0; i < 256; i++)
        evaluation.trials.push_back({0, {dice.between(1, 4096), dice.between(1, 4096)}});
    return evaluation;
}

// Each row at its own values, where the tree walk must give the row's answer.
Evaluation on_corpus_rows(const Path &file)
{
    Evaluation evaluation;

    for (const std::vector<std::string> &row : read_table(file)) {
        std::vector<std::string> query = split(row[0], " given ");
        Forest &forest = evaluation.add(query[0]);
        Trial<int64_t> trial = {evaluation.trials.size(), {}};
        int64_t value = 0;

        for (const std::string &clause : split(query.at(1), ","))
            trial.values.at(forest.slot_of(split(clause, "=")[0])) =
                std::stoll(split(clause, "=").at(1));
        int64_t expected = row.at(1) == "true" ? 1 : row[1] == "false" ? 0 : std::stoll(row[1]);
        if (!walk(evaluation.written_trees.back(), {trial.values.data(), {}}, &value) ||
            value != expected)
            throw std::runtime_error("the tree walk gets another answer for " + row[0]);
        evaluation.trials.push_back(trial);
    }
    return evaluation;
}

// Goes through the formulas again at nearby values, where they have a value.
void vary_inputs(Evaluation &evaluation)
{
    size_t count = evaluation.trials.size();
    Dice dice;

    for (size_t i = 0; i < 7 * count; i++) {
        Trial<int64_t> trial = evaluation.trials[i % count];
        int64_t result;

        for (int64_t &value : trial.values)
            value += dice.between(0, 63);
        if (walk(evaluation.written_trees[trial.formula], {trial.values.data(), {}}, &result))
            evaluation.trials.push_back(trial);
    }
}

} // namespace

void product_row(Report &report, const Workloads &)
{
    measure(report, std::string("Evaluate `") + product + "`", on_random_matrices(product),
            Form::simplified, {2, 3, 1});
}

void convolutions_row(Report &report, const Workloads &)
{
    const char *work = "Evaluate five convolutions in a row";
    Evaluation evaluation = on_random_matrices(convolutions_of("in0.d0", 5));

    measure(report, work, evaluation, Form::simplified, {});
    measure(report, work, evaluation, Form::as_written, {12, 0, 6});
}

void eval_row(Report &report, const Workloads &workloads)
{
    for (const Path &file : workloads.eval) {
        Evaluation evaluation = on_corpus_rows(file);

        vary_inputs(evaluation);
        for (Form form : {Form::simplified, Form::as_written})
            measure(report, "Evaluate `" + file.stem().string() + "` in turn", evaluation, form,
                    {2, 2, 2});
    }
}

// Each side compiles, runs once and frees what it made.
void text_row(Report &report, const Workloads &)
{
    const int64_t sizes[] = {3, 5}, right = sizes[0] * sizes[1] / 2;
    int64_t ours = 0;
    double theirs = 0;

    Loop dimexpr = [&](size_t repeats) {
        dx_dims input = {sizes, 2};
        int64_t work[work_words];
        dx_error error;

        while (repeats-- > 0) {
            dx_program *program = dx_compile_text(dx_string(product), nullptr, &error);
            dx_status status = dx_run(program, &input, 1, nullptr, 0, work, work_words, &error);
            ours = status == DX_OK ? dx_output_value(program, work, 0) : no_value;
            dx_program_free(program);
        }
    };
    Loop exprtk = exprtk_compile_loop
                      ? exprtk_compile_loop("floor(v0 * v1 / 2)",
                                            {double(sizes[0]), double(sizes[1])}, theirs)
                      : nullptr;
    std::vector<Figure> times = race({dimexpr, exprtk}, 1);

    report.print_race("Text to runnable program, short expression", times[0], "ExprTk", times[1], 1,
                      report.describe_answers(ours != right, theirs != double(right), 1));
}
