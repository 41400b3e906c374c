#include <cmath>
#include <limits>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/nn/functional.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "nn/functional/activations.hpp"
#include "nn/functional/call.hpp"
#include "ops/checks.hpp"
#include "ops/promotion.hpp"

namespace tenon::nn {
namespace {

/// A mask as what is added to the scores. Bools that equal `hides` give -inf.
Tensor additive(const Call& call, const Tensor& mask, bool hides, DType dtype) {
  if (mask.dtype() != boolean && !is_float(mask.dtype())) {
    fail<DTypeError>("{}: expected a mask of bools or floats, got {}", call.op(), mask.dtype());
  }
  if (mask.dtype() != boolean) {
    return asarray(mask, dtype);
  }
  const Tensor hidden = array(-std::numeric_limits<double>::infinity(), dtype);
  return hides ? where(mask, hidden, 0) : where(mask, 0, hidden);
}

Tensor masked(const Call& call, Tensor scores, const AttentionOptions& options) {
  if (options.mask.defined()) {
    if (!attempt([&] { core::check_broadcasts("", options.mask.shape(), scores.shape()); })) {
      fail<ShapeError>("{}: expected a mask that broadcasts to the scores' {}, got {}", call.op(),
                       scores.shape(), options.mask.shape());
    }
    scores = scores + additive(call, options.mask, false, scores.dtype());
  }
  if (options.is_causal) {
    const Tensor is_later = arange(scores.size(-1)) > expand_dims(arange(scores.size(-2)), 1);
    scores = scores + additive(call, is_later, true, scores.dtype());
  }
  return scores;
}

void check_attention(const Call& call, const Tensor& query, const Tensor& key, const Tensor& value,
                     const AttentionOptions& options) {
  if (query.rank() < 2 || key.rank() < 2 || value.rank() < 2 || query.size(-1) != key.size(-1) ||
      key.size(-2) != value.size(-2)) {
    fail<ShapeError>(
        "{}: expected a query (..., l, e), a key (..., s, e) and a value (..., s, v), got {}, {} "
        "and {}",
        call.op(), query.shape(), key.shape(), value.shape());
  }
  check_probability(call.op(), "a dropout", options.dropout);
  if (options.dropout != 0 && options.generator == nullptr) {
    fail<ValueError>("{}: expected a generator for the dropout, got none", call.op());
  }
}

AttentionResult attend(const Call& call, const Tensor& query, const Tensor& key,
                       const Tensor& value, const AttentionOptions& options, bool needs_weights) {
  check_attention(call, query, key, value, options);
  const double scale = options.scale.value_or(1 / std::sqrt(static_cast<double>(query.size(-1))));
  const Tensor products = matmul(call.widened(query) * scale, swapaxes(call.widened(key), -1, -2));
  Tensor scores = masked(call, products, options);
  const int last = scores.rank() - 1;
  AttentionResult result;
  if (!needs_weights && options.dropout == 0 && !scores.requires_grad() && scores.numel() != 0) {
    // One buffer serves throughout, and it is the smaller output that is divided.
    const Exponentials parts(std::move(scores), last, EmptyLine::zeros, products);
    result.output = matmul(parts.powers, call.widened(value)) / parts.total;
  } else {
    result.weights =
        scores.numel() == 0 ? scores : normalised_exponentials(scores, last, EmptyLine::zeros);
    if (options.dropout != 0) {
      result.weights = dropout(result.weights, options.dropout, *options.generator);
    }
    result.output = matmul(result.weights, call.widened(value));
    result.weights = needs_weights ? narrowed_like(result.weights, {&query, &key}) : Tensor();
  }
  result.output = narrowed_like(result.output, {&query, &key, &value});
  return result;
}

/// The query, key and value, each (batch, heads, length, width / heads).
std::array<Tensor, 3> project(const std::array<const Tensor*, 3>& inputs,
                              const Projections& weights, const Heads& heads) {
  const std::int64_t width = inputs[0]->size(-1);
  const std::array separate{&weights.query_weight, &weights.key_weight, &weights.value_weight};
  const auto is_query = [&](int k) { return &core::data(*inputs[k]) == &core::data(*inputs[0]); };
  // Self-attention makes one large product.
  const Tensor together = weights.in_weight.defined() && is_query(1) && is_query(2)
                              ? linear(*inputs[0], weights.in_weight, weights.in_bias)
                              : Tensor();
  std::array<Tensor, 3> projected;
  for (int k = 0; k < 3; ++k) {
    const Slice part = slice(k * width, (k + 1) * width);
    const Tensor x =
        together.defined()
            ? together[{ellipsis, part}]
            : linear(*inputs[k],
                     weights.in_weight.defined() ? weights.in_weight[part] : *separate[k],
                     weights.in_bias.defined() ? weights.in_bias[part] : Tensor());
    const bool is_batch = x.rank() == 3;
    const Tensor split =
        reshape(x, {x.size(0), is_batch ? x.size(1) : 1, heads.count, width / heads.count});
    projected[k] =
        transpose(split, is_batch && heads.batch_first ? Shape{0, 2, 1, 3} : Shape{1, 2, 0, 3});
  }
  return projected;
}

/// Both masks as one, for scores (batch, heads, queries, keys).
Tensor joint_mask(const Call& call, const MultiheadCall& given, const Shape& scores, bool is_batch,
                  DType dtype) {
  Tensor mask;
  if (given.attn_mask.defined()) {
    const bool is_by_head = given.attn_mask.rank() == 3;
    const Shape plane{scores[2], scores[3]};
    call.check_shape("an attn_mask", given.attn_mask,
                     is_by_head ? core::joined({scores[0] * scores[1]}, plane) : plane);
    mask = reshape(additive(call, given.attn_mask, true, dtype), is_by_head ? scores : plane);
  }
  if (given.key_padding_mask.defined()) {
    call.check_shape("a key_padding_mask", given.key_padding_mask,
                     is_batch ? Shape{scores[0], scores[3]} : Shape{scores[3]});
    const Tensor keys =
        reshape(additive(call, given.key_padding_mask, true, dtype), {scores[0], 1, 1, scores[3]});
    mask = mask.defined() ? mask + keys : keys;
  }
  return mask;
}

void check_heads(const Call& call, const Tensor& query, const Tensor& key, const Tensor& value,
                 const Projections& weights, const Heads& heads) {
  const int rank = query.rank();
  const int batch_axis = heads.batch_first ? 0 : 1;
  if ((rank != 2 && rank != 3) || key.rank() != rank || value.rank() != rank ||
      core::part_of(key.shape(), 0, rank - 1) != core::part_of(value.shape(), 0, rank - 1) ||
      (rank == 3 && query.size(batch_axis) != key.size(batch_axis))) {
    fail<ShapeError>(
        "{}: expected a query, key and value of 2 or 3 axes and one batch, with a value for each "
        "key, got {}, {} and {}",
        call.op(), query.shape(), key.shape(), value.shape());
  }
  const std::int64_t width = query.size(-1);
  check_head_count(call.op(), width, heads.count);
  call.check_shape("an in_proj_weight", weights.in_weight, {3 * width, width});
  call.check_shape("an in_proj_bias", weights.in_bias, {3 * width});
}

}  // namespace

Tensor scaled_dot_product_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                    const AttentionOptions& options) {
  const Call call("scaled_dot_product_attention", {&query, &key, &value, &options.mask},
                  TENON_SLOT_MATMUL);
  return attend(call, query, key, value, options, false).output;
}

AttentionResult multi_head_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                     const Projections& projections, const Heads& heads,
                                     const MultiheadCall& call) {
  const Call whole("multi_head_attention", {&query, &key, &value, &projections.out_weight},
                   TENON_SLOT_MATMUL);
  check_heads(whole, query, key, value, projections, heads);
  const bool is_batch = query.rank() == 3;
  const auto [queries, keys, values] = project({&query, &key, &value}, projections, heads);
  const Shape scores{queries.size(0), heads.count, queries.size(2), keys.size(2)};
  const AttentionOptions options{
      .mask = joint_mask(whole, call, scores, is_batch, core::working_dtype(queries.dtype())),
      .is_causal = call.is_causal,
      .dropout = heads.dropout,
      .generator = heads.generator};
  AttentionResult result = attend(whole, queries, keys, values, options, call.need_weights);
  const Tensor merged = transpose(
      result.output, is_batch && heads.batch_first ? Shape{0, 2, 1, 3} : Shape{2, 0, 1, 3});
  result.output =
      linear(reshape(merged, query.shape()), projections.out_weight, projections.out_bias);
  if (call.need_weights && call.average_weights) {
    result.weights = mean(result.weights, 1);
  }
  if (call.need_weights && !is_batch) {
    result.weights = squeeze(result.weights, 0);
  }
  return result;
}

}  // namespace tenon::nn
