// All three kinds of convolution, from one list of the products that plugin.h describes.
#include <array>
#include <tenon/plugin/view.hpp>
#include <vector>

#include "reference/formulas.hpp"
#include "reference/slots.hpp"
#include "reference/walk.hpp"

namespace tenon::reference {
namespace {

/// Row-major positions in the signal, the filters and the response that belong to one product.
using Meeting = std::array<std::int64_t, 3>;
using Roster = std::array<const tenon_view*, 3>;

/// Visits every product whose positions start as `outer` says, before spatial axis `axis`.
template <class Visit>
void meet(const tenon_convolve_params& params, const Roster& views, const Meeting& outer, int axis,
          const Visit& visit) {
  if (axis == params.rank) {
    visit(outer);
    return;
  }
  const std::int64_t length = views[0]->shape[axis + 2];
  const std::int64_t taps = views[1]->shape[axis + 2];
  const std::int64_t places = views[2]->shape[axis + 2];
  for (std::int64_t o = 0; o < places; ++o) {
    for (std::int64_t k = 0; k < taps; ++k) {
      const std::int64_t i =
          (o * params.strides[axis]) + (k * params.dilations[axis]) - params.paddings[axis];
      if (i >= 0 && i < length) {
        const Meeting inner{(outer[0] * length) + i, (outer[1] * taps) + k,
                            (outer[2] * places) + o};
        meet(params, views, inner, axis + 1, visit);
      }
    }
  }
}

template <class T>
std::vector<T> all_elements(const tenon_view& view) {
  std::vector<T> elements(tenon_view_numel(&view));
  Reader<T>(view).fill(elements);
  return elements;
}

template <class T>
void convolve_as(const tenon_call& call) {
  const tenon_convolve_params& params = *call.params.convolve;
  // For each kind: which of signal, filters and response the two inputs and the output are.
  constexpr std::array<std::array<int, 3>, 3> parts{{{0, 1, 2}, {2, 1, 0}, {0, 2, 1}}};
  const std::array<int, 3> part = parts.at(params.kind);
  Roster views{};
  views[part[0]] = call.inputs[0];
  views[part[1]] = call.inputs[1];
  views[part[2]] = call.outputs[0];

  const std::vector<T> a = all_elements<T>(*call.inputs[0]);
  const std::vector<T> b = all_elements<T>(*call.inputs[1]);
  std::vector<Sum<T>> sums(tenon_view_numel(call.outputs[0]));
  const auto add_product = [&](const Meeting& at) {
    sums[at[part[2]]].add(formula::multiply(a[at[part[0]]], b[at[part[1]]]));
  };
  const std::int64_t filters = views[1]->shape[0];
  const std::int64_t channels = views[1]->shape[1];
  for (std::int64_t n = 0; n < views[0]->shape[0]; ++n) {
    for (std::int64_t f = 0; f < filters; ++f) {
      const std::int64_t first = ((n * params.groups) + (f / (filters / params.groups))) * channels;
      for (std::int64_t c = 0; c < channels; ++c) {
        meet(params, views, {first + c, (f * channels) + c, (n * filters) + f}, 0, add_product);
      }
    }
  }
  Writer<T> result(*call.outputs[0]);
  for (const Sum<T>& sum : sums) {
    result.put(sum.value());
  }
}

}  // namespace

void convolve(const tenon_call& call) {
  if (is_complex(plugin::dtype(*call.outputs[0]))) {
    convolve_as<Complex>(call);
  } else {
    convolve_as<double>(call);
  }
}

}  // namespace tenon::reference
