#include "model.hpp"

Model::Model(const Path &file)
{
    for (const std::vector<std::string> &line : read_table(file))
        add_statement(line[0]);
    slots.resize(forest.names.size());
}

void Model::add_input(dx_expr sizes)
{
    dx_context *cx = forest.session.cx;
    std::vector<Axis> &axes = signatures.emplace_back();

    for (size_t i = 0; i < dx_operand_count(cx, sizes); i++) {
        size_t next_slot = forest.names.size();
        const Node *size = forest.plant(dx_operand(cx, sizes, i));
        bool is_new_name = forest.names.size() > next_slot;

        if (is_new_name && size->kind != DX_KIND_SYMBOL)
            throw std::runtime_error("the tree walk cannot solve an axis for a name");
        axes.push_back({next_slot, is_new_name ? nullptr : size});
    }
}

void Model::add_statement(const std::string &line)
{
    const Session &session = forest.session;
    std::string keyword = line.substr(0, line.find(' ')), rest = line.substr(keyword.size());
    auto parse_after = [&](char sign) { return session.parse(rest.substr(rest.find(sign) + 1)); };

    if (keyword == "input") {
        add_input(parse_after(':'));
    } else if (keyword == "require") {
        guards.push_back(forest.plant(session.parse(rest)));
        statements.push_back({Role::require, guards.back(), 0});
    } else if (keyword == "let") {
        const Node *tree = forest.plant(parse_after('='));
        statements.push_back({Role::let, tree, forest.slot_of(split(rest, "=")[0])});
    } else if (keyword == "output") {
        dx_expr sizes = parse_after('=');

        if (dx_kind_of(session.cx, sizes) != DX_KIND_LIST)
            throw std::runtime_error("the tree walk takes only shapes as outputs: " + line);
        for (size_t i = 0; i < dx_operand_count(session.cx, sizes); i++) {
            statements.push_back(
                {Role::output, forest.plant(dx_operand(session.cx, sizes, i)), outputs.size()});
            outputs.push_back(0);
        }
    } else {
        throw std::runtime_error("the tree walk does not take this statement: " + line);
    }
}

bool Model::check_inputs(const std::vector<dx_dims> &inputs)
{
    if (inputs.size() != signatures.size())
        return false;
    for (size_t i = 0; i < inputs.size(); i++) {
        const int64_t *size = inputs[i].dims;

        if (inputs[i].rank != signatures[i].size())
            return false;
        for (const Axis &axis : signatures[i]) {
            int64_t expected = *size;

            if (!axis.size)
                slots[axis.slot] = *size;
            else if (!walk(axis.size, {slots.data(), {}}, &expected))
                return false;
            if (expected < 0 || expected != *size++)
                return false;
        }
    }
    return true;
}

bool Model::run(const std::vector<dx_dims> &inputs)
{
    Frame frame = {slots.data(), {}};

    if (!check_inputs(inputs))
        return false;
    for (const Statement &statement : statements) {
        int64_t value;

        if (!walk(statement.tree, frame, &value))
            return false;
        if (statement.role == Role::let)
            slots[statement.slot] = value;
        else if (statement.role == Role::require ? value == 0
                                                 : (outputs[statement.slot] = value) < 0)
            return false;
    }
    return true;
}
