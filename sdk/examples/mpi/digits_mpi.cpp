// The training of digits.cpp, with each batch divided among the ranks of an MPI job, and a
// checkpoint after each epoch. If the checkpoint exists, the run goes on from there, on any number
// of ranks, with the schedule that it began with. Every rank must be able to read both files.
// Usage: mpirun digits_mpi [digits.npz] [CHECKPOINT] [EPOCHS]
//
// The weights do not depend on the number of ranks, but for rounding. To that end the network has
// no BatchNorm or Dropout, which would see one rank's rows only, and is in float64, since Adam
// magnifies the rounding errors of small gradients.
#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <tenon/mpi.hpp>
#include <tenon/nn.hpp>
#include <tenon/optim.hpp>
#include <tenon/tenon.hpp>

namespace nn = tenon::nn;
namespace optim = tenon::optim;
using tenon::Tensor;
using tenon::mpi::Communicator;

namespace {

nn::Sequential make_network(const nn::VarBuilder& vb) {
  return nn::Sequential(nn::Conv2d(vb.pp("conv1"), 1, 16, {3}, {.padding = {1}}),
                        nn::LayerNorm(vb.pp("norm1"), {16, 8, 8}), nn::ReLU(),
                        nn::Conv2d(vb.pp("conv2"), 16, 32, {3}, {.padding = {1}}), nn::ReLU(),
                        nn::MaxPool2d({2}), nn::Flatten(),
                        nn::Linear(vb.pp("classes"), 32 * 4 * 4, 10));
}

struct Digits {
  Tensor images;
  Tensor labels;

  /// This rank's shard of the given rows.
  [[nodiscard]] Digits own(const Communicator& comm, const Tensor& rows) const {
    const Tensor mine = rows[comm.shard(rows.size(0)).slice()];
    return {images[mine], labels[mine]};
  }
};

/// Every rank has the same generator, and so the same order.
Tensor shuffled(tenon::Generator& generator, const Tensor& rows) {
  return rows[tenon::argsort(tenon::rand(generator, rows.shape(), tenon::float32))];
}

/// Returns the mean loss.
double train_epoch(const Communicator& comm, nn::Module& network, optim::Optimizer& optimizer,
                   const Digits& data, const Tensor& order) {
  constexpr std::int64_t batch_size = 32;  // Of all ranks together.
  Tensor total = tenon::zeros({});
  for (std::int64_t first = 0; first < order.size(0); first += batch_size) {
    const Digits batch = data.own(comm, order[tenon::slice(first, first + batch_size)]);
    const auto rows = static_cast<double>(batch.labels.size(0));
    optimizer.zero_grad();
    if (rows > 0) {
      const Tensor loss = nn::cross_entropy(network(batch.images), batch.labels);
      loss.backward();
      total += loss.detach() * rows;
    }
    comm.average_gradients(network, {.weight = rows});
    optimizer.step();
  }
  return comm.all_reduce(total).item<double>() / static_cast<double>(order.size(0));
}

double percent_right(const Communicator& comm, const nn::Module& network, const Digits& own) {
  const auto scope = tenon::no_grad();
  return 100 * comm.mean(tenon::argmax(network(own.images), 1) == own.labels).item<double>();
}

/// Returns the epochs that are done.
std::int64_t resume(const Communicator& comm, const std::string& path, const optim::Training& run) {
  // Rank 0 decides, so that a rank which cannot see the file fails instead of starting afresh.
  if (comm.broadcast(tenon::array(std::filesystem::exists(path))).item<bool>()) {
    comm.together([&] { optim::load_checkpoint(path, run); });
  }
  return run.schedule->epoch();
}

}  // namespace

int main(int argc, char** argv) try {
  const Communicator comm = tenon::mpi::init();
  const tenon::Archive file(argc > 1 ? argv[1] : "digits.npz");
  const std::string checkpoint = argc > 2 ? argv[2] : "digits.safetensors";
  const std::int64_t epochs = argc > 3 ? std::strtol(argv[3], nullptr, 10) : 10;
  const Digits all{file.load("images").astype(tenon::float64).reshape({-1, 1, 8, 8}) / 16,
                   file.load("labels").astype(tenon::int64)};

  // A fifth of the rows, chosen at random, is never trained on.
  auto generator = tenon::rng(1);
  const Tensor rows = shuffled(generator, tenon::arange(all.labels.size(0)));
  const std::int64_t held_out_count = rows.size(0) / 5;
  const Digits held_out = all.own(comm, rows[tenon::slice(0, held_out_count)]);
  const Tensor training = rows[tenon::slice(held_out_count, {})];

  const nn::VarMap variables(2);
  nn::Sequential network = make_network(nn::VarBuilder::from_varmap(variables, tenon::float64));
  comm.broadcast_parameters(network);
  optim::AdamW optimizer(network.parameters(), {.lr = 5e-3});
  optim::CosineAnnealingLR schedule(optimizer, epochs);
  const optim::Training run{network, &optimizer, &schedule, {{"order", &generator}}};

  std::ostream silent(nullptr);
  std::ostream& out = comm.rank() == 0 ? std::cout : silent;
  out << std::fixed;
  for (std::int64_t epoch = resume(comm, checkpoint, run) + 1; epoch <= epochs; ++epoch) {
    const double loss = train_epoch(comm, network, optimizer, all, shuffled(generator, training));
    schedule.step();
    comm.together([&] {
      if (comm.rank() == 0) {
        optim::save_checkpoint(checkpoint, run);
      }
    });
    out << "epoch " << std::setw(2) << epoch << ": loss " << std::setprecision(4) << loss << '\n'
        << std::flush;
  }
  const double percent = percent_right(comm, network, held_out);
  out << "read " << std::setprecision(1) << percent << "% of " << held_out_count
      << " held-out digits, on " << comm.size() << " rank(s)\n";
} catch (const std::exception& error) {
  std::cerr << std::string(error.what()) + '\n';
  return 1;
}
