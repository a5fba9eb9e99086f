// _core.Node, the base of Expr and Shape: a Python object around a Node.
#include "bind.hpp"
#include "slots.hpp"

namespace
{

struct NodeObject {
    PyObject head;
    Node node;
};

PyTypeObject *node_type;

Node &node_in(PyObject *self)
{
    return reinterpret_cast<NodeObject *>(self)->node;
}

// Lets the collector free a scope that holds one of its own expressions.
int visit_owner(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(node_in(self).owner.ptr());
    return 0;
}

void free_node(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);

    PyObject_GC_UnTrack(self);
    node_in(self).~Node();
    type->tp_free(self);
    Py_DECREF(type);
}

PyObject *get_scope(PyObject *self, void *)
{
    return Py_NewRef(node_in(self).owner.ptr());
}

// Whether the examples give `e` a value or an arithmetic error, and so could decide a branch on it.
bool is_traced(Scope &scope, dx_expr e)
{
    dx_context *cx = scope.context();
    int64_t value = 0;

    if (!scope.has_examples)
        return false;
    dx_get_example(scope.get(), dx_type_of(cx, e) == DX_TYPE_LIST ? dx_list_sum(cx, e) : e, &value);
    dx_status status = dx_take_error(cx, nullptr);
    if (status != DX_OK && status != DX_ERROR_OVERFLOW && status != DX_ERROR_DIVISION_BY_ZERO &&
        status != DX_ERROR_DOMAIN)
        return false;
    return dx_find(cx, e, DX_KIND_SYMBOL, nullptr, 0) > 0 ||
           dx_find(cx, e, DX_KIND_TENSOR, nullptr, 0) > 0 || dx_highest_input(cx, e) >= 0;
}

// A constant hashes as its value does, and anything else by how it is written.
Py_hash_t hash_of(PyObject *self)
{
    const Node &node = node_in(self);

    node.scope->prepare();
    dx_context *cx = node.scope->context();
    int64_t integer = 0;
    double decimal = 0;

    if (dx_get_constant(cx, node.handle, &integer))
        return nb::hash(nb::int_(integer));
    if (dx_get_float(cx, node.handle, &decimal))
        return nb::hash(nb::float_(decimal));
    // A look-up would pass over an equal number, and so take a branch with no guard.
    if (is_traced(*node.scope, node.handle)) {
        std::string shown = nb::repr(self).c_str();

        if (constexpr size_t most = 80; shown.size() > most)
            shown.replace(most, shown.size(), "...");
        fail(DX_ERROR_TYPE,
             ("`" + shown + "` is traced, and so has no hash: look up its `int()`, " +
              "which adds a guard, or its `.key` for how it is written")
                 .c_str());
    }
    return Py_hash_t(size_t(dx_hash(cx, node.handle)) >> 1); // -1 would mean an error
}

Py_hash_t hash_node(PyObject *self)
{
    return guarded([&] { return hash_of(self); });
}

} // namespace

Node *as_node(nb::handle value)
{
    PyObject *object = value.ptr();

    if (Py_IS_TYPE(object, as_type(classes.expression)))
        return &node_in(object);
    return !PyLong_Check(object) && PyObject_TypeCheck(object, node_type) ? &node_in(object)
                                                                          : nullptr;
}

nb::object make_node(const Place &place, nb::handle type, dx_expr e)
{
    place.scope->reserve_node();
    nb::object made = checked(PyType_GenericAlloc(as_type(type), 0));

    new (&node_in(made.ptr())) Node(place.owner, *place.scope, e);
    return made;
}

void bind_nodes(Binder &bind)
{
    static PyGetSetDef properties[] = {
        {"scope", get_scope, nullptr, "The scope that it belongs to.", nullptr}, {}};
    static PyMethodDef methods[] = {method("evaluate", evaluate_node,
                                           "evaluate($self, /, *inputs, **values)\n--\n\n"
                                           "The value at these sizes: see `Scope.evaluate`."),
                                    {}};
    PyType_Slot slots[] = {slot(Py_tp_methods, methods),   slot(Py_tp_traverse, visit_owner),
                           slot(Py_tp_dealloc, free_node), slot(Py_tp_hash, hash_node),
                           slot(Py_tp_getset, properties), {}};
    PyType_Spec spec = {"dimexpr._core.Node", sizeof(NodeObject), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC |
                            Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};

    node_type = add_type(bind.module, spec);
    bind.function("is_traced", is_traced, "bool");
}
