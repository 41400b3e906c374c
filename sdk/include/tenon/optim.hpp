// Training: optimisers with PyTorch's arithmetic, schedules, clipping and checkpoints.
#pragma once

#include <tenon/export.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tenon/nn/module.hpp>
#include <tenon/spare.hpp>
#include <vector>

namespace tenon::optim {

/// Numbers by the names of the options below, with 0 and 1 for false and true.
using Settings = std::map<std::string, double, std::less<>>;

/// Parameters are leaves, in groups that each have their own settings. A setting out of its range,
/// and a parameter that is given twice or is no leaf, is a ValueError.
class TENON_API Optimizer {
 public:
  struct Group {
    std::vector<Tensor> parameters;
    Settings settings;
  };

  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  virtual ~Optimizer() = default;

  /// Updates, in place, each parameter that has a gradient. It reads nothing back from a device.
  void step();
  /// Drops the parameters' gradients.
  void zero_grad();
  /// `zero_grad`, `loss.backward` and `step`.
  void backward_step(const Tensor& loss);

  /// With the constructor's settings, except for `changes`: `{{"weight_decay", 0}}`.
  void add_group(std::vector<Tensor> parameters, const Settings& changes = {});
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  void set(std::size_t group, const Settings& changes);
  /// The first group's.
  [[nodiscard]] double learning_rate() const;
  /// Every group's.
  void set_learning_rate(double rate);

  /// "SGD", "Adam" or "AdamW".
  [[nodiscard]] std::string_view name() const { return name_; }
  /// The settings, and each parameter's state under its name in `model` or else its position.
  [[nodiscard]] nn::StateDict state_dict(const nn::StateDict& model = {}) const;
  /// Takes copies. Errors are those of `nn::load_state_dict`, and change nothing.
  void load_state_dict(const nn::StateDict& source, const nn::StateDict& model = {});

 protected:
  /// What is remembered of one parameter.
  struct State {
    std::int64_t steps = 0;       ///< With the one under way.
    std::vector<Tensor> buffers;  ///< None, or one for each of `buffer_names`.
  };

  Optimizer(std::string name, std::vector<std::string> buffer_names, Settings defaults);
  /// Throws for settings that do not go together.
  virtual void check(const Settings& settings) const = 0;
  /// Runs without recording.
  virtual void update(const Tensor& parameter, const Tensor& gradient, const Settings& settings,
                      State& state) const = 0;

 private:
  [[nodiscard]] Settings changed(Settings settings, const Settings& changes) const;
  [[nodiscard]] std::vector<Tensor> parameters() const;

  std::string name_;
  std::vector<std::string> buffer_names_;
  Settings defaults_;
  std::vector<Group> groups_;
  std::vector<State> states_;  ///< Of all groups' parameters, in order.
  Spare spare_;
};

struct SGDOptions {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  double weight_decay = 0;
  bool nesterov = false;
  Spare spare = {};
};

class TENON_API SGD : public Optimizer {
 public:
  explicit SGD(std::vector<Tensor> parameters, const SGDOptions& options = {});

 private:
  void check(const Settings& settings) const override;
  void update(const Tensor& parameter, const Tensor& gradient, const Settings& settings,
              State& state) const override;
};

struct AdamOptions {
  double lr = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  /// By default 0 for Adam, and 0.01 for AdamW.
  std::optional<double> weight_decay = {};
  Spare spare = {};
};

/// With bias correction. Weight decay is added to the gradient.
class TENON_API Adam : public Optimizer {
 public:
  explicit Adam(std::vector<Tensor> parameters, const AdamOptions& options = {});

 protected:
  Adam(std::vector<Tensor> parameters, const AdamOptions& options, bool is_decoupled);

 private:
  void check(const Settings& settings) const override;
  void update(const Tensor& parameter, const Tensor& gradient, const Settings& settings,
              State& state) const override;

  bool is_decoupled_;
};

/// Adam, but weight decay shrinks the parameter itself, before the step.
class TENON_API AdamW : public Adam {
 public:
  explicit AdamW(std::vector<Tensor> parameters, const AdamOptions& options = {})
      : Adam(std::move(parameters), options, true) {}
};

/// Scales the gradients in place, so that their joint norm is at most `max_norm`. Returns the norm
/// that they had, as a 0-d tensor. `order` is positive, and may be infinite.
TENON_API Tensor clip_grad_norm(const std::vector<Tensor>& parameters, double max_norm,
                                double order = 2);
/// Clips each element of the gradients, in place, to [-limit, limit].
TENON_API void clip_grad_value(const std::vector<Tensor>& parameters, double limit);

/// Sets the learning rates of an optimiser, which outlives it. Call `step` after each epoch.
class TENON_API Schedule {
 public:
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  virtual ~Schedule() = default;

  void step();
  /// The calls of `step` so far.
  [[nodiscard]] std::int64_t epoch() const;

  /// "StepLR" or "CosineAnnealingLR".
  [[nodiscard]] std::string_view name() const { return name_; }
  /// The rates themselves are part of the optimiser's state.
  [[nodiscard]] nn::StateDict state_dict() const;
  void load_state_dict(const nn::StateDict& source);

 protected:
  /// Notes each group's rate as its "initial_lr", unless it has one.
  Schedule(std::string name, Optimizer& optimizer, Settings settings);
  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// A group's rate in the epoch that has just begun.
  [[nodiscard]] virtual double rate(double initial, double previous) const = 0;

 private:
  void note_initial_rates();

  std::string name_;
  Optimizer* optimizer_;
  Settings settings_;
  Spare spare_;
};

/// Multiplies the rate by `gamma` every `step_size` epochs.
class TENON_API StepLR : public Schedule {
 public:
  StepLR(Optimizer& optimizer, std::int64_t step_size, double gamma = 0.1);

 private:
  [[nodiscard]] double rate(double initial, double previous) const override;
};

/// Half a cosine, from the initial rate down to `eta_min` after `epochs`.
class TENON_API CosineAnnealingLR : public Schedule {
 public:
  CosineAnnealingLR(Optimizer& optimizer, std::int64_t epochs, double eta_min = 0);

 private:
  [[nodiscard]] double rate(double initial, double previous) const override;
};

/// A model's parameters and buffers, and the generators of its dropout.
struct ModelState {
  ModelState() = default;
  ModelState(const nn::Module& module)
      : tensors(module.state_dict()), generators(module.generators()) {}
  ModelState(const nn::VarMap& map) : tensors(map.state_dict()), generators{map.generator()} {}

  nn::StateDict tensors;
  std::vector<std::shared_ptr<Generator>> generators;
};

/// The parts of a run: `{.model = net, .optimizer = &adam, .generators = {{"shuffle", &order}}}`.
struct Training {
  ModelState model = {};
  Optimizer* optimizer = nullptr;
  Schedule* schedule = nullptr;
  std::map<std::string, Generator*> generators = {};
  Spare spare = {};
};

/// Writes one .safetensors file, which appears whole or not at all. docs/nn.md has the format.
TENON_API void save_checkpoint(const std::string& path, const Training& training,
                               const Metadata& notes = {});
/// Restores the parts that are given, and returns the notes. On the CPU the run then goes on bit
/// for bit. A file that is no whole checkpoint is an IoError, and one of another model or optimiser
/// has the errors of `nn::load_state_dict`. An error changes nothing.
TENON_API Metadata load_checkpoint(const std::string& path, const Training& training);

}  // namespace tenon::optim
