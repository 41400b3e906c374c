// `tenon eval`: an expression over tensors in files.
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "evaluate.hpp"
#include "explain.hpp"
#include "lexer.hpp"
#include "tensor_files.hpp"

namespace tenon::command {
namespace {

std::map<std::string, std::string> files_by_name(const std::vector<std::string>& inputs) {
  std::map<std::string, std::string> files;
  for (const std::string& input : inputs) {
    const std::string name = input.substr(0, input.find('='));
    if (name.size() + 1 >= input.size() || !expression::is_name(name)) {
      throw UsageError("expected an input as NAME=FILE, such as x=in.npy, got '" + input +
                       "'; if it is part of the expression, put that in quotes");
    }
    if (!files.emplace(name, input.substr(name.size() + 1)).second) {
      throw UsageError("the input '" + name + "' is given twice");
    }
  }
  return files;
}

/// JSON has no words for the values that are not finite, so they become strings.
Json real_as_json(double value) {
  if (std::isfinite(value)) {
    return value;
  }
  if (std::isnan(value)) {
    return "nan";
  }
  return value > 0 ? "inf" : "-inf";
}

template <class T>
Json nested(std::span<const std::int64_t> shape, typename std::vector<T>::const_iterator& next) {
  if (!shape.empty()) {
    Json list = Json::array();
    for (std::int64_t i = 0; i < shape.front(); ++i) {
      list.push_back(nested<T>(shape.subspan(1), next));
    }
    return list;
  }
  const T value = *next++;
  if constexpr (is_complex_v<T>) {
    return Json::array({real_as_json(value.real()), real_as_json(value.imag())});
  } else if constexpr (std::is_floating_point_v<T>) {
    return real_as_json(value);
  } else {
    return value;
  }
}

template <class T>
Json values_as(const Tensor& tensor) {
  const std::vector<T> values = tensor.to_vec<T>();
  auto next = values.begin();
  return nested<T>(tensor.shape(), next);
}

Json values_as_json(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  if (tensor.numel() == 0) {
    return Json::array();
  }
  if (is_inexact(dtype)) {
    return is_complex(dtype) ? values_as<std::complex<double>>(tensor) : values_as<double>(tensor);
  }
  if (is_integer(dtype)) {
    return is_signed(dtype) ? values_as<std::int64_t>(tensor) : values_as<std::uint64_t>(tensor);
  }
  return values_as<bool>(tensor);
}

void print_as_json(const Tensor& result, const std::vector<CallRecord>& calls,
                   const EvalOptions& eval) {
  Json document{{"dtype", name(result.dtype())},
                {"shape", result.shape()},
                {"backend", result.backend_type()}};
  if (eval.output) {
    document["output"] = *eval.output;
  } else {
    document["value"] = values_as_json(result);
  }
  if (eval.explain) {
    document["calls"] = calls_as_json(calls);
  }
  print_json(document);
}

}  // namespace

void run_eval(const Options& options, const EvalOptions& eval) {
  const std::map<std::string, std::string> files = files_by_name(eval.inputs);
  const TensorFile output = parse_output(eval.output.value_or(""), eval.compress);
  if (eval.trace && eval.trace->empty()) {
    throw UsageError("expected a file's name after --trace");
  }
  Config config = load_config(options);
  config.trace_file = eval.trace.value_or(config.trace_file);
  const Runtime runtime(config);
  const Use scope = use(runtime);
  std::map<std::string, Tensor> variables;
  for (const auto& [name, file] : files) {
    variables[name] = load_input(file);
  }
  Tensor result;
  const std::vector<CallRecord> calls = record_calls(runtime, [&] {
    result = expression::evaluate(eval.expression, variables);
    result.synchronize();
  });
  if (eval.explain && !options.json) {
    std::cerr << calls_as_text(calls);
  }
  if (eval.output) {
    save_output(output, result, eval.compress);
  }
  if (options.json) {
    print_as_json(result, calls, eval);
  } else if (!eval.output) {
    std::cout << result << '\n';
  }
}

}  // namespace tenon::command
