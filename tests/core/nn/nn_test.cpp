// What only C++ has: VarMap, VarBuilder and its tree of modules. tests/python checks the formulas.
#include <tenon/nn.hpp>
#include <tenon/optim.hpp>

#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Net : nn::Module {
  explicit Net(const nn::VarBuilder& vb, std::int64_t width = 4)
      : Module(vb),
        hidden(add(nn::Linear(vb.pp("hidden"), 3, width))),
        rest(add(nn::Sequential(nn::BatchNorm1d(vb.pp("rest").pp(0), width), nn::ReLU(),
                                nn::Dropout(vb, 0.25),
                                nn::Linear(vb.pp("rest").pp(3), width, 2, false)))) {}

  [[nodiscard]] Tensor forward(const Tensor& x) const override { return rest(hidden(x)); }

  nn::Linear& hidden;
  nn::Sequential& rest;
};

nn::VarBuilder fresh(std::uint64_t seed) { return nn::VarBuilder::from_varmap(nn::VarMap(seed)); }

std::vector<std::string> names_of(const nn::StateDict& state) {
  std::vector<std::string> names;
  for (const NamedTensor& entry : state) {
    names.push_back(entry.name);
  }
  return names;
}

Tensor sample() {
  Generator generator = rng(5);
  return randn(generator, {6, 3}, float32);
}

}  // namespace

TEST_CASE("a module names its variables from its own prefix, and a VarMap from the root") {
  const nn::VarMap map(1);
  const Net net(nn::VarBuilder::from_varmap(map).pp("net"));
  CHECK(names_of(net.state_dict()) ==
        std::vector<std::string>{"hidden.weight", "hidden.bias", "rest.0.weight", "rest.0.bias",
                                 "rest.0.running_mean", "rest.0.running_var",
                                 "rest.0.num_batches_tracked", "rest.3.weight"});
  CHECK(names_of(net.hidden.state_dict()) == std::vector<std::string>{"weight", "bias"});
  CHECK(map.state_dict().front().name == "net.hidden.weight");
  CHECK(map.all_vars().size() == 5);
  CHECK(net.buffers().size() == 3);
  CHECK(net.hidden.weight().shape() == Shape{4, 3});
  CHECK(net.hidden.weight().dtype() == float32);
}

TEST_CASE("two layers with one prefix are an error, not one layer") {
  const nn::VarBuilder vb = fresh(1);
  CHECK_ERROR(nn::Sequential(nn::Linear(vb, 2, 2), nn::Linear(vb, 2, 2)), ValueError,
              "two variables are named 'weight'");
  CHECK_ERROR(nn::Linear(vb, 3, 2), ShapeError, "'weight' of shape (2, 3), got (2, 2)");
}

TEST_CASE("one seed gives one model and one dropout, which eval turns off") {
  Net net(fresh(1));
  const Tensor first = net(sample());
  CHECK(identical(first, Net(fresh(1))(sample())));
  CHECK_FALSE(identical(first, Net(fresh(2))(sample())));
  CHECK_FALSE(identical(first, net(sample())));
  net.eval();
  CHECK(identical(net(sample()), net(sample())));
}

TEST_CASE("a VarBuilder reads a file's weights, and names those that do not fit") {
  const TemporaryFolder folder;
  const std::string path = (folder.path() / "net.safetensors").string();
  Net saved(fresh(1));
  saved(sample());
  saved.eval();
  saved.save(path);

  const auto vb = nn::VarBuilder::from_safetensors(path, float64, "reference");
  const nn::Linear part(vb.pp("hidden"), 3, 4);
  vb.pp("hidden").check_all_used();
  CHECK_ERROR(vb.check_all_used(), ValueError, "unexpected 'rest.3.weight' of shape (2, 4)");
  Net loaded(vb);
  loaded.eval();
  vb.check_all_used();
  const Tensor y = loaded(sample());
  CHECK(y.dtype() == float64);
  CHECK(y.backend_type() == "reference");
  CHECK_FALSE(y.requires_grad());
  CHECK(max_difference(y, saved(sample())) < 1e-6);

  CHECK_ERROR(Net(nn::VarBuilder::from_safetensors(path), 5), ShapeError,
              "net.safetensors: expected 'hidden.weight' of shape (5, 3), got (4, 3)");
  CHECK_ERROR(nn::Linear(vb.pp("other"), 3, 4), ValueError,
              "missing 'other.weight' of shape (4, 3)");
}

TEST_CASE("weights load into a model of another runtime") {
  const Net source(fresh(1));
  const Net target = [] {
    const auto scope = use(strict("reference"));
    return Net(fresh(2));
  }();
  nn::load_state_dict(target.state_dict(), source.state_dict());
  CHECK(target.hidden.weight().to_vec<float>() == source.hidden.weight().to_vec<float>());
}

TEST_CASE("a run resumes from a checkpoint bit for bit") {
  const TemporaryFolder folder;
  const std::string path = (folder.path() / "run.safetensors").string();
  const auto run = [&](std::uint64_t seed, bool resumes) {
    const Net net(fresh(seed));
    optim::Adam adam(net.parameters(), {.lr = 0.1});
    optim::StepLR schedule(adam, 2, 0.5);
    const optim::Training training{.model = net, .optimizer = &adam, .schedule = &schedule};
    if (resumes) {
      CHECK(optim::load_checkpoint(path, training) == Metadata{{"by", "test"}});
    }
    while (schedule.epoch() < 7) {
      adam.backward_step(nn::cross_entropy(net(sample()), arange(6) % 2));
      schedule.step();
      if (schedule.epoch() == 3) {
        optim::save_checkpoint(path, training, {{"by", "test"}});
      }
    }
    return net(sample());
  };
  const Tensor whole = run(1, false);
  CHECK(identical(run(2, true), whole));
}

TEST_CASE("layers that only C++ puts together compute their functions") {
  const nn::VarBuilder vb = fresh(1);
  const nn::Sequential net(nn::Embedding(vb.pp(0), 5, 6, 0), nn::LayerNorm(vb.pp(1), {6}),
                           nn::MultiheadAttention(vb.pp(2), 6, 2, {.batch_first = true}),
                           nn::Conv1d(vb.pp(3), 4, 3, {2}), nn::RMSNorm(vb.pp(4), {5}),
                           nn::AvgPool1d({2}), nn::Flatten(), nn::Softmax());
  const Tensor y = net(reshape(arange(8) % 5, {2, 4}));
  CHECK(y.shape() == Shape{2, 6});
  CHECK(max_difference(sum(y, 1), ones({2})) < 1e-6);
  sum(y * y).backward();
  for (const Tensor& parameter : net.parameters()) {
    CHECK(parameter.grad().shape() == parameter.shape());
  }
}

}  // namespace tenon::test
