#include "model.hpp"

#include <utility>

Model::Model(const Path &file, Form form)
{
    for (const std::vector<std::string> &line : read_table(file))
        if (form == Form::as_written || line[0].rfind("input ", 0) == 0)
            add_statement(line[0]);
    if (form == Form::simplified)
        add_simplified(read_file(file));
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

void Model::add_guard(const Node *condition)
{
    guards.push_back(condition);
    statements.push_back({Role::require, condition, 0});
}

std::vector<const Node *> Model::plant_shape(dx_expr shape)
{
    dx_context *cx = forest.session.cx;
    std::vector<const Node *> trees;

    if (dx_kind_of(cx, shape) != DX_KIND_LIST)
        throw std::runtime_error("the tree walk takes only shapes as outputs");
    for (size_t i = 0; i < dx_operand_count(cx, shape); i++)
        trees.push_back(forest.plant(dx_operand(cx, shape, i)));
    return trees;
}

// Returns the place of the first.
size_t Model::add_results(const std::vector<const Node *> &shape)
{
    for (const Node *size : shape) {
        statements.push_back({Role::output, size, results.size()});
        results.push_back(0);
    }
    return results.size() - shape.size();
}

void Model::add_output(size_t first_result, size_t rank)
{
    for (size_t axis = 0; axis < rank; axis++)
        places.push_back(first_result + axis);
}

void Model::add_statement(const std::string &line)
{
    const Session &session = forest.session;
    std::string keyword = line.substr(0, line.find(' ')), rest = line.substr(keyword.size());
    auto parse_after = [&](char sign) { return session.parse(rest.substr(rest.find(sign) + 1)); };

    if (keyword == "input") {
        add_input(parse_after(':'));
    } else if (keyword == "require") {
        add_guard(forest.plant(session.parse(rest)));
    } else if (keyword == "let") {
        const Node *tree = forest.plant(parse_after('='));
        statements.push_back({Role::let, tree, forest.slot_of(split(rest, "=")[0])});
    } else if (keyword == "output") {
        std::vector<const Node *> shape = plant_shape(parse_after('='));

        add_output(add_results(shape), shape.size());
    } else {
        throw std::runtime_error("the tree walk does not take this statement: " + line);
    }
}

// In a scope of its own, since the forest's must not know the guards that it is to check.
void Model::add_simplified(const std::string &source)
{
    Session whole;
    std::map<std::vector<const Node *>, size_t> first_results;
    auto copy = [&](dx_expr e) { return dx_copy(forest.session.cx, whole.cx, e); };

    dx_parse_statements(whole.scope, text_of(source));
    for (dx_expr guard : whole.simplified_guards())
        add_guard(forest.plant(copy(guard)));
    for (size_t i = 0; i < dx_scope_output_count(whole.scope); i++) {
        std::vector<const Node *> shape =
            plant_shape(copy(whole.simplify(dx_get_output(whole.scope, i, nullptr))));

        if (first_results.count(shape) == 0)
            first_results[shape] = add_results(shape);
        add_output(first_results[shape], shape.size());
    }
    for (const Statement &statement : statements)
        count_uses(statement.tree);
    for (const Statement &statement : std::exchange(statements, {}))
        statements.push_back({statement.role, with_repeats_named(statement.tree), statement.slot});
}

void Model::count_uses(const Node *node)
{
    if (node && uses[node]++ == 0)
        for (const Node *operand : {node->a, node->b, node->c})
            count_uses(operand);
}

// Adds a `let` for each repeated part that has none yet.
const Node *Model::with_repeats_named(const Node *node)
{
    if (!node || !node->a)
        return node;
    if (rewritten.count(node) == 0) {
        Node &copy = rewritten_nodes.emplace_back(*node);

        for (const Node **operand : {&copy.a, &copy.b, &copy.c})
            *operand = with_repeats_named(*operand);
        rewritten[node] = &copy;
        if (uses[node] > 1) {
            Node &name = rewritten_nodes.emplace_back();
            size_t slot = forest.slot_of("#" + std::to_string(statements.size()));

            name.kind = DX_KIND_SYMBOL;
            name.value = int64_t(slot);
            statements.push_back({Role::let, &copy, slot});
            rewritten[node] = &name;
        }
    }
    return rewritten[node];
}

std::vector<int64_t> Model::sizes() const
{
    std::vector<int64_t> all;

    all.reserve(places.size());
    for (size_t place : places)
        all.push_back(results[place]);
    return all;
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
                                                 : (results[statement.slot] = value) < 0)
            return false;
    }
    return true;
}
