// Where layers get their weights: new ones from a VarMap, or trained ones from a file.
#pragma once

#include <tenon/export.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tenon/nn/state.hpp>
#include <tenon/random.hpp>
#include <tenon/spare.hpp>
#include <vector>

namespace tenon::nn {

/// A new variable's values.
class TENON_API Init {
 public:
  static Init constant(double value) { return {Kind::constant, value, 0}; }
  static Init uniform(double low, double high) { return {Kind::uniform, low, high - low}; }
  static Init normal(double mean = 0, double deviation = 1) {
    return {Kind::normal, mean, deviation};
  }
  /// Uniform within 1 / sqrt(inputs): what PyTorch gives Linear and the convolutions.
  static Init fan_in(std::int64_t inputs);
  /// Glorot's: uniform within gain * sqrt(6 / (inputs + outputs)).
  static Init xavier_uniform(std::int64_t inputs, std::int64_t outputs, double gain = 1);
  /// The same, with zeros in one row.
  [[nodiscard]] Init with_zero_row(std::int64_t row) const;

  [[nodiscard]] Tensor draw(Generator& generator, const Shape& shape, DType dtype) const;

 private:
  enum class Kind { constant, uniform, normal };
  Init(Kind kind, double offset, double scale) : kind_(kind), offset_(offset), scale_(scale) {}

  Kind kind_;
  double offset_;
  double scale_;
  std::optional<std::int64_t> zero_row_;
};

/// Named variables, and the generator that initialises them and serves dropout. Copies share both.
/// One thread at a time may add to it.
class TENON_API VarMap {
 public:
  /// One seed gives the same model on every backend. No seed draws entropy.
  explicit VarMap(std::optional<std::uint64_t> seed = {});
  // Without this, a seed of 0 could as well be a null generator.
  explicit VarMap(std::uint64_t seed) : VarMap(std::optional(seed)) {}
  /// Draws from a generator that the caller also holds.
  explicit VarMap(std::shared_ptr<Generator> generator);
  // No moves, so that there is no empty state.
  VarMap(const VarMap&) = default;
  VarMap& operator=(const VarMap&) = default;
  ~VarMap() = default;

  /// Those that require gradients, in the order they were made.
  [[nodiscard]] std::vector<Tensor> all_vars() const;
  /// Buffers too. The tensors share the variables' storage, and require no gradients.
  [[nodiscard]] StateDict state_dict() const;
  [[nodiscard]] const std::shared_ptr<Generator>& generator() const;

  /// As .safetensors.
  void save(const std::string& path) const;
  /// Into the variables that exist, as `load_state_dict` does.
  Unmatched load(const std::string& path, bool strict = true) const;

 private:
  friend class VarBuilder;
  struct Contents;
  std::shared_ptr<Contents> contents_;
};

/// A place in the tree of names, with the dtype and backend of the variables there. An empty
/// backend leaves them to the configuration. Asking twice for a name gives the same tensor.
class TENON_API VarBuilder {
 public:
  /// Makes the variables that `map` lacks. They require gradients.
  static VarBuilder from_varmap(const VarMap& map, DType dtype = float32,
                                std::string_view backend = {});
  /// Reads the file's index, and each tensor when it is asked for. These require no gradients until
  /// `Module::requires_grad_`. The file is mapped: see ArchiveOptions. Throws IoError.
  static VarBuilder from_safetensors(const std::string& path, DType dtype = float32,
                                     std::string_view backend = {},
                                     const ArchiveOptions& options = {});

  /// One level down: "push prefix".
  [[nodiscard]] VarBuilder pp(std::string_view name) const;
  [[nodiscard]] VarBuilder pp(std::int64_t number) const { return pp(std::to_string(number)); }
  [[nodiscard]] VarBuilder to_dtype(DType dtype) const;
  [[nodiscard]] VarBuilder to_backend(std::string_view backend) const;

  /// The parameter of this name. Throws ShapeError if it has another shape, and ValueError if the
  /// file lacks it.
  [[nodiscard]] Tensor get(const Shape& shape, std::string_view name,
                           const Init& init = Init::constant(0)) const;
  /// The same for state that is saved but not trained.
  [[nodiscard]] Tensor get_buffer(const Shape& shape, std::string_view name,
                                  const Init& init = Init::constant(0),
                                  std::optional<DType> dtype = {}) const;
  [[nodiscard]] bool contains(std::string_view name) const;

  /// Throws ValueError, with names and shapes, if the file has tensors under this prefix that
  /// nothing has asked for.
  void check_all_used() const;

  /// Such as "encoder.layer.0".
  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  /// The full name of a variable here.
  [[nodiscard]] std::string path(std::string_view name) const;
  [[nodiscard]] DType dtype() const { return dtype_; }
  /// The VarMap's. That of a file starts from entropy: assign `rng(seed)` to it.
  [[nodiscard]] const std::shared_ptr<Generator>& generator() const { return map_.generator(); }

 private:
  explicit VarBuilder(const VarMap& map) : map_(map) {}
  [[nodiscard]] Tensor find(const Shape& shape, std::string_view name, const Init& init,
                            DType dtype, bool is_trained) const;

  VarMap map_;
  std::string prefix_;
  DType dtype_ = float32;
  std::string backend_;
  Spare spare_;
};

/// "cuda:0", or that of another ordinal, if the current runtime can open it, and otherwise "cpu"
/// (or "reference", where cpu-tbb is not installed).
TENON_API std::string cuda_if_available(std::int64_t ordinal = 0);

}  // namespace tenon::nn
