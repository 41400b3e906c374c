// A C++ program of version 1.0, which later headers must still compile.
// Usage: program CHECKPOINT OUTPUT. It resumes the run, takes one step, and saves the model.
#include <iostream>
#include <tenon/nn.hpp>
#include <tenon/optim.hpp>
#include <tenon/tenon.hpp>

namespace nn = tenon::nn;
namespace optim = tenon::optim;
using tenon::Tensor;

struct Model : nn::Module {
  explicit Model(const nn::VarBuilder& vb) : Module(vb), layer(add(nn::Linear(vb.pp("0"), 3, 2))) {}
  [[nodiscard]] Tensor forward(const Tensor& x) const override { return layer(x); }

  nn::Linear& layer;
};

int main(int count, char** arguments) {
  if (count != 3) {
    return 2;
  }
  const tenon::Runtime runtime({.backend = "cpu-tbb", .on_fallback = tenon::FallbackPolicy::error});
  const auto scope = tenon::use(runtime);

  const nn::VarMap variables(1);
  const Model model(nn::VarBuilder::from_varmap(variables, tenon::float64));
  optim::AdamW optimizer(model.parameters());
  optim::StepLR schedule(optimizer, 1);
  tenon::Generator data = tenon::rng();
  const tenon::Metadata notes =
      optim::load_checkpoint(arguments[1], {.model = model,
                                            .optimizer = &optimizer,
                                            .schedule = &schedule,
                                            .generators = {{"data", &data}}});

  const std::vector<double> targets{1, -1};
  const Tensor x = tenon::rand(data, {4, 3});
  const Tensor error = model(x) - tenon::from_vec(targets, {1, targets.size()});
  optimizer.backward_step(tenon::mean(error * error));
  schedule.step();
  model.save(arguments[2]);

  const auto mismatch = tenon::attempt([&] { return tenon::matmul(x, x); });
  const auto [q, r] = tenon::qr(x[{tenon::slice(0, 3), tenon::ellipsis}]);
  std::cout << notes.at("epoch") << ' ' << optimizer.learning_rate() << ' '
            << (mismatch.error().kind() == tenon::ErrorKind::shape) << ' '
            << tenon::allclose(tenon::matmul(q, r), x[tenon::slice(0, 3)], {.atol = 1e-12}) << ' '
            << tenon::rfft(x, {.n = 8, .axis = 0}).shape() << ' '
            << (runtime.stats().backends.at("cpu-tbb").calls > 0) << '\n';
}
