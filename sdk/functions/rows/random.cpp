#include <tenon/arrange.hpp>
#include <tenon/distributions.hpp>
#include <tenon/random.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

Tensor normals(Value& source, const Shape& shape, MaybeDType dtype) {
  Sequence* list = source.get<Sequence>();
  if (list == nullptr) {
    return randn(to<Generator>(source), shape, dtype.value_or(float64));
  }
  std::vector<Generator*> generators;
  generators.reserve(list->size());
  for (Value& item : *list) {
    generators.push_back(&to<Generator>(item));
  }
  return randn(generators, shape, dtype.value_or(float64));
}

Tensor shuffled(Generator& generator, const Tensor& x, Int axis) {
  const bool is_count = x.rank() == 0 && is_integer(x.dtype());
  return is_count ? permutation(generator, x.item<Int>()) : permutation(generator, x, axis);
}

Tensor chosen(Generator& generator, const Tensor& x, const std::optional<Shape>& shape,
              bool replace, const std::optional<Tensor>& p, Int axis) {
  const bool is_count = x.rank() == 0 && is_integer(x.dtype());
  const Tensor picks = tenon::choice(generator, is_count ? x.item<Int>() : x.size(axis),
                                     shape.value_or(Shape{}), {replace, p});
  return is_count ? picks : take(x, picks, axis);
}

}  // namespace

void add_random(Table& table) {
  table.add("rng(seed=None)", "A generator. Without a seed it draws entropy.", rng);
  table.add("spawn_rngs(seed, count|n)", "Independent generators from one seed.", spawn_rngs);
  table.add("randn(generator, shape|size=(), dtype=None, *, device=None)",
            "Standard normals. With a list of generators, each draws one row.", normals);
  table.add("rand(generator, shape|size=(), dtype=None, *, device=None)", "Uniforms in [0, 1).",
            [](Generator& generator, const Shape& shape, MaybeDType dtype) {
              return rand(generator, shape, dtype.value_or(float64));
            });
  table.add("randint(generator, low, high, shape|size=(), dtype=int64, *, device=None)",
            "Uniform integers in [low, high).", randint);
  table.add("uniform(generator, low=0.0, high=1.0, shape|size=None, dtype=float64, *, device=None)",
            "Uniforms in [low, high).", uniform);
  table.add("normal(generator, loc=0.0, scale=1.0, shape|size=None, dtype=float64, *, device=None)",
            "Normals with mean loc and standard deviation scale.", normal);
  table.add("exponential(generator, scale=1.0, shape|size=None, dtype=float64, *, device=None)",
            "Exponential draws with mean scale.", exponential);
  table.add("poisson(generator, lam=1.0, shape|size=None, *, device=None)",
            "Poisson counts with mean lam.", poisson);
  table.add("permutation(generator, x, axis=0, *, device=None)",
            "The slices of x, or the integers below it, in a random order.", shuffled);
  table.add("choice(generator, x|a, shape|size=None, replace=True, p=None, axis=0, *, device=None)",
            "Random slices of x, or integers below it, with probabilities p.", chosen);
}

}  // namespace tenon::functions
