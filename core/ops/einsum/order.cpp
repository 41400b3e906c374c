#include "ops/einsum/order.hpp"

#include <bit>
#include <limits>
#include <numeric>
#include <tuple>

namespace tenon::core {
namespace {

using Order = std::vector<std::pair<int, int>>;

constexpr std::size_t most_searched = 8;
constexpr double infinity = std::numeric_limits<double>::infinity();

class Sizes {
 public:
  Sizes(const std::vector<LabelSet>& operands, const Subscripts& subscripts) {
    const LabelSet used =
        std::accumulate(operands.begin(), operands.end(), LabelSet{}, std::bit_or{});
    for (std::size_t label = 0; label < used.size(); ++label) {
      if (used[label]) {
        lengths_.emplace_back(label, static_cast<double>(subscripts.lengths[label]));
      }
    }
  }

  double operator()(const LabelSet& labels) const {
    double size = 1;
    for (const auto& [label, length] : lengths_) {
      size *= labels[label] ? length : 1;
    }
    return size;
  }

 private:
  std::vector<std::pair<std::size_t, double>> lengths_;
};

/// The best way to contract each subset of the operands, from the best ways for its halves.
class Search {
 public:
  Search(const std::vector<LabelSet>& operands, const LabelSet& output, const Sizes& size)
      : everything_((1U << operands.size()) - 1),
        best_(everything_ + 1),
        next_(std::ssize(operands)) {
    std::vector<LabelSet> within(best_.size());
    for (unsigned set = 1; set <= everything_; ++set) {
      within[set] = within[set & (set - 1)] | operands[std::countr_zero(set)];
    }
    for (unsigned set = 1; set <= everything_; ++set) {
      Best& best = best_[set];
      best.labels = within[set] & (output | within[everything_ & ~set]);
      best.cost = std::has_single_bit(set) ? 0 : infinity;
      for (unsigned half = (set - 1) & set; half > (set ^ half); half = (half - 1) & set) {
        const Best& a = best_[half];
        const Best& b = best_[set ^ half];
        const double cost = a.cost + b.cost + size(a.labels | b.labels);
        if (cost < best.cost || best.half == 0) {
          best.cost = cost;
          best.half = half;
        }
      }
    }
  }

  Order order() && {
    emit(everything_);
    return std::move(order_);
  }

 private:
  struct Best {
    LabelSet labels;  ///< Those that outlive the subset's contraction.
    double cost = 0;
    unsigned half = 0;
  };

  int emit(unsigned set) {
    if (std::has_single_bit(set)) {
      return std::countr_zero(set);
    }
    const int left = emit(set ^ best_[set].half);
    const int right = emit(best_[set].half);
    order_.emplace_back(left, right);
    return next_++;
  }

  unsigned everything_;
  std::vector<Best> best_;
  int next_;
  Order order_;
};

/// Each time takes the pair with a label in common that frees the most memory, then the cheapest.
Order greedy(std::vector<LabelSet> labels, const LabelSet& output, const Sizes& size) {
  std::vector<int> live(labels.size());
  std::iota(live.begin(), live.end(), 0);
  Order order;
  while (live.size() > 1) {
    // The labels that occur at least once, twice and three times, the output included.
    LabelSet once = output;
    LabelSet twice;
    LabelSet thrice;
    for (const int operand : live) {
      thrice |= twice & labels[operand];
      twice |= once & labels[operand];
      once |= labels[operand];
    }
    const auto result = [&](int a, int b) {
      return (labels[a] ^ labels[b]) | (labels[a] & labels[b] & thrice);
    };
    std::tuple best{true, infinity, infinity, live[0], live[1]};
    for (const int a : live) {
      for (const int b : live) {
        if (a < b) {
          const double growth = size(result(a, b)) - size(labels[a]) - size(labels[b]);
          const double cost = size(labels[a] | labels[b]);
          best = std::min(best, std::tuple{(labels[a] & labels[b]).none(), growth, cost, a, b});
        }
      }
    }
    const auto [is_outer, growth, cost, a, b] = best;
    order.emplace_back(a, b);
    std::erase(live, a);
    std::erase(live, b);
    live.push_back(static_cast<int>(labels.size()));
    labels.push_back(result(a, b));
  }
  return order;
}

}  // namespace

Order contraction_order(const std::vector<LabelSet>& operands, const Subscripts& subscripts) {
  if (operands.size() <= 2) {
    return operands.size() == 2 ? Order{{0, 1}} : Order{};
  }
  const Sizes size(operands, subscripts);
  const LabelSet output = label_set(subscripts.output);
  return operands.size() <= most_searched ? Search(operands, output, size).order()
                                          : greedy(operands, output, size);
}

}  // namespace tenon::core
