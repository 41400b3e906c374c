// What only C++ can show of gradients. tests/python has the derivatives themselves.
#include <thread>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

Tensor leaf(const Doubles& elements) { return from_vec(elements).requires_grad_(); }

/// It saves an intermediate value, so it has no second derivative.
Tensor cube(const Tensor& x) {
  return autograd::apply(
      "cube", {x, Tensor()},
      [&](autograd::Context& context) {
        const Tensor squared = x * x;
        context.save(squared);
        return squared * x;
      },
      [](const autograd::Context& context, const Tensor& gradient) {
        CHECK_FALSE(context.needs_grad(1));
        return std::vector{3 * context.saved(0) * gradient, Tensor()};
      });
}

Tensor identity(const Tensor& x, autograd::Backward backward) {
  return autograd::apply(
      "identity", {x}, [&](autograd::Context& /*context*/) { return x; }, std::move(backward));
}

/// Its node holds `witness` for as long as it holds what it has saved.
Tensor witnessed(const Tensor& x, const std::shared_ptr<int>& witness) {
  return identity(x,
                  [witness](const auto&, const Tensor& gradient) { return std::vector{gradient}; });
}

}  // namespace

TEST_CASE(
    "a graph 100,000 ops deep is differentiated and destroyed without overflowing the stack") {
  const Tensor x = leaf({1});
  for (const bool differentiates : {true, false}) {
    Tensor y = x;
    for (int i = 0; i < 100'000; ++i) {
      y = i % 2 == 0 ? y + x : reshape(y, {1});
    }
    if (differentiates) {
      y.backward();
    }
  }
  CHECK(values(x.grad()) == Doubles{50'001});
}

TEST_CASE("a custom function's second derivative is an error if it saved an intermediate value") {
  const Tensor x = leaf({2});
  const Tensor slope = autograd::grad({cube(x)}, {x}, {.create_graph = true})[0];
  CHECK(values(slope) == Doubles{12});
  CHECK_ERROR(slope.backward(), GradientError, "cube has no second derivative");
}

TEST_CASE("a pass frees what each op had saved as it goes, though the result lives on") {
  const auto witness = std::make_shared<int>();
  long owners_meanwhile = 0;
  const Tensor early = identity(leaf({1}), [&](const auto&, const Tensor& gradient) {
    owners_meanwhile = witness.use_count();
    return std::vector{gradient};
  });
  const Tensor late = witnessed(early, witness);
  REQUIRE(witness.use_count() == 2);
  late.backward();
  CHECK(owners_meanwhile == 1);
}

TEST_CASE("a tensor that is overwritten by what was made from it is no cycle") {
  const auto witness = std::make_shared<int>();
  {
    Tensor y = witnessed(leaf({1, 2}), witness);
    y += exp(y * y);
    y[slice(0, 1)] *= y[slice(1, 2)];
    REQUIRE(witness.use_count() == 2);
  }
  CHECK(witness.use_count() == 1);
}

TEST_CASE("each op's gradient is computed where the op was") {
  Watched watched;
  const Tensor x = leaf({1, 2});
  const Tensor on_reference = [&] {
    const Use scope = use("reference");
    return matmul(x, x);
  }();
  watched.ran();
  on_reference.backward();
  for (const CallRecord& call : watched.calls) {
    CHECK(call.backend == "reference");
  }
  CHECK(values(x.grad()) == Doubles{2, 4});

  const Tensor tied_later = sum(take(x, array({1, 1})).to_backend("reference"));
  watched.ran();
  tied_later.backward();
  CHECK(std::ranges::count(watched.ran(), "cpu-tbb scatter") == 1);
  CHECK(values(x.grad()) == Doubles{2, 6});
  CHECK(x.grad().device() == "cpu");
}

TEST_CASE("the gradient of a rearranging view runs no kernel") {
  Watched watched;
  const Tensor x = counting({2, 3}).requires_grad_();
  const Tensor view = transpose(flip(reshape(x, {3, 2})));
  watched.ran();
  view.backward(counting({2, 3}));
  CHECK(watched.ran().size() == 1);  // The copy that the leaf keeps.
  CHECK(values(x.grad()) == Doubles{5, 2, 4, 1, 3, 0});
}

TEST_CASE("a gradient that reaches a plugin's own op is an error that names it") {
  const Watched watched("", {"named"});
  const Tensor x = leaf({1, 2});
  const std::array attributes{2.0};
  const Tensor y = sum(invoke("scaled_outer", {x, x}, attributes)) + sum(x);
  CHECK(y.item<double>() == 21);
  CHECK_ERROR(autograd::grad({y}, {x}), GradientError, "scaled_outer has no derivative");
  CHECK_ERROR(y.backward(), GradientError, "scaled_outer has no derivative");
}

TEST_CASE("the memory of a tensor that requires gradients is written to only under no_grad") {
  const Tensor x = leaf({1, 2});
  const Tensor y = sum(x * x);
  CHECK_ERROR(poke(x, 0, 5), GradientError, "access: cannot record");
  y.backward({}, true);
  {
    const auto scope = no_grad();
    poke(x, 0, 5);
  }
  CHECK_ERROR(y.backward(), GradientError, "changed in place");
}

TEST_CASE("threads run their own graphs over one leaf") {
  const Tensor x = leaf({1, 2});
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 250; ++i) {
          sum(x * flip(x)).backward();
        }
      });
    }
  }
  CHECK(values(x.grad()) == Doubles{4000, 2000});
}
