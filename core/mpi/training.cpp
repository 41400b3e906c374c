// Data-parallel training: the same weights on every rank, and one average of their gradients.
#include <cmath>
#include <map>
#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/mpi.hpp>

#include "mpi/machine.hpp"
#include "mpi/staging.hpp"
#include "mpi/transport.hpp"
#include "support/errors.hpp"

namespace tenon::mpi {
namespace {

constexpr const char* averaging = "average_gradients";

void add_parameters(Terms& terms, const char* op, const std::vector<Tensor>& parameters) {
  terms.push_back({"number of parameters", std::to_string(parameters.size())});
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const Tensor values = values_of(op, parameters[k]);
    add_form(terms, values.dtype(), values.shape(), {}, fmt::format(" of parameter {}", k));
  }
}

/// Parameters whose gradients travel as one message.
struct Bucket {
  DType dtype = float32;
  std::int64_t length = 0;
  std::vector<Tensor> parameters;

  /// Calls `visit` with each parameter and its place in `flat`.
  void for_each(const Tensor& flat,
                const std::function<void(const Tensor&, const Tensor&)>& visit) const {
    std::int64_t first = 0;
    for (const Tensor& parameter : parameters) {
      visit(parameter, flat[slice(first, first + parameter.numel())].reshape(parameter.shape()));
      first += parameter.numel();
    }
  }
};

/// By shapes and dtypes alone, so that every rank makes the same ones.
std::vector<Bucket> buckets_of(const std::vector<Tensor>& parameters, std::int64_t most_bytes) {
  std::vector<Bucket> buckets;
  std::map<DType, std::size_t> open;
  for (const Tensor& parameter : parameters) {
    const DType dtype = widened(parameter.dtype());
    if (!open.contains(dtype) ||
        (buckets[open[dtype]].length + parameter.numel()) * itemsize(dtype) > most_bytes) {
      open[dtype] = buckets.size();
      buckets.push_back({.dtype = dtype});
    }
    Bucket& bucket = buckets[open[dtype]];
    bucket.length += parameter.numel();
    bucket.parameters.push_back(parameter);
  }
  return buckets;
}

/// It is packed on the parameters' device, so that it crosses to the host in one piece.
void average(Channel& channel, const Bucket& bucket, double share) {
  Staged staged;
  channel.agree(averaging, [&](Terms&) {
    const Tensor flat = empty_beside(bucket.parameters[0].detach(), {bucket.length}, bucket.dtype);
    bucket.for_each(flat, [&](const Tensor& parameter, const Tensor& place) {
      // The mean loss of no rows is NaN, which a factor of 0 would not remove.
      if (const Tensor gradient = parameter.grad(); gradient.defined() && share != 0) {
        multiply(asarray(gradient, bucket.dtype), share, place);
      } else {
        place.assign(0);
      }
    });
    warn_if_unshared(channel, flat);
    staged = Staged::lent(flat);
  });
  reduce_elements(channel, staged.data(), bucket.length, bucket.dtype, Op::sum);
  bucket.for_each(staged.release(), [](const Tensor& parameter, const Tensor& place) {
    if (parameter.requires_grad() || parameter.grad().defined()) {
      const Tensor gradient = empty_like(parameter.detach());
      gradient.assign(place);
      parameter.set_grad(gradient);
    }
  });
}

}  // namespace

void Communicator::broadcast_parameters(const std::vector<Tensor>& parameters, int root) const {
  constexpr const char* op = "broadcast_parameters";
  const auto scope = no_grad();
  channel_->agree(op, [&](Terms& terms) { add_parameters(terms, op, parameters); });
  together([&] {
    for (const Tensor& parameter : parameters) {
      parameter.assign(broadcast(parameter, root));
    }
  });
}

void Communicator::broadcast_parameters(const nn::Module& model, int root) const {
  std::vector<Tensor> tensors;
  for (const auto& [name, tensor] : model.state_dict()) {
    tensors.push_back(tensor);
  }
  broadcast_parameters(tensors, root);
}

void Communicator::average_gradients(const std::vector<Tensor>& parameters,
                                     const GradientOptions& options) const {
  const auto scope = no_grad();
  std::vector<double> tally;  // Whether each parameter has a gradient, and then the weight.
  channel_->agree(averaging, [&](Terms& terms) {
    if (!std::isfinite(options.weight) || options.weight < 0 || options.bucket_bytes < 1) {
      core::fail<ValueError>(
          "{}: expected a finite weight of 0 or more and a positive bucket_bytes, got {} and {}",
          averaging, options.weight, options.bucket_bytes);
    }
    terms.push_back({"bucket_bytes", std::to_string(options.bucket_bytes)});
    add_parameters(terms, averaging, parameters);
    for (const Tensor& parameter : parameters) {
      tally.push_back(parameter.grad().defined() ? 1 : 0);
    }
    tally.push_back(options.weight);
  });
  reduce_elements(*channel_, tally.data(), std::ssize(tally), float64, Op::sum);
  if (tally.back() == 0) {
    core::fail<ValueError>("{}: expected a positive weight on some rank, got 0 on all", averaging);
  }
  std::vector<Tensor> reached;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (tally[k] != 0) {
      reached.push_back(parameters[k]);
    }
  }
  for (const Bucket& bucket : buckets_of(reached, options.bucket_bytes)) {
    average(*channel_, bucket, options.weight / tally.back());
  }
}

void Communicator::average_gradients(const nn::Module& model,
                                     const GradientOptions& options) const {
  average_gradients(model.parameters(), options);
}

}  // namespace tenon::mpi
