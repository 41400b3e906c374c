// einsum takes just the subscripts that NumPy's grammar allows, and gives what plain loops give.
// The input's first line is the subscripts, and the bytes after it choose the shapes.
#include <algorithm>
#include <map>
#include <numeric>
#include <tenon/creation.hpp>
#include <tenon/error.hpp>
#include <tenon/linalg.hpp>

#include "checks.hpp"
#include "targets.hpp"

namespace tenon::fuzz {
namespace {

using Lengths = std::map<char, std::int64_t>;

constexpr std::string_view under_ellipsis = "210";

/// The labels of one operand or the output, with digits for the axes under "...".
struct Term {
  std::string labels;
  bool has_ellipsis = false;
  bool is_valid = true;
  Lengths lengths;
  std::vector<std::uint64_t> values;

  Term(std::string_view text, std::size_t covered) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (!has_ellipsis && text.substr(at, 3) == "...") {
        labels += under_ellipsis.substr(under_ellipsis.size() - covered);
        has_ellipsis = true;
        at += 2;
      } else if (std::isalpha(static_cast<unsigned char>(text[at])) != 0) {
        labels += text[at];
      } else {
        is_valid = is_valid && text[at] == ' ';
      }
    }
  }

  [[nodiscard]] Shape shape() const {
    Shape result;
    for (const char label : labels) {
      result.push_back(lengths.at(label));
    }
    return result;
  }

  [[nodiscard]] double size() const {
    const Shape all = shape();
    return std::accumulate(all.begin(), all.end(), 1.0, std::multiplies{});
  }

  std::uint64_t& at(const Lengths& position) {
    std::int64_t flat = 0;
    for (const char label : labels) {
      flat = (flat * lengths[label]) + (position.at(label) % lengths[label]);
    }
    return values[flat];
  }
};

class Problem {
 public:
  Problem(std::string_view text, std::string_view choices) : choices_(choices) {
    const std::size_t arrow = std::min(text.find("->"), text.size());
    for (std::size_t start = 0; start <= arrow;) {
      const std::size_t end = std::min(text.find(',', start), arrow);
      add_input(Term(text.substr(start, end - start), choose(4)));
      start = end + 1;
    }
    const auto covered = static_cast<std::size_t>(std::ranges::count_if(
        under_ellipsis, [&](char label) { return lengths_.contains(label); }));
    output = Term(arrow < text.size() ? text.substr(arrow + 2) : implicit_output(), covered);
    is_valid = is_valid && output.is_valid && (covered == 0 || output.has_ellipsis) &&
               output.labels.size() <= TENON_MAX_RANK;
    for (const char label : output.labels) {
      is_valid = is_valid && lengths_.contains(label) && !output.lengths.contains(label);
      output.lengths[label] = lengths_[label];
    }
  }

  [[nodiscard]] bool is_small() const {
    double work = 1;
    for (const auto& [label, length] : lengths_) {
      work *= static_cast<double>(std::max<std::int64_t>(length, 1));
    }
    return work <= 256 && std::ranges::all_of(inputs, [](const Term& input) {
             return input.labels.size() <= TENON_MAX_RANK && input.size() <= 1024;
           });
  }

  std::vector<Tensor> make_operands() {
    std::vector<Tensor> operands;
    for (Term& input : inputs) {
      input.values.resize(static_cast<std::size_t>(input.size()));
      std::iota(input.values.begin(), input.values.end(), 2 + operands.size());
      operands.push_back(
          from_memory(input.values.data(), std::ssize(input.values), uint64, input.shape()));
    }
    return operands;
  }

  void solve() {
    output.values.resize(static_cast<std::size_t>(output.size()));
    Lengths position;
    sum_from(lengths_.begin(), position);
  }

  std::vector<Term> inputs;
  Term output{"", 0};
  bool is_valid = true;

 private:
  std::size_t choose(std::size_t count) {
    const std::size_t at = chosen_++;
    return at < choices_.size() ? static_cast<unsigned char>(choices_[at]) % count : 0;
  }

  /// A length of 1 broadcasts, and any other must agree with the earlier ones.
  void add_input(Term input) {
    for (const char label : input.labels) {
      std::int64_t& whole = lengths_.try_emplace(label, 1).first->second;
      const std::array<std::int64_t, 8> options{whole == 1 ? 2 : whole, 1, 1, 1, 1, 2, 3, 0};
      const std::int64_t own = input.lengths.try_emplace(label, options[choose(8)]).first->second;
      is_valid = is_valid && (own == 1 || whole == 1 || own == whole);
      whole = whole == 1 ? own : whole;
      labels_ += label;
    }
    is_valid = is_valid && input.is_valid;
    inputs.push_back(std::move(input));
  }

  [[nodiscard]] std::string implicit_output() const {
    std::string text = "...";
    for (const auto& [label, length] : lengths_) {
      if (label >= 'A' && std::ranges::count(labels_, label) == 1) {
        text += label;
      }
    }
    return text;
  }

  void sum_from(Lengths::const_iterator axis, Lengths& position) {
    if (axis == lengths_.end()) {
      std::uint64_t product = 1;
      for (Term& input : inputs) {
        product *= input.at(position);
      }
      output.at(position) += product;
      return;
    }
    for (std::int64_t& n = position[axis->first] = 0; n < axis->second; ++n) {
      sum_from(std::next(axis), position);
    }
  }

  std::string_view choices_;
  std::size_t chosen_ = 0;
  Lengths lengths_;
  std::string labels_;
};

}  // namespace

void subscripts(std::string_view input) {
  const std::string_view text = input.substr(0, input.find('\n'));
  Problem problem(text, input.substr(std::min(text.size() + 1, input.size())));
  if (!problem.is_small()) {
    return;
  }
  const std::vector<Tensor> operands = problem.make_operands();
  const auto result = unless_refused<Error>([&] { return einsum(text, operands); });
  require(result.has_value() == problem.is_valid, "just the valid subscripts are taken");
  if (result) {
    problem.solve();
    require(result->shape() == problem.output.shape() &&
                result->to_vec<std::uint64_t>() == problem.output.values,
            "einsum gives what plain loops give");
  }
}

}  // namespace tenon::fuzz
