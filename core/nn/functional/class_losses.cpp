// nll_loss and cross_entropy. Until the end, the class axis stays, with length 1.
#include <tenon/elementwise.hpp>
#include <tenon/views.hpp>

#include "nn/functional/activations.hpp"
#include "nn/functional/call.hpp"
#include "nn/functional/reduced.hpp"

namespace tenon::nn {
namespace {

/// `gather` of one class in each line. Its gradient is a comparison, which joins that of the
/// softmax in one pass, where a scatter would fill a tensor first.
Tensor pick(const Tensor& x, const Tensor& classes, int axis) {
  const auto forward = [&](Context& context) {
    context.save(classes);
    return gather(x, classes, axis);
  };
  const auto backward = [count = x.size(axis), after = x.rank() - 1 - axis](const Context& context,
                                                                            const Tensor& g) {
    return Gradients{where(along_channels(arange(count), after) == context.saved(0), g, 0), {}};
  };
  return autograd::apply("take", {x, classes}, forward, backward);
}

class ClassLoss {
 public:
  ClassLoss(const Call& call, const Tensor& x, bool has_logits, const ClassLossOptions& options)
      : call_(call), options_(options), x_(call.widened(x)), axis_(x.rank() > 1 ? 1 : 0) {
    if (x.rank() == 0 || x.size(axis_) == 0) {
      fail<ShapeError>("{}: expected an input (n, classes, ...) or (classes,), got {}", call.op(),
                       x.shape());
    }
    check_probability(call.op(), "a label_smoothing", options.label_smoothing);
    call.check_shape("a weight", options.weight, {x.size(axis_)});
    if (options.weight.defined()) {
      weight_ = asarray(call.widened(options.weight), x_.dtype());
    }
    if (has_logits) {
      softmax_.emplace(x_, axis_);
    }
  }

  [[nodiscard]] Tensor of_probabilities(const Tensor& target) const {
    call_.check_shape("class numbers, or probabilities", target, x_.shape());
    Tensor shares = call_.widened(target);
    if (const double smoothing = options_.label_smoothing; smoothing != 0) {
      shares = (std::move(shares) * (1 - smoothing)) + even_share();
    }
    return reduced(sum(weighted_surprises() * shares, axis_), options_.reduction);
  }

  [[nodiscard]] Tensor of_numbers(const Tensor& target) const {
    Shape lines = x_.shape();
    lines.erase(axis_);
    call_.check_shape("class numbers", target, lines);
    const std::int64_t ignored =
        call_.check_positions("class", target, x_.size(axis_), options_.ignore_index);
    Tensor classes = expand_dims(asarray(target, int64), axis_);
    const Tensor counts = ignored != 0 ? classes != options_.ignore_index : Tensor();
    const auto counted = [&](const Tensor& each) {
      return ignored != 0 ? where(counts, each, 0) : each;
    };
    classes = counted(classes);
    const Tensor weights =
        weight_.defined() ? reshape(gather(weight_, reshape(classes, {-1}), 0), classes.shape())
                          : Tensor();
    const Tensor losses = counted(of_classes(classes, weights));
    if (options_.reduction != Reduction::mean) {
      return options_.reduction == Reduction::sum ? sum(losses) : squeeze(losses, axis_);
    }
    return weights.defined() ? sum(losses) / sum(counted(weights))
                             : sum(losses) / (target.numel() - ignored);
  }

 private:
  /// Minus the log-probabilities, for x or for what was picked from it.
  [[nodiscard]] Tensor surprises(const Tensor& x) const {
    return softmax_ ? softmax_->log_total - (x - softmax_->peak) : -x;
  }

  [[nodiscard]] Tensor weighted_surprises() const {
    return weight_.defined() ? surprises(x_) * along_channels(weight_, x_.rank() - 1 - axis_)
                             : surprises(x_);
  }

  [[nodiscard]] double even_share() const {
    return options_.label_smoothing / static_cast<double>(x_.size(axis_));
  }

  [[nodiscard]] Tensor of_classes(const Tensor& classes, const Tensor& weights) const {
    Tensor losses = surprises(pick(x_, classes, axis_));
    if (weights.defined()) {
      losses = std::move(losses) * weights;
    }
    if (options_.label_smoothing == 0) {
      return losses;
    }
    return (std::move(losses) * (1 - options_.label_smoothing)) +
           (sum(weighted_surprises(), axis_, true) * even_share());
  }

  const Call& call_;
  const ClassLossOptions& options_;
  Tensor x_;
  int axis_;
  Tensor weight_;
  std::optional<LogSumExp> softmax_;
};

Tensor class_loss(std::string_view op, const Tensor& x, bool has_logits, const Tensor& target,
                  const ClassLossOptions& options) {
  const Call call(op, {&x, &target, &options.weight});
  const ClassLoss loss(call, x, has_logits, options);
  return narrowed_like(
      is_inexact(target.dtype()) ? loss.of_probabilities(target) : loss.of_numbers(target), {&x});
}

}  // namespace

Tensor nll_loss(const Tensor& log_probabilities, const Tensor& target,
                const ClassLossOptions& options) {
  return class_loss("nll_loss", log_probabilities, false, target, options);
}

Tensor cross_entropy(const Tensor& logits, const Tensor& target, const ClassLossOptions& options) {
  return class_loss("cross_entropy", logits, true, target, options);
}

}  // namespace tenon::nn
