// Trains a small convolutional network to read handwritten digits, on whichever backend global.yaml
// names. data/SOURCES.md credits the data.
// Usage: digits [digits.npz] [EPOCHS]
#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <tenon/nn.hpp>
#include <tenon/optim.hpp>
#include <tenon/tenon.hpp>

namespace nn = tenon::nn;
namespace optim = tenon::optim;
using tenon::Tensor;

namespace {

nn::Sequential make_network(const nn::VarBuilder& vb) {
  return nn::Sequential(nn::Conv2d(vb.pp("conv1"), 1, 16, {3}, {.padding = {1}}),
                        nn::BatchNorm2d(vb.pp("norm1"), 16), nn::ReLU(),
                        nn::Conv2d(vb.pp("conv2"), 16, 32, {3}, {.padding = {1}}), nn::ReLU(),
                        nn::MaxPool2d({2}), nn::Flatten(), nn::Dropout(vb, 0.25),
                        nn::Linear(vb.pp("classes"), 32 * 4 * 4, 10));
}

struct Digits {
  Tensor images;
  Tensor labels;

  [[nodiscard]] std::int64_t size() const { return labels.size(0); }
  [[nodiscard]] Digits rows(const Tensor& which) const { return {images[which], labels[which]}; }
};

Tensor shuffled(tenon::Generator& generator, std::int64_t count) {
  return tenon::argsort(tenon::rand(generator, {count}, tenon::float32));
}

/// Returns the mean loss.
double train_epoch(nn::Module& network, optim::Optimizer& optimizer, const Digits& data,
                   const Tensor& order) {
  constexpr std::int64_t batch_size = 32;
  network.train();
  Tensor total = tenon::zeros({}, tenon::float32);
  for (std::int64_t first = 0; first < data.size(); first += batch_size) {
    const Digits batch = data.rows(order[tenon::slice(first, first + batch_size)]);
    const Tensor loss = nn::cross_entropy(network(batch.images), batch.labels);
    optimizer.backward_step(loss);
    total += loss.detach() * batch.size();
  }
  return total.item<double>() / static_cast<double>(data.size());
}

double percent_right(nn::Module& network, const Digits& data) {
  const auto scope = tenon::no_grad();
  network.eval();
  const Tensor is_right = tenon::argmax(network(data.images), 1) == data.labels;
  return 100 * tenon::sum(is_right).item<double>() / static_cast<double>(data.size());
}

}  // namespace

int main(int argc, char** argv) try {
  const tenon::Archive file(argc > 1 ? argv[1] : "digits.npz");
  const std::int64_t epochs = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 10;
  const Digits all{file.load("images").astype(tenon::float32).reshape({-1, 1, 8, 8}) / 16,
                   file.load("labels").astype(tenon::int64)};

  // A fifth of the rows, chosen at random, is never trained on.
  auto generator = tenon::rng(1);
  const Tensor rows = shuffled(generator, all.size());
  const Digits held_out = all.rows(rows[tenon::slice(0, all.size() / 5)]);
  const Digits training = all.rows(rows[tenon::slice(all.size() / 5, {})]);

  const nn::VarMap variables(2);
  nn::Sequential network = make_network(nn::VarBuilder::from_varmap(variables));
  optim::AdamW optimizer(network.parameters(), {.lr = 5e-3});
  optim::CosineAnnealingLR schedule(optimizer, epochs);

  std::cout << std::fixed;
  for (std::int64_t epoch = 1; epoch <= epochs; ++epoch) {
    const double loss =
        train_epoch(network, optimizer, training, shuffled(generator, training.size()));
    schedule.step();
    std::cout << "epoch " << std::setw(2) << epoch << ": loss " << std::setprecision(4) << loss
              << ", held out " << std::setprecision(1) << percent_right(network, held_out) << "%\n"
              << std::flush;
  }
  std::cout << "read " << percent_right(network, held_out) << "% of " << held_out.size()
            << " held-out digits, computed by " << network(held_out.images).backend_type() << '\n';
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
