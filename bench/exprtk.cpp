// What is turned off is never used here. All of ExprTk's optimisations stay on.
#define exprtk_disable_string_capabilities
#define exprtk_disable_rtl_io
#define exprtk_disable_rtl_io_file
#define exprtk_disable_rtl_vecops
#define exprtk_disable_caseinsensitivity
#include <exprtk.hpp>

#include <memory>

#include "trials.hpp"

namespace
{

struct Calculator {
    std::array<double, most_variables> values{};
    exprtk::symbol_table<double> symbols;
    exprtk::parser<double> parser;
    std::vector<exprtk::expression<double>> expressions;

    explicit Calculator(size_t count) : expressions(count)
    {
        for (size_t slot = 0; slot < values.size(); slot++)
            symbols.add_variable(variable_name(slot), values[slot]);
        symbols.add_function("pymod", floor_remainder);
        for (exprtk::expression<double> &expression : expressions)
            expression.register_symbol_table(symbols);
    }

    void compile(const std::string &formula, size_t index)
    {
        if (!parser.compile(formula, expressions[index]))
            throw std::runtime_error("ExprTk: " + parser.error() + " in " + formula);
    }
};

} // namespace

Loop exprtk_loop(const std::vector<std::string> &formulas, const std::vector<Trial<double>> &trials,
                 std::vector<double> &answers)
{
    auto calculator = std::make_shared<Calculator>(formulas.size());

    for (size_t i = 0; i < formulas.size(); i++)
        calculator->compile(formulas[i], i);
    return loop_over(trials, answers, [calculator](const Trial<double> &trial) {
        calculator->values = trial.values;
        return calculator->expressions[trial.formula].value();
    });
}

Loop exprtk_compile_loop(const std::string &formula, std::array<double, most_variables> values,
                         double &answer)
{
    auto calculator = std::make_shared<Calculator>(1);

    calculator->values = values;
    return [calculator, formula, &answer](size_t repeats) {
        while (repeats-- > 0) {
            calculator->compile(formula, 0);
            answer = calculator->expressions[0].value();
        }
    };
}
