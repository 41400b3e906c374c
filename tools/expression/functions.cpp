#include "functions.hpp"

#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/named.hpp>
#include <tenon/op_table.hpp>
#include <tenon/reductions.hpp>
#include <tenon/runtime.hpp>
#include <tenon/views.hpp>

#include "failure.hpp"

namespace tenon::expression {
namespace {

using Int = std::int64_t;

struct Function {
  std::string_view name;
  std::string_view signature;
  Value (*body)(Arguments&);
};

// Short forms for the arguments that most functions share.
Tensor x(Arguments& a) { return a.get<Tensor>("x"); }
Axes axes(Arguments& a) { return a.get<Axes>("axis", {}); }
bool keepdims(Arguments& a) { return a.get("keepdims", false); }
std::optional<DType> dtype(Arguments& a) { return a.optional<DType>("dtype"); }
Shape shape(Arguments& a) { return a.get<Shape>("shape"); }

// One body for each family of functions with the same parameters.

template <Tensor (*Call)(Operand)>
constexpr Function unary(std::string_view name) {
  return {name, "x", [](Arguments& a) { return Value{Call(a.get<Operand>("x"))}; }};
}

template <Tensor (*Call)(Operand, Operand)>
constexpr Function binary(std::string_view name) {
  return {name, "x|x1 y|x2",
          [](Arguments& a) { return Value{Call(a.get<Operand>("x"), a.get<Operand>("y"))}; }};
}

template <auto Call>
constexpr Function plain(std::string_view name) {
  return {name, "x|a", [](Arguments& a) { return Value{Call(x(a))}; }};
}

template <Tensor (*Call)(const Tensor&, const Tensor&)>
constexpr Function of_two(std::string_view name) {
  return {name, "x|a b", [](Arguments& a) { return Value{Call(x(a), a.get<Tensor>("b"))}; }};
}

template <auto Call>
constexpr Function over_axes(std::string_view name) {
  return {name, "x|a axis|axes", [](Arguments& a) { return Value{Call(x(a), axes(a))}; }};
}

template <auto Call>
constexpr Function filled(std::string_view name) {
  return {name, "shape dtype",
          [](Arguments& a) { return Value{Call(shape(a), a.get("dtype", float64))}; }};
}

template <auto Call>
constexpr Function filled_like(std::string_view name) {
  return {name, "x|a dtype", [](Arguments& a) { return Value{Call(x(a), dtype(a))}; }};
}

template <auto Call>
constexpr Function reduction(std::string_view name) {
  return {name, "x|a axis * keepdims",
          [](Arguments& a) { return Value{Call(x(a), axes(a), keepdims(a))}; }};
}

template <auto Call>
constexpr Function total(std::string_view name) {
  return {name, "x|a axis dtype * keepdims",
          [](Arguments& a) { return Value{Call(x(a), axes(a), keepdims(a), dtype(a))}; }};
}

template <auto Call>
constexpr Function spread(std::string_view name) {
  return {name, "x|a axis * ddof|correction keepdims",
          [](Arguments& a) { return Value{Call(x(a), axes(a), keepdims(a), a.get("ddof", 0.0))}; }};
}

template <auto Call>
constexpr Function running(std::string_view name) {
  return {name, "x|a axis dtype",
          [](Arguments& a) { return Value{Call(x(a), a.optional<Int>("axis"), dtype(a))}; }};
}

/// Where these functions take `axis=None`, NumPy works on the flattened tensor.
Tensor flat_if(bool flatten, const Tensor& tensor) {
  return flatten ? tensor.reshape({-1}) : tensor;
}

template <auto Call>
constexpr Function ordering(std::string_view name) {
  return {name, "x|a axis * descending", [](Arguments& a) {
            return Value{Call(flat_if(a.is_none("axis"), x(a)), a.get<Int>("axis", -1),
                              a.get("descending", false))};
          }};
}

template <Tensor (*Call)(const Tensor&, const FftOptions&)>
constexpr Function transform(std::string_view name) {
  return {name, "x|a n axis norm", [](Arguments& a) {
            return Value{Call(x(a), {a.optional<Int>("n"), a.get<Int>("axis", -1),
                                     a.get("norm", Norm::backward)})};
          }};
}

template <auto Call>
constexpr Function transform_n(std::string_view name) {
  return {name, "x|a s|shape axes norm", [](Arguments& a) {
            return Value{Call(x(a), {a.optional<Shape>("s"), a.get<Axes>("axes", {}),
                                     a.get("norm", Norm::backward)})};
          }};
}

template <auto Call>
constexpr Function frequencies(std::string_view name) {
  return {name, "n d|spacing",
          [](Arguments& a) { return Value{Call(a.get<Int>("n"), a.get("d", 1.0))}; }};
}

// The functions that are of their own kind.

Value call_array(Arguments& a) { return {to_tensor(a.value("x"), dtype(a))}; }
Value call_astype(Arguments& a) { return {astype(x(a), a.get<DType>("dtype"))}; }
Value call_len(Arguments& a) { return {Number::of_integer(x(a).size(0))}; }
Value call_reshape(Arguments& a) { return {reshape(x(a), shape(a))}; }
Value call_broadcast_to(Arguments& a) { return {broadcast_to(x(a), shape(a))}; }
Value call_expand_dims(Arguments& a) { return {expand_dims(x(a), a.get<Axes>("axis", 0))}; }
Value call_cholesky(Arguments& a) { return {cholesky(x(a), a.get("upper", false))}; }
Value call_to_backend(Arguments& a) { return {x(a).to_backend(a.get<std::string_view>("name"))}; }
Value call_rng(Arguments& a) { return {rng(a.optional<std::uint64_t>("seed"))}; }

Value call_full(Arguments& a) {
  const Tensor* given = a.value("fill_value").get<Tensor>();
  const std::optional<DType> type = given != nullptr ? a.get("dtype", given->dtype()) : dtype(a);
  return {full(shape(a), a.get<Scalar>("fill_value"), type)};
}

Value call_full_like(Arguments& a) {
  return {full_like(x(a), a.get<Scalar>("fill_value"), dtype(a))};
}

Value call_eye(Arguments& a) {
  return {eye(a.get<Int>("N"), a.optional<Int>("M"), a.get<Int>("k", 0), a.get("dtype", float64))};
}

Value call_arange(Arguments& a) {
  const std::optional<Scalar> stop = a.optional<Scalar>("stop");
  const Scalar start = stop ? a.get<Scalar>("start", 0) : Scalar(0);
  return {arange(start, stop ? *stop : a.get<Scalar>("start"), a.get<Scalar>("step", 1), dtype(a))};
}

Value call_linspace(Arguments& a) {
  return {linspace(a.get<Scalar>("start"), a.get<Scalar>("stop"), a.get<Int>("num", 50),
                   a.get("endpoint", true), dtype(a))};
}

Value call_swapaxes(Arguments& a) {
  return {swapaxes(x(a), a.get<Int>("axis1"), a.get<Int>("axis2"))};
}

Value call_diagonal(Arguments& a) {
  return {diagonal(x(a), a.get<Int>("offset", 0), a.get<Int>("axis1", 0), a.get<Int>("axis2", 1))};
}

Value call_where(Arguments& a) {
  return {where(a.get<Operand>("condition"), a.get<Operand>("x"), a.get<Operand>("y"))};
}

Value call_clip(Arguments& a) {
  return {clip(a.get<Operand>("x"), a.optional<Operand>("min"), a.optional<Operand>("max"))};
}

Value call_concatenate(Arguments& a) {
  auto tensors = a.get<std::vector<Tensor>>("arrays");
  for (Tensor& tensor : tensors) {
    tensor = flat_if(a.is_none("axis"), tensor);
  }
  return {concatenate(tensors, a.get<Int>("axis", 0))};
}

Value call_stack(Arguments& a) {
  return {stack(a.get<std::vector<Tensor>>("arrays"), a.get<Int>("axis", 0))};
}

Value call_take(Arguments& a) {
  return {take(x(a), to_indices(a.value("indices")), a.optional<Int>("axis"))};
}

Value call_take_along_axis(Arguments& a) {
  return {take_along_axis(flat_if(a.is_none("axis"), x(a)), to_indices(a.value("indices")),
                          a.get<Int>("axis", -1))};
}

Value call_einsum(Arguments& a) {
  return {einsum(a.get<std::string_view>("subscripts"), a.get<std::vector<Tensor>>("*operands"))};
}

Value call_spawn_rngs(Arguments& a) {
  Sequence generators;
  for (const Generator& generator : spawn_rngs(a.get<std::uint64_t>("seed"), a.get<Int>("count"))) {
    generators.push_back({generator});
  }
  return {std::move(generators)};
}

Value call_randn(Arguments& a) {
  if (a.value("generator").get<Sequence>() != nullptr) {
    auto generators = a.get<std::vector<Generator>>("generator");
    return {randn(generators, shape(a), a.get("dtype", float64))};
  }
  auto generator = a.get<Generator>("generator");
  return {randn(generator, shape(a), a.get("dtype", float64))};
}

Value call_rand(Arguments& a) {
  auto generator = a.get<Generator>("generator");
  return {rand(generator, shape(a), a.get("dtype", float64))};
}

Value call_randint(Arguments& a) {
  auto generator = a.get<Generator>("generator");
  return {randint(generator, a.get<Scalar>("low"), a.get<Scalar>("high"), shape(a),
                  a.get("dtype", int64))};
}

/// All but the rows of the op table.
constexpr auto functions = std::to_array<Function>({
    {"array", "x|object dtype", call_array},
    {"asarray", "x|a dtype", call_array},
    {"astype", "x dtype", call_astype},
    plain<copy>("copy"),
    filled<empty>("empty"),
    filled<zeros>("zeros"),
    filled<ones>("ones"),
    {"full", "shape fill_value dtype", call_full},
    filled_like<empty_like>("empty_like"),
    filled_like<zeros_like>("zeros_like"),
    filled_like<ones_like>("ones_like"),
    {"full_like", "x|a fill_value dtype", call_full_like},
    {"eye", "N|rows M|columns k dtype", call_eye},
    {"arange", "start stop step dtype", call_arange},
    {"linspace", "start stop num|count endpoint * dtype", call_linspace},
    {"len", "x", call_len},
    {"to_backend", "x name", call_to_backend},

    {"reshape", "x|a shape", call_reshape},
    over_axes<transpose>("transpose"),
    {"swapaxes", "x|a axis1 axis2", call_swapaxes},
    over_axes<flip>("flip"),
    {"broadcast_to", "x|array shape", call_broadcast_to},
    over_axes<squeeze>("squeeze"),
    {"expand_dims", "x|a axis", call_expand_dims},
    {"diagonal", "x|a offset axis1 axis2", call_diagonal},
    plain<real>("real"),
    plain<imag>("imag"),

    unary<positive>("positive"),
    unary<square>("square"),
    unary<reciprocal>("reciprocal"),
    unary<logical_not>("logical_not"),
    binary<logical_and>("logical_and"),
    binary<logical_or>("logical_or"),
    binary<logical_xor>("logical_xor"),
    binary<greater>("greater"),
    binary<greater_equal>("greater_equal"),
    {"where", "condition x y", call_where},
    {"clip", "x|a min|a_min max|a_max", call_clip},

    total<sum>("sum"),
    total<prod>("prod"),
    reduction<min>("min"),
    reduction<max>("max"),
    reduction<argmin>("argmin"),
    reduction<argmax>("argmax"),
    reduction<any>("any"),
    reduction<all>("all"),
    reduction<mean>("mean"),
    spread<var>("var"),
    spread<tenon::std>("std"),
    running<cumsum>("cumsum"),
    running<cumprod>("cumprod"),

    {"concatenate", "arrays axis", call_concatenate},
    {"stack", "arrays axis", call_stack},
    {"take", "x|a indices axis", call_take},
    {"take_along_axis", "x|arr indices axis", call_take_along_axis},
    ordering<sort>("sort"),
    ordering<argsort>("argsort"),

    of_two<matmul>("matmul"),
    {"einsum", "subscripts *operands optimize", call_einsum},
    {"cholesky", "x|a upper", call_cholesky},
    of_two<solve>("solve"),
    plain<inv>("inv"),
    plain<det>("det"),

    transform<fft>("fft"),
    transform<ifft>("ifft"),
    transform<rfft>("rfft"),
    transform<irfft>("irfft"),
    transform_n<fftn>("fftn"),
    transform_n<ifftn>("ifftn"),
    transform_n<rfftn>("rfftn"),
    transform_n<irfftn>("irfftn"),
    frequencies<fftfreq>("fftfreq"),
    frequencies<rfftfreq>("rfftfreq"),

    {"rng", "seed", call_rng},
    {"spawn_rngs", "seed count", call_spawn_rngs},
    {"randn", "generator shape|size dtype", call_randn},
    {"rand", "generator shape|size dtype", call_rand},
    {"randint", "generator low high shape|size dtype", call_randint},
});

/// NumPy's older names, each with the array API's.
constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"absolute", "abs"},
    {"arccos", "acos"},
    {"arccosh", "acosh"},
    {"arcsin", "asin"},
    {"arcsinh", "asinh"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arctanh", "atanh"},
    {"conjugate", "conj"},
    {"invert", "bitwise_invert"},
    {"left_shift", "bitwise_left_shift"},
    {"mod", "remainder"},
    {"power", "pow"},
    {"right_shift", "bitwise_right_shift"},
});

Value call_op(const OpInfo& op, std::vector<Argument> given) {
  Arguments a(op.name, op.arity == 1 ? "x" : "x|x1 y|x2", std::move(given));
  std::vector<Operand> operands{a.get<Operand>("x")};
  if (op.arity == 2) {
    operands.push_back(a.get<Operand>("y"));
  }
  return {elementwise(op.op, operands)};
}

bool is_named_op(std::string_view name, std::vector<Argument>& arguments) {
  const Tensor* first = arguments.empty() ? nullptr : arguments.front().value.get<Tensor>();
  return first != nullptr && std::ranges::count(first->runtime().named_ops(), name) != 0;
}

/// A plugin's own op: the tensors are its inputs, and the numbers its attributes.
Value call_named_op(std::string_view name, std::vector<Argument>& arguments) {
  std::vector<Tensor> inputs;
  std::vector<double> attributes;
  for (Argument& argument : arguments) {
    if (!argument.keyword.empty()) {
      throw ValueError(std::string(name) + ": a plugin's op takes no keywords");
    }
    if (argument.value.get<Number>() != nullptr) {
      attributes.push_back(to<double>(argument.value));
    } else {
      inputs.push_back(to<Tensor>(argument.value));
    }
  }
  return {invoke(name, inputs, attributes)};
}

}  // namespace

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  names.reserve(functions.size() + elementwise_ops.size());
  for (const Function& function : functions) {
    names.push_back(function.name);
  }
  for (const OpInfo& op : elementwise_ops) {
    names.push_back(op.name);
  }
  return names;
}

Value call_function(std::string_view name, std::vector<Argument> arguments) {
  for (const auto& [alias, meant] : aliases) {
    name = name == alias ? meant : name;
  }
  for (const OpInfo& op : elementwise_ops) {
    if (op.name == name) {
      return call_op(op, std::move(arguments));
    }
  }
  for (const Function& function : functions) {
    if (function.name == name) {
      Arguments bound(name, function.signature, std::move(arguments));
      return function.body(bound);
    }
  }
  if (const std::optional<DType> type = find_dtype(name)) {
    return {to_tensor(Arguments(name, "x", std::move(arguments)).value("x"), type)};
  }
  if (is_named_op(name, arguments)) {
    return call_named_op(name, arguments);
  }
  throw ValueError("unknown function " + quoted(name) + suggestion(name, function_names()));
}

}  // namespace tenon::expression
