#include <cmath>
#include <map>
#include <tenon/autograd.hpp>
#include <tenon/backend.hpp>
#include <tenon/nn/variables.hpp>

#include "nn/functional/checks.hpp"
#include "nn/modules/loading.hpp"
#include "ops/steps.hpp"

namespace tenon::nn {

Init Init::fan_in(std::int64_t inputs) {
  const double bound = inputs > 0 ? 1 / std::sqrt(static_cast<double>(inputs)) : 0;
  return uniform(-bound, bound);
}

Init Init::xavier_uniform(std::int64_t inputs, std::int64_t outputs, double gain) {
  const double bound = gain * std::sqrt(6 / static_cast<double>(inputs + outputs));
  return uniform(-bound, bound);
}

Init Init::with_zero_row(std::int64_t row) const {
  Init result = *this;
  result.zero_row_ = row;
  return result;
}

Tensor Init::draw(Generator& generator, const Shape& shape, DType dtype) const {
  const auto unit = [&] {
    return kind_ == Kind::normal ? randn(generator, shape, dtype) : rand(generator, shape, dtype);
  };
  Tensor values = kind_ == Kind::constant ? full(shape, offset_, dtype)
                                          : core::computed((unit() * scale_) + offset_);
  if (zero_row_) {
    values.set({*zero_row_}, 0);
  }
  return values;
}

struct VarMap::Contents {
  std::shared_ptr<Generator> generator;
  StateDict variables;
  std::map<std::string, Tensor, std::less<>> by_name;
  /// Where new variables come from, for `VarBuilder::from_safetensors`.
  std::optional<Archive> file;
  std::string path;
};

VarMap::VarMap(std::optional<std::uint64_t> seed)
    : VarMap(std::make_shared<Generator>(rng(seed))) {}

VarMap::VarMap(std::shared_ptr<Generator> generator) : contents_(std::make_shared<Contents>()) {
  if (generator == nullptr) {
    fail<ValueError>("VarMap: expected a generator, got a null pointer");
  }
  contents_->generator = std::move(generator);
}

std::vector<Tensor> VarMap::all_vars() const {
  std::vector<Tensor> trained;
  for (const NamedTensor& variable : contents_->variables) {
    if (variable.tensor.requires_grad()) {
      trained.push_back(variable.tensor);
    }
  }
  return trained;
}

StateDict VarMap::state_dict() const { return detached(contents_->variables); }

const std::shared_ptr<Generator>& VarMap::generator() const { return contents_->generator; }

void VarMap::save(const std::string& path) const { save_state(state_dict(), path); }

Unmatched VarMap::load(const std::string& path, bool strict) const {
  return load_state(contents_->variables, path, strict);
}

VarBuilder VarBuilder::from_varmap(const VarMap& map, DType dtype, std::string_view backend) {
  return VarBuilder(map).to_dtype(dtype).to_backend(backend);
}

VarBuilder VarBuilder::from_safetensors(const std::string& path, DType dtype,
                                        std::string_view backend, const ArchiveOptions& options) {
  const VarMap map;
  map.contents_->file.emplace(path, options);
  map.contents_->path = path;
  return from_varmap(map, dtype, backend);
}

VarBuilder VarBuilder::pp(std::string_view name) const {
  VarBuilder result = *this;
  result.prefix_ = path(name);
  return result;
}

VarBuilder VarBuilder::to_dtype(DType dtype) const {
  VarBuilder result = *this;
  result.dtype_ = dtype;
  return result;
}

VarBuilder VarBuilder::to_backend(std::string_view backend) const {
  VarBuilder result = *this;
  result.backend_ = backend;
  return result;
}

std::string VarBuilder::path(std::string_view name) const {
  return fmt::format("{}{}{}", prefix_, prefix_.empty() || name.empty() ? "" : ".", name);
}

Tensor VarBuilder::get(const Shape& shape, std::string_view name, const Init& init) const {
  if (!is_inexact(dtype_)) {
    fail<DTypeError>("VarBuilder: expected a float or complex dtype for '{}', got {}", path(name),
                     dtype_);
  }
  return find(shape, name, init, dtype_, true);
}

Tensor VarBuilder::get_buffer(const Shape& shape, std::string_view name, const Init& init,
                              std::optional<DType> dtype) const {
  return find(shape, name, init, dtype.value_or(dtype_), false);
}

Tensor VarBuilder::find(const Shape& shape, std::string_view name, const Init& init, DType dtype,
                        bool is_trained) const {
  VarMap::Contents& map = *map_.contents_;
  const std::string key = path(name);
  const std::string op = map.file ? "VarBuilder: " + map.path : "VarBuilder";
  if (const auto known = map.by_name.find(key); known != map.by_name.end()) {
    check_weight(op, key, shape, dtype, known->second);
    return known->second;
  }
  Tensor variable;
  if (!map.file) {
    variable = init.draw(*map.generator, shape, dtype);
  } else if (map.file->contains(key)) {
    variable = map.file->load(key);
    check_weight(op, key, shape, dtype, variable);
    variable = core::computed(asarray(variable, dtype));
  } else {
    fail<ValueError>("{}: missing {}", op, described(key, shape));
  }
  if (!backend_.empty()) {
    convert_in_place(variable, backend_);
  }
  variable.requires_grad_(is_trained && !map.file);
  map.by_name.emplace(key, variable);
  map.variables.push_back({key, variable});
  return variable;
}

bool VarBuilder::contains(std::string_view name) const {
  const VarMap::Contents& map = *map_.contents_;
  return map.file ? map.file->contains(path(name)) : map.by_name.contains(path(name));
}

void VarBuilder::check_all_used() const {
  const VarMap::Contents& map = *map_.contents_;
  std::vector<std::string> unused;
  for (const std::string& name : map.file ? map.file->names() : std::vector<std::string>()) {
    if ((prefix_.empty() || name.starts_with(prefix_ + ".")) && !map.by_name.contains(name)) {
      unused.push_back("unexpected " + described(name, map.file->load(name).shape()));
    }
  }
  if (!unused.empty()) {
    fail<ValueError>("VarBuilder: {}: {}", map.path, listed(unused));
  }
}

std::string cuda_if_available(std::int64_t ordinal) {
  check_not_negative("cuda_if_available", "an ordinal", static_cast<double>(ordinal));
  const Runtime runtime = core::Internal::runtime(core::current_host());
  for (const std::string& name : {fmt::format("cuda:{}", ordinal), std::string("cpu")}) {
    if (attempt([&] { return runtime.backend(name); })) {
      return name;
    }
  }
  return "reference";
}

}  // namespace tenon::nn
