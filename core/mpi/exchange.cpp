// The collectives that move elements as they are. A sharded axis travels as the first.
#include <algorithm>
#include <array>
#include <numeric>
#include <tenon/creation.hpp>
#include <tenon/mpi.hpp>
#include <tenon/reshaping.hpp>

#include "mpi/machine.hpp"
#include "mpi/staging.hpp"
#include "mpi/transport.hpp"
#include "support/errors.hpp"

namespace tenon::mpi {
namespace {

struct Form {
  DType dtype;
  Shape shape;
};

void add_root(Terms& terms, const char* op, const Channel& channel, int root) {
  if (root < 0 || root >= channel.size()) {
    core::fail<ValueError>("{}: expected a root from 0 to {}, got {}", op, channel.size() - 1,
                           root);
  }
  terms.push_back({"root", std::to_string(root)});
}

/// Tells every rank what the root has.
Form form_at_root(const char* op, Channel& channel, const Tensor& x, int root) {
  std::array<std::int64_t, 2 + TENON_MAX_RANK> words{};
  channel.agree(op, [&](Terms& terms) {
    add_root(terms, op, channel, root);
    if (channel.rank() == root) {
      words = {static_cast<std::int64_t>(values_of(op, x).dtype()), x.rank()};
      std::ranges::copy(x.shape(), &words[2]);
    }
  });
  MPI_Bcast(words.data(), words.size(), MPI_INT64_T, root, channel.comm());
  return {static_cast<DType>(words[0]), Shape(std::span(words).subspan(2, words[1]))};
}

/// x's own, or else the root's. Returns x's values, if it has any.
Tensor add_own_form(Terms& terms, const Tensor& x, const Form& form) {
  add_form(terms, x.defined() ? x.dtype() : form.dtype, x.defined() ? x.shape() : form.shape);
  return x.defined() ? x.detach() : x;
}

/// With that axis first, and of the given length.
Shape leading(Shape shape, std::int64_t axis, std::int64_t length) {
  shape.erase(axis);
  shape.insert(0, length);
  return shape;
}

/// From each rank's length along the first axis of a shape.
Offsets offsets_of(const std::vector<std::int64_t>& lengths, const Shape& shape, DType dtype) {
  const std::int64_t row =
      std::accumulate(shape.begin() + 1, shape.end(), itemsize(dtype), std::multiplies{});
  Offsets offsets{0};
  for (const std::int64_t length : lengths) {
    offsets.push_back(offsets.back() + (length * row));
  }
  return offsets;
}

Tensor with_axis_back(Staged& staged, std::int64_t axis) {
  return axis == 0 ? staged.release() : copy(moveaxis(staged.release(), 0, axis));
}

Tensor gather_on(const char* op, Channel& channel, const Tensor& x, std::int64_t axis,
                 std::optional<int> root) {
  Staged part;
  channel.agree(op, [&](Terms& terms) {
    if (root) {
      add_root(terms, op, channel, *root);
    }
    const Tensor values = atleast_1d(values_of(op, x));
    axis = axis_within(op, axis, values.rank());
    terms.push_back({"axis", std::to_string(axis)});
    add_form(terms, values.dtype(), values.shape(), {axis});
    warn_if_unshared(channel, values);
    part = Staged::lent(moveaxis(values, axis, 0));
  });
  Shape shape = part.tensor().shape();
  std::vector<std::int64_t> lengths(channel.size());
  MPI_Allgather(shape.data(), 1, MPI_INT64_T, lengths.data(), 1, MPI_INT64_T, channel.comm());
  shape[0] = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});

  const bool receives = root.value_or(channel.rank()) == channel.rank();
  Staged whole;
  channel.agree(op, [&](Terms&) {
    if (receives) {
      whole = Staged::blank(part.tensor(), shape, x.dtype());
    }
  });
  gather_bytes(channel, part.data(), whole.data(), offsets_of(lengths, shape, x.dtype()), root);
  return receives ? without_derivative(op, x, with_axis_back(whole, axis)) : Tensor();
}

}  // namespace

Tensor Communicator::broadcast(const Tensor& x, int root) const {
  constexpr const char* op = "broadcast";
  const Form form = form_at_root(op, *channel_, x, root);
  Staged staged;
  const auto prepare = [&](Terms& terms) {
    const Tensor values = add_own_form(terms, x, form);
    staged =
        rank() == root ? Staged::copy_of(values) : Staged::blank(values, form.shape, form.dtype);
    warn_if_unshared(*channel_, values.defined() ? values : staged.tensor());
  };
  channel_->agree(op, prepare, root);
  broadcast_bytes(*channel_, staged.data(), staged.bytes(), root);
  return without_derivative(op, x, staged.release());
}

Tensor Communicator::scatter(const Tensor& x, std::int64_t axis, int root) const {
  constexpr const char* op = "scatter";
  const Form form = form_at_root(op, *channel_, x, root);
  Staged whole;
  Staged part;
  const auto prepare = [&](Terms& terms) {
    const Tensor values = add_own_form(terms, x, form);
    axis = axis_within(op, axis, form.shape.size());
    terms.push_back({"axis", std::to_string(axis)});
    part =
        Staged::blank(values, leading(form.shape, axis, shard(form.shape[axis]).count), form.dtype);
    warn_if_unshared(*channel_, values.defined() ? values : part.tensor());
    if (rank() == root) {
      whole = Staged::lent(moveaxis(values, axis, 0));
    }
  };
  channel_->agree(op, prepare, root);
  std::vector<std::int64_t> lengths(size());
  for (int each = 0; each < size(); ++each) {
    lengths[each] = tenon::shard(form.shape[axis], each, size()).count;
  }
  scatter_bytes(*channel_, whole.data(), part.data(),
                offsets_of(lengths, part.tensor().shape(), form.dtype), root);
  return without_derivative(op, x, with_axis_back(part, axis));
}

Tensor Communicator::all_gather(const Tensor& x, std::int64_t axis) const {
  return gather_on("all_gather", *channel_, x, axis, {});
}

Tensor Communicator::gather(const Tensor& x, std::int64_t axis, int root) const {
  return gather_on("gather", *channel_, x, axis, root);
}

std::vector<Generator> Communicator::spawn_rngs(std::uint64_t seed, std::int64_t count) const {
  std::vector<Generator> generators;
  channel_->agree("spawn_rngs", [&](Terms& terms) {
    terms.push_back({"seed", std::to_string(seed)});
    terms.push_back({"count", std::to_string(count)});
    generators = tenon::spawn_rngs(seed, count < 0 ? Shard{0, count} : shard(count));
  });
  return generators;
}

}  // namespace tenon::mpi
