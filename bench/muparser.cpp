#include <memory>
#include <stdexcept>

#include <muParser.h>

#include "trials.hpp"

namespace
{

struct Parsers {
    std::array<double, most_variables> values{};
    std::vector<mu::Parser> parsers;

    explicit Parsers(const std::vector<std::string> &formulas) : parsers(formulas.size())
    {
        for (size_t i = 0; i < formulas.size(); i++) {
            for (size_t slot = 0; slot < values.size(); slot++)
                parsers[i].DefineVar(variable_name(slot), &values[slot]);
            parsers[i].DefineFun(
                "floor", +[](double a) { return std::floor(a); });
            parsers[i].DefineFun(
                "ceil", +[](double a) { return std::ceil(a); });
            parsers[i].DefineFun("pymod", floor_remainder);
            parsers[i].SetExpr(formulas[i]);
            parsers[i].Eval(); // which compiles it
        }
    }
};

} // namespace

Loop muparser_loop(const std::vector<std::string> &formulas,
                   const std::vector<Trial<double>> &trials, std::vector<double> &answers)
try {
    auto all = std::make_shared<Parsers>(formulas);

    return loop_over(trials, answers, [all](const Trial<double> &trial) {
        all->values = trial.values;
        return all->parsers[trial.formula].Eval();
    });
} catch (const mu::ParserError &error) {
    throw std::runtime_error("muParser: " + error.GetMsg() + " in " + error.GetExpr());
}
