// Tenon's side of tools/bench-nn in C++. It answers as worker.py does.
// Usage: bench-training dense|digits FOLDER
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <memory>
#include <string>
#include <tenon/nn.hpp>
#include <tenon/optim.hpp>
#include <tenon/tenon.hpp>
#include <vector>

namespace nn = tenon::nn;
namespace optim = tenon::optim;
using tenon::Tensor;

namespace {

nn::Sequential dense_network(const nn::VarBuilder& vb) {
  return nn::Sequential(nn::Linear(vb.pp(0), 10, 50), nn::ReLU(), nn::Linear(vb.pp(2), 50, 2));
}

nn::Sequential digits_network(const nn::VarBuilder& vb, double dropout) {
  return nn::Sequential(
      nn::Conv2d(vb.pp(0), 1, 16, {3}, {.padding = {1}}), nn::BatchNorm2d(vb.pp(1), 16), nn::ReLU(),
      nn::Conv2d(vb.pp(3), 16, 32, {3}, {.padding = {1}}), nn::ReLU(), nn::MaxPool2d({2}),
      nn::Flatten(), nn::Dropout(vb, dropout), nn::Linear(vb.pp(8), 32 * 4 * 4, 10));
}

class Training {
 public:
  Training(const std::string& workload, const std::string& folder, double dropout) {
    const auto vb = nn::VarBuilder::from_varmap(nn::VarMap(0));
    if (workload == "dense") {
      network_ = dense_network(vb);
      optimizer_ =
          std::make_unique<optim::SGD>(network_.parameters(), optim::SGDOptions{.lr = 0.1});
    } else {
      network_ = digits_network(vb, dropout);
      optimizer_ =
          std::make_unique<optim::AdamW>(network_.parameters(), optim::AdamOptions{.lr = 5e-3});
    }
    network_.load(folder + "/weights.npz");
    const tenon::Archive data(folder + "/data.npz");
    const Tensor inputs = data.load("inputs");
    const Tensor labels = data.load("labels");
    for (std::int64_t batch = 0; batch < inputs.size(0); ++batch) {
      batches_.emplace_back(inputs[batch], labels[batch]);
    }
  }

  /// Returns the loss.
  double step() {
    const auto& [inputs, labels] = batches_[steps_++ % batches_.size()];
    const Tensor loss = nn::cross_entropy(network_(inputs), labels);
    optimizer_->backward_step(loss);
    return loss.item<double>();
  }

 private:
  nn::Sequential network_;
  std::unique_ptr<optim::Optimizer> optimizer_;
  std::vector<std::pair<Tensor, Tensor>> batches_;
  std::size_t steps_ = 0;
};

double median_step(Training& training, double seconds) {
  std::vector<double> times;
  for (double total = 0; total < seconds || times.size() < 3; total += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    training.step();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 2 || (arguments[0] != "dense" && arguments[0] != "digits")) {
    std::cerr << "usage: bench-training dense|digits FOLDER. tools/bench-nn runs this.\n";
    return 2;
  }
  Training timed(arguments[0], arguments[1], 0.25);
  std::cout << std::setprecision(9) << "ready\n" << std::flush;
  for (double seconds = 0; std::cin >> seconds;) {
    std::cout << median_step(timed, seconds) << '\n' << std::flush;
  }
  Training checked(arguments[0], arguments[1], 0);
  for (int step = 0; step < 10; ++step) {
    std::cout << checked.step() << '\n';
  }
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
