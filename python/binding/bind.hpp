// Makes a Python function of a C function, from the types of its parameters.
//
//   dx_context *, dx_scope *    the call's scope        const T *, size_t    one sequence
//   dx_expr                     an Operand              T *                  a result
//   dx_error *, dx_status       an exception
//
// Several results are a tuple, with the returned value first.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "operand.hpp"

struct Call {
    const nb::args &arguments;
    size_t taken = 0;
    size_t last_count = 0; // of the last sequence that was read
    Place place;
    bool has_new_scope = false;
    dx_error error;
    nb::object result; // the first
    std::vector<nb::object> more_results;

    explicit Call(const nb::args &given) : arguments(given)
    {
        error.code = DX_OK;
    }

    nb::handle take();
    void check() const;
    nb::object finish();

    template <typename T> void add_result(const T &value)
    {
        if constexpr (std::is_same_v<T, dx_expr>)
            add_expression(value);
        else if constexpr (std::is_same_v<T, dx_proof> || std::is_same_v<T, std::vector<dx_expr>>)
            keep(to_python(place, value));
        else if constexpr (std::is_enum_v<T>)
            keep(nb::cast(int(value)));
        else if constexpr (std::is_arithmetic_v<T>)
            keep(nb::cast(value));
        else if constexpr (std::is_base_of_v<nb::object, T>)
            keep(value);
        else
            keep(to_python(value));
    }

  private:
    void keep(nb::object value);
    void add_expression(dx_expr e);
};

// A parameter is constructed from the Python arguments, which may run Python code. Then `get` gives
// its C value, and `report` its result, neither of which does.
template <typename T, typename = void> struct Parameter;

struct NoResult {
    static constexpr const char *annotation = nullptr; // of the argument that it takes, if any
    static constexpr bool needs_scope = false;

    static void report(Call &)
    {
    }
};

template <typename T> struct Parameter<T, std::enable_if_t<std::is_integral_v<T>>> : NoResult {
    static constexpr const char *annotation =
        std::is_same_v<T, bool> ? "bool" : "typing.SupportsIndex";
    T value;

    explicit Parameter(Call &call) : value(read(call.take()))
    {
    }
    static T read(nb::handle argument)
    {
        if constexpr (std::is_same_v<T, bool>)
            return bool(nb::bool_(argument));
        else if constexpr (std::is_signed_v<T>)
            return narrowed(read_integer(argument));
        else
            return narrowed(read_unsigned(argument));
    }
    template <typename Wide> static T narrowed(Wide wide)
    {
        if (Wide(T(wide)) != wide)
            fail(DX_ERROR_OVERFLOW, (std::to_string(wide) + " does not fit in 32 bits").c_str());
        return T(wide);
    }
    T get(Call &) const
    {
        return value;
    }
};

template <typename T>
struct Parameter<T, std::enable_if_t<std::is_enum_v<T>>> : Parameter<int64_t> {
    using Parameter<int64_t>::Parameter;

    T get(Call &) const
    {
        return T(value);
    }
};

template <typename T> struct Parameter<T *, std::enable_if_t<!std::is_const_v<T>>> : NoResult {
    T value{};

    explicit Parameter(Call &)
    {
    }
    T *get(Call &)
    {
        return &value;
    }
    void report(Call &call) const
    {
        call.add_result(value);
    }
};

struct TakesNothing : NoResult {
    explicit TakesNothing(Call &)
    {
    }
};

template <> struct Parameter<dx_error *> : TakesNothing {
    using TakesNothing::TakesNothing;

    static dx_error *get(Call &call)
    {
        return &call.error;
    }
};

template <> struct Parameter<Call &> : TakesNothing {
    using TakesNothing::TakesNothing;

    static Call &get(Call &call)
    {
        return call;
    }
};

template <> struct Parameter<Scope &> : TakesNothing {
    using TakesNothing::TakesNothing;
    static constexpr bool needs_scope = true;

    static Scope &get(Call &call)
    {
        return *call.place.scope;
    }
};

template <> struct Parameter<dx_context *> : Parameter<Scope &> {
    using Parameter<Scope &>::Parameter;

    static dx_context *get(Call &call)
    {
        return call.place.scope->context();
    }
};

template <> struct Parameter<dx_scope *> : Parameter<Scope &> {
    using Parameter<Scope &>::Parameter;

    static dx_scope *get(Call &call)
    {
        call.place.has_changed = true;
        return call.place.scope->get();
    }
};

// Another scope than the call's.
template <> struct Parameter<const dx_scope *> : NoResult {
    static constexpr const char *annotation = "Scope";
    Place other;

    explicit Parameter(Call &call)
    {
        other.name(call.take());
        other.scope->prepare();
    }
    const dx_scope *get(Call &) const
    {
        return other.scope->get();
    }
};

template <> struct Parameter<dx_expr> : NoResult {
    static constexpr const char *annotation = "object";
    Operand operand;

    explicit Parameter(Call &call) : operand(call.take(), call.place)
    {
    }
    dx_expr get(Call &call) const
    {
        return operand.build(call.place);
    }
};

template <> struct Parameter<dx_text> : NoResult {
    static constexpr const char *annotation = "str";
    dx_text text;

    explicit Parameter(Call &call) : text(read_text(call.take()))
    {
    }
    dx_text get(Call &) const
    {
        return text;
    }
};

template <> struct Parameter<dx_dims> : NoResult {
    static constexpr const char *annotation = "collections.abc.Sequence[typing.SupportsIndex]";
    std::vector<int64_t> values;

    explicit Parameter(Call &call) : values(read_integers(call.take()))
    {
    }
    dx_dims get(Call &) const
    {
        return borrow(values);
    }
};

template <> struct Parameter<const dx_expr *> : NoResult {
    static constexpr const char *annotation = "collections.abc.Sequence[object]";
    std::vector<Operand> operands;
    std::vector<dx_expr> built;

    explicit Parameter(Call &call);
    const dx_expr *get(Call &call);
};

// Each item is a name and a size.
template <> struct Parameter<const dx_named_size *> : NoResult {
    static constexpr const char *annotation = "collections.abc.Sequence[tuple[str, object]]";
    std::vector<nb::tuple> pairs;
    std::vector<Operand> operands;
    std::vector<dx_named_size> sizes;

    explicit Parameter(Call &call);
    const dx_named_size *get(Call &call);
};

template <> struct Parameter<const uint64_t *> : NoResult {
    static constexpr const char *annotation = "collections.abc.Sequence[typing.SupportsIndex]";
    std::vector<uint64_t> values;

    explicit Parameter(Call &call);
    const uint64_t *get(Call &) const
    {
        return values.data();
    }
};

struct Count : NoResult {
    size_t count;

    explicit Count(Call &call) : count(call.last_count)
    {
    }
    size_t get(Call &) const
    {
        return count;
    }
};

template <typename Previous, typename T>
using ParameterAfter = std::conditional_t<std::is_same_v<T, size_t> &&
                                              (std::is_same_v<Previous, const dx_expr *> ||
                                               std::is_same_v<Previous, const uint64_t *> ||
                                               std::is_same_v<Previous, const dx_named_size *>),
                                          Count, Parameter<T>>;

// The branch around a question, which takes back whatever its operands or the call add.
class Question
{
    Scope *scope;

  public:
    explicit Question(const Place &place) : scope(place.is_asking ? place.scope : nullptr)
    {
        if (scope)
            scope->enter_branch(true);
    }
    Question(const Question &) = delete;
    Question &operator=(const Question &) = delete;
    ~Question();

    void end();
};

template <typename Result, typename... Types, typename... Parameters>
nb::object invoke(Result (*function)(Types...), Call &call, Parameters &&...parameters)
{
    if constexpr ((Parameters::needs_scope || ...))
        call.has_new_scope = call.place.ensure_scope();
    if (call.place.scope)
        call.place.scope->prepare();
    Uninterrupted uninterrupted;

    if (call.place.scope)
        call.place.scope->collect_garbage();
    Question question(call.place);
    // Braces build the operands in order, which is that of the names that they bring.
    std::tuple<Types...> values{parameters.get(call)...};

    if constexpr (std::is_same_v<Result, dx_status> || std::is_void_v<Result>) {
        std::apply(function, values);
        call.check();
    } else {
        Result result = std::apply(function, values);
        call.check();
        call.add_result(result);
    }
    (parameters.report(call), ...);
    question.end();
    return call.finish();
}

// Adds functions to the module. `result` is the annotation of what one returns.
class Binder
{
  public:
    explicit Binder(nb::module_ &target) : module(target)
    {
    }

    // If it needs a scope, that is the one that its operands have.
    template <typename Result, typename... Types>
    void function(const char *name, Result (*bound)(Types...), const char *result)
    {
        add(name, bound, result, Role::function, std::index_sequence_for<Types...>());
    }

    // It takes a scope first, and brings any operand of another into that.
    template <typename Result, typename... Types>
    void method(const char *name, Result (*bound)(Types...), const char *result)
    {
        add(name, bound, result, Role::method, std::index_sequence_for<Types...>());
    }

    // A method that leaves the scope as it was.
    template <typename Result, typename... Types>
    void question(const char *name, Result (*bound)(Types...), const char *result)
    {
        add(name, bound, result, Role::question, std::index_sequence_for<Types...>());
    }

    nb::module_ &module;

  private:
    enum class Role { function, method, question };
    using AnyFunction = void (*)();
    using Run = nb::object (*)(AnyFunction, Call &);

    static nb::object call_with(AnyFunction bound, Run run, Role role, const nb::args &arguments);

    void add(const char *name, AnyFunction bound, Run run, Role role,
             std::initializer_list<const char *> annotations, const char *result);

    template <typename Result, typename... Types, size_t... Index>
    void add(const char *name, Result (*bound)(Types...), const char *result, Role role,
             std::index_sequence<Index...>)
    {
        using Previous = std::tuple<void, Types...>;
        add_as<ParameterAfter<std::tuple_element_t<Index, Previous>, Types>...>(name, bound, result,
                                                                                role);
    }

    template <typename... Parameters, typename Function>
    void add_as(const char *name, Function bound, const char *result, Role role)
    {
        Run run = [](AnyFunction any, Call &call) {
            // Braces read the arguments in order.
            std::tuple<Parameters...> parameters{Parameters(call)...};
            auto invoke_with = [&](auto &...each) {
                return invoke(reinterpret_cast<Function>(any), call, std::move(each)...);
            };
            return std::apply(invoke_with, parameters);
        };
        add(name, reinterpret_cast<AnyFunction>(bound), run, role, {Parameters::annotation...},
            result);
    }
};

void bind_nodes(Binder &bind);
void bind_operators(Binder &bind);
void bind_expressions(Binder &bind);
void bind_scopes(Binder &bind);
void bind_branches(Binder &bind);
void bind_shapes(Binder &bind);
void bind_programs(Binder &bind);
void bind_calls(Binder &bind);
void bind_layouts(Binder &bind);
void bind_memory(Binder &bind);
void bind_onnx(Binder &bind);
