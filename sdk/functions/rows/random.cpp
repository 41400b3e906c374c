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
}

}  // namespace tenon::functions
