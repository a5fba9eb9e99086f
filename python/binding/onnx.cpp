// onnx.h
#include <array>
#include <cstring>
#include <deque>
#include <string_view>

#include <dimexpr/onnx.h>

#include "bind.hpp"
#include "onnx_memory.hpp"

namespace
{

// What a rule is given. Python may keep it for longer than the node lasts.
struct NodeInUse {
    dx_onnx_node *node;
    nb::object scope;
};

} // namespace

// It also says which scope the call works in.
template <> struct Parameter<dx_onnx_node *> : NoResult {
    static constexpr const char *annotation = "OnnxNode";
    NodeInUse &in_use;

    explicit Parameter(Call &call) : in_use(nb::cast<NodeInUse &>(call.take()))
    {
        call.place.name(in_use.scope);
    }
    dx_onnx_node *get(Call &) const
    {
        if (!in_use.node)
            fail(DX_ERROR_HANDLE, "a node lasts only until its rule returns");
        return in_use.node;
    }
};

template <> struct Parameter<const dx_onnx_node *> : Parameter<dx_onnx_node *> {
    using Parameter<dx_onnx_node *>::Parameter;
};

namespace
{

struct Rule {
    const Place &place;
    nb::object function;
    std::exception_ptr &raised;
};

dx_status apply_rule(void *state, dx_onnx_node *node, dx_context *, dx_scope *)
{
    const Rule &rule = *static_cast<Rule *>(state);
    dx_status status = DX_OK;
    nb::object in_use;

    try {
        in_use = nb::cast(NodeInUse{node, rule.place.owner});
        status = dx_status(nb::cast<int>(rule.function(in_use)));
    } catch (...) {
        rule.raised = rule.raised ? rule.raised : std::current_exception();
        status = DX_ERROR_ARGUMENT;
    }
    if (in_use)
        nb::inst_ptr<NodeInUse>(in_use)->node = nullptr;
    rule.place.scope->close_branches();
    return status;
}

nb::object tensor_to_python(const Place &place, const dx_onnx_tensor &tensor)
{
    return nb::make_tuple(to_python(tensor.name), to_python(place, tensor.shape),
                          tensor.element_type, tensor.is_sequence);
}

// Bytes that grow as a model is streamed into them.
struct Saved {
    PyObject *bytes = nullptr;
    size_t size = 0;

    bool resize(size_t capacity)
    {
        if (!bytes)
            bytes = PyBytes_FromStringAndSize(nullptr, Py_ssize_t(capacity));
        return bytes && _PyBytes_Resize(&bytes, Py_ssize_t(capacity)) == 0;
    }

    static bool append(void *state, const void *part, size_t length)
    {
        Saved &saved = *static_cast<Saved *>(state);
        size_t needed = saved.size + length;

        if ((!saved.bytes || needed > size_t(PyBytes_GET_SIZE(saved.bytes))) &&
            !saved.resize(needed + needed / 4))
            return false;
        std::memcpy(PyBytes_AS_STRING(saved.bytes) + saved.size, part, length);
        saved.size = needed;
        return true;
    }
};

nb::object save(dx_onnx_model *model)
{
    Failure failure;
    Saved saved;
    bool is_saved = dx_onnx_stream(model, Saved::append, &saved, &failure.error) > 0 &&
                    saved.resize(saved.size);
    nb::object bytes = nb::steal(saved.bytes);

    if (PyErr_Occurred())
        throw nb::python_error();
    if (!is_saved)
        throw failure;
    return bytes;
}

// A model has few distinct shapes, and fewer sizes in those, so the latest are remembered.
class Converter
{
    struct Recent {
        dx_expr e;
        nb::handle converted;
    };

    const Place &place;
    std::vector<nb::object> &kept;
    std::array<Recent, 128> recent{};

    nb::handle convert(dx_expr e)
    {
        dx_context *cx = place.scope->context();
        auto size = [&](size_t i) { return nb::borrow((*this)(dx_operand(cx, e, i))); };
        nb::object converted = dx_kind_of(cx, e) == DX_KIND_LIST
                                   ? make_tuple_of(dx_operand_count(cx, e), size)
                                   : to_plain_python(place, e);

        return kept.emplace_back(std::move(converted));
    }

  public:
    Converter(const Place &scope, std::vector<nb::object> &owner) : place(scope), kept(owner)
    {
    }

    nb::handle operator()(dx_expr e)
    {
        Recent &known = recent[e.node % recent.size()];

        if (!dx_is_valid(e))
            return Py_None;
        if (!dx_is_same(known.e, e))
            known = {e, convert(e)};
        return known.converted;
    }
};

using OwnedModel = std::unique_ptr<dx_onnx_model, decltype(&dx_onnx_free)>;

// What inference found. The shapes are converted at once, since their handles do not last. Names
// and nodes stay in the model until they are asked for.
class Description
{
    struct Tensor {
        nb::handle shape, elements; // that `converted` owns
    };

    nb::object source; // the bytes that the model borrows
    OwnedModel model;
    std::vector<nb::object> converted;
    std::vector<Tensor> tensors;

    nb::object name_of(size_t tensor) const
    {
        return tensor == DX_ONNX_NO_TENSOR ? nb::none()
                                           : to_python(dx_onnx_tensor_at(model.get(), tensor).name);
    }

  public:
    // A size that is only passed along still has its name, unless `simplifies`.
    Description(const Place &place, nb::object bytes, OwnedModel inferred, bool simplifies)
        : source(std::move(bytes)), model(std::move(inferred)),
          tensors(dx_onnx_tensor_count(model.get()))
    {
        Uninterrupted uninterrupted;
        Converter convert(place, converted);

        for (size_t i = 0; i < tensors.size(); i++) {
            dx_expr shape = dx_onnx_tensor_at(model.get(), i).shape;

            if (simplifies && dx_is_valid(shape))
                shape = dx_simplify(place.scope->get(), shape);
            tensors[i] = {convert(shape), convert(dx_onnx_tensor_values(model.get(), i))};
        }
        place.scope->check();
    }

    nb::dict shapes() const
    {
        nb::dict all;

        for (size_t i = 0; i < tensors.size(); i++)
            all[name_of(i)] = tensors[i].shape;
        return all;
    }

    nb::dict elements() const
    {
        nb::dict known;

        for (size_t i = 0; i < tensors.size(); i++)
            if (!tensors[i].elements.is_none())
                known[name_of(i)] = tensors[i].elements;
        return known;
    }

    nb::object tensor_fields() const
    {
        return make_tuple_of(tensors.size(), [&](size_t i) {
            dx_onnx_tensor tensor = dx_onnx_tensor_at(model.get(), i);

            return nb::make_tuple(to_python(tensor.name), tensors[i].shape, tensor.element_type,
                                  tensor.is_sequence);
        });
    }

    nb::object node_fields() const
    {
        return make_tuple_of(dx_onnx_node_count(model.get()), [&](size_t index) {
            dx_onnx_node_info node = dx_onnx_node_at(model.get(), index);
            auto names = [&](auto tensor_of, size_t first, size_t count) {
                return make_tuple_of(count, [&](size_t i) {
                    return name_of(tensor_of(model.get(), index, first + i));
                });
            };

            return nb::make_tuple(to_python(node.name), to_python(node.domain),
                                  to_python(node.op_type),
                                  names(dx_onnx_node_input, 0, node.input_count),
                                  names(dx_onnx_node_output, 0, node.output_count),
                                  names(dx_onnx_node_input, node.input_count, node.capture_count));
        });
    }

    nb::dict unchecked() const
    {
        nb::dict reasons;

        for (size_t i = 0; i < dx_onnx_unchecked_count(model.get()); i++) {
            dx_onnx_omission omission = dx_onnx_unchecked(model.get(), i);

            reasons[to_python(omission.subject)] = to_python(omission.reason);
        }
        return reasons;
    }
};

// `change` is an input's name and its axes, each a size or a name. With no name among them it
// only fixes sizes.
void change_input(dx_onnx_model *model, nb::handle change)
{
    std::vector<dx_onnx_axis> axes;
    std::vector<int64_t> sizes;
    bool has_name = false;
    Failure failure;

    for (nb::handle axis : nb::cast<nb::tuple>(change[1])) {
        bool is_name = nb::isinstance<nb::str>(axis);

        sizes.push_back(is_name ? DX_DYNAMIC : read_integer(axis));
        axes.push_back({sizes.back(), is_name ? read_text(axis) : dx_text{}});
        has_name |= is_name;
    }
    dx_text name = read_text(change[0]);
    if ((has_name ? dx_onnx_declare_input(model, name, axes.data(), axes.size(), &failure.error)
                  : dx_onnx_fix_input(model, name, borrow(sizes), &failure.error)) != DX_OK)
        throw failure;
}

// `bytes` are the model, or its path. Each of `rules` is a signature, or else a domain, an operator
// and a function. `scope` has no open branch, and has bound the names in `bound`. Returns the
// warnings, and what is `wanted`: "model", "folded", "description", "plan" or nothing.
nb::object infer(nb::handle scope, const nb::bytes &bytes, bool is_path, unsigned flags,
                 const nb::tuple &rules, const nb::tuple &input_changes, const nb::tuple &bound,
                 const nb::tuple &facts, const nb::str &wanted, const nb::tuple &planning)
{
    Place place;
    Failure failure;
    std::exception_ptr raised;
    std::deque<Rule> added;

    place.name(scope);
    OwnedModel owner(
        is_path ? dx_onnx_open(bytes.c_str(), nullptr, &failure.error)
                : dx_onnx_load_borrowed(bytes.data(), bytes.size(), nullptr, &failure.error),
        dx_onnx_free);
    dx_onnx_model *model = owner.get();
    if (!model)
        throw failure;
    for (nb::handle rule : rules) {
        if (nb::isinstance<nb::str>(rule)) {
            if (dx_onnx_add_signature(model, read_text(rule), &failure.error) != DX_OK)
                throw failure;
            continue;
        }
        added.push_back({place, rule[2], raised});
        if (dx_onnx_add_rule(model, read_text(rule[0]), read_text(rule[1]), apply_rule,
                             &added.back()) != DX_OK)
            throw std::bad_alloc();
    }
    for (nb::handle change : input_changes)
        change_input(model, change);
    for (nb::handle fact : facts)
        if (dx_onnx_assume(model, read_text(fact), &failure.error) != DX_OK)
            throw failure;

    Pinned pinned(*place.scope);
    std::string_view result = wanted.c_str();
    auto *read = result == "model" && facts.size() > 0 ? dx_onnx_add_checks : dx_onnx_infer;
    dx_status status = result == "folded"
                           ? dx_onnx_fold(model, place.scope->get(), nullptr, &failure.error)
                           : read(model, place.scope->get(), flags, &failure.error);
    if (raised)
        std::rethrow_exception(raised);
    if (status != DX_OK)
        throw failure;
    for (nb::handle name : bound)
        if (!dx_onnx_has_size(model, read_text(name)))
            fail(DX_ERROR_ARGUMENT,
                 ("there is no size named `" + std::string(nb::str(name).c_str()) + "`").c_str());
    auto warning = [&](size_t i) { return to_python(dx_onnx_warning(model, i)); };
    bool is_narrowed = bound.size() + input_changes.size() + facts.size() > 0;
    nb::object warnings = make_tuple_of(dx_onnx_warning_count(model), warning), found = nb::none();

    if (result == "description")
        found = nb::cast(Description(place, bytes, std::move(owner), is_narrowed));
    else if (result == "plan")
        found = plan_model(place, model, planning);
    else if (!result.empty())
        found = save(model);
    return nb::make_tuple(warnings, found);
}

nb::object inputs(Call &call, const dx_onnx_node *node)
{
    return make_tuple_of(dx_onnx_input_count(node), [&](size_t i) {
        return tensor_to_python(call.place, dx_onnx_input(node, i));
    });
}

nb::object attribute(const dx_onnx_node *node, dx_text name)
{
    int64_t integer = 0;
    dx_dims integers = {};
    float real = 0;
    dx_text text = {};

    if (dx_onnx_get_integer(node, name, &integer))
        return nb::cast(integer);
    if (dx_onnx_get_integers(node, name, &integers))
        return to_python(integers);
    if (dx_onnx_get_float(node, name, &real))
        return nb::cast(real);
    return dx_onnx_get_text(node, name, &text) ? to_python(text) : nb::none();
}

dx_status set_unranked_output(dx_onnx_node *node, size_t index, int32_t element_type)
{
    return dx_onnx_set_output(node, index, element_type, {});
}

} // namespace

void bind_onnx(Binder &bind)
{
    const nb::class_<NodeInUse> node(bind.module, "OnnxNode");

    nb::class_<Description>(bind.module, "OnnxDescription")
        .def("shapes", &Description::shapes, nb::sig("def shapes(self) -> dict[str, typing.Any]"))
        .def("unchecked", &Description::unchecked,
             nb::sig("def unchecked(self) -> dict[str, typing.Any]"))
        .def("elements", &Description::elements,
             nb::sig("def elements(self) -> dict[str, typing.Any]"))
        .def("tensors", &Description::tensor_fields)
        .def("nodes", &Description::node_fields)
        .def("__deepcopy__", [](nb::handle self, nb::handle) { return nb::borrow(self); });
    bind.module.def("is_onnx",
                    [](const nb::bytes &bytes) { return dx_is_onnx(bytes.data(), bytes.size()); });
    bind.module.def("onnx_infer", infer,
                    nb::sig("def onnx_infer(scope: Scope, model: bytes, is_path: bool, flags: int, "
                            "rules: tuple[object, ...], inputs: tuple[object, ...], "
                            "bound: tuple[str, ...], facts: tuple[str, ...], wanted: str, "
                            "planning: tuple[object, ...], /) -> typing.Any"));
    bind.function("onnx_origin", dx_onnx_origin, "str");
    bind.function("onnx_inputs", inputs, "tuple[typing.Any, ...]");
    bind.function("onnx_input_values", dx_onnx_input_values, "dimexpr.Sizes | None");
    bind.function("onnx_output_count", dx_onnx_output_count, "int");
    bind.function("onnx_attribute", attribute, "typing.Any");
    bind.function("onnx_set_output", dx_onnx_set_output, "None");
    bind.function("onnx_set_unranked_output", set_unranked_output, "None");
}
