#include "cases/shrink.hpp"

#include <algorithm>
#include <set>

namespace tenon::check {
namespace {

constexpr int most_tries = 400;

using Change = std::function<Case(Case)>;

/// Operands' axes belong together if they have one length, and often only if they also have one
/// place from the end. Place 0 stands for any.
Change cutting(std::int64_t length, std::size_t place, std::int64_t first, std::int64_t count) {
  return [=](Case example) {
    for (Input& input : example.inputs) {
      const std::size_t rank = input.shape().size();
      for (std::size_t axis = 0; axis < rank; ++axis) {
        if (input.shape()[axis] == length && (place == 0 || place == rank - axis)) {
          input = input.cut(axis, first, count);
        }
      }
    }
    return example;
  };
}

/// The boldest first.
std::vector<Change> changes(const Case& example) {
  std::set<std::pair<std::int64_t, std::size_t>, std::greater<>> axes;
  for (const Input& input : example.inputs) {
    const Shape& shape = input.shape();
    for (std::size_t axis = 0; example.may_be_cut && axis < shape.size(); ++axis) {
      if (shape[axis] > 1) {
        axes.emplace(shape[axis], shape.size() - axis);
        axes.emplace(shape[axis], 0);
      }
    }
  }
  std::vector<Change> all;
  for (const std::int64_t share : {2, 8, 1 << 30}) {
    for (const auto& [length, place] : axes) {
      const std::int64_t dropped = std::max<std::int64_t>(length / share, 1);
      all.push_back(cutting(length, place, 0, length - dropped));
      all.push_back(cutting(length, place, dropped, length - dropped));
    }
  }
  for (std::size_t k = 0; k < example.inputs.size(); ++k) {
    if (example.inputs[k].layout() != Layout::dense) {
      all.emplace_back([k](Case simpler) {
        simpler.inputs[k] = simpler.inputs[k].made_dense();
        return simpler;
      });
    }
  }
  return all;
}

}  // namespace

Case shrink(Case example, const std::function<bool(const Case&)>& fails) {
  int tries = 0;
  const auto improves = [&](const Change& change) {
    if (++tries > most_tries) {
      return false;
    }
    Case candidate = change(example);
    if (!fails(candidate)) {
      return false;
    }
    example = std::move(candidate);
    return true;
  };
  while (std::ranges::any_of(changes(example), improves)) {
  }
  return example;
}

}  // namespace tenon::check
