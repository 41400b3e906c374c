// A tree of layers.
#pragma once

#include <tenon/export.h>

#include <concepts>
#include <memory>
#include <string>
#include <tenon/nn/variables.hpp>
#include <tenon/spare.hpp>
#include <utility>
#include <vector>

namespace tenon::nn {

/// Variables are named by the VarBuilder that they came from, less this module's own prefix.
///
///     struct Net : nn::Module {
///       explicit Net(const nn::VarBuilder& vb)
///           : Module(vb), hidden(add(nn::Linear(vb.pp("hidden"), 10, 50))) {}
///       Tensor forward(const Tensor& x) const override { return nn::relu(hidden(x)); }
///       nn::Linear& hidden;
///     };
class TENON_API Module {
 public:
  /// For one that has no variables of its own.
  Module() = default;
  explicit Module(const VarBuilder& vb);
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// Throws ValueError unless it is overridden. A module with other inputs has methods of its own.
  [[nodiscard]] virtual Tensor forward(const Tensor& x) const;
  Tensor operator()(const Tensor& x) const { return forward(x); }

  // A module's own come first, and then its children's.
  [[nodiscard]] std::vector<Tensor> parameters() const;
  [[nodiscard]] StateDict named_parameters() const;
  [[nodiscard]] std::vector<Tensor> buffers() const;
  [[nodiscard]] StateDict named_buffers() const;
  [[nodiscard]] std::vector<std::shared_ptr<Generator>> generators() const;

  /// Parameters and buffers. The tensors share their storage, and require no gradients.
  [[nodiscard]] StateDict state_dict() const;
  /// As the free function.
  Unmatched load_state_dict(const StateDict& source, bool strict = true);
  /// The state, as .safetensors.
  void save(const std::string& path) const;
  Unmatched load(const std::string& path, bool strict = true);

  /// A new module is in training, which matters to Dropout and BatchNorm.
  void train(bool training = true);
  void eval() { train(false); }
  [[nodiscard]] bool is_training() const { return is_training_; }

  void zero_grad();
  void requires_grad_(bool wanted = true);  // NOLINT(readability-identifier-naming)
  /// `convert_in_place` of every variable.
  void to(std::string_view backend);
  void to(DType dtype);

 protected:
  // These throw ValueError for a name that the module has already, which is what comes of giving
  // two layers one prefix.

  /// Takes a child. The reference lasts as long as this module, even if that is moved.
  template <std::derived_from<Module> Layer>
  Layer& add(Layer layer) {
    return static_cast<Layer&>(adopt(std::make_unique<Layer>(std::move(layer))));
  }
  /// `vb.get` and `vb.get_buffer`, listed as this module's.
  Tensor add_parameter(const VarBuilder& vb, const Shape& shape, std::string_view name,
                       const Init& init);
  Tensor add_buffer(const VarBuilder& vb, const Shape& shape, std::string_view name,
                    const Init& init, std::optional<DType> dtype = {});

  [[nodiscard]] const std::vector<std::unique_ptr<Module>>& children() const { return children_; }
  /// The VarBuilder's, or null if there was none.
  [[nodiscard]] Generator* generator() const { return generator_.get(); }

 private:
  enum class Kinds { parameters, buffers, both };
  Module& adopt(std::unique_ptr<Module> child);
  void collect(Kinds kinds, StateDict& found) const;
  [[nodiscard]] StateDict named(Kinds kinds) const;
  void check_new(const StateDict& added) const;

  std::string prefix_;
  std::shared_ptr<Generator> generator_;
  StateDict parameters_;
  StateDict buffers_;
  std::vector<std::unique_ptr<Module>> children_;
  bool is_training_ = true;
  Spare spare_;
};

/// Applies its layers in turn. PyTorch numbers them, so for its names give layer i `vb.pp(i)`.
class TENON_API Sequential : public Module {
 public:
  template <std::derived_from<Module>... Layers>
  explicit Sequential(Layers... layers) {
    (add(std::move(layers)), ...);
  }

  using Module::add;
  [[nodiscard]] std::size_t size() const { return children().size(); }
  /// Throws IndexError.
  Module& operator[](std::size_t position) const;
  [[nodiscard]] Tensor forward(const Tensor& x) const override;
};

}  // namespace tenon::nn
