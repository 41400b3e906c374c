// The two passes over a convolution's boxes: for the response, and for the filters.
#include <algorithm>
#include <cmath>
#include <functional>

#include "convolve/tiling.hpp"
#include "linalg/matrix.hpp"

namespace tenon::cpu::convolution {
namespace {

constexpr int64_t most_filters = 128;
/// A strip of this many rows fits in the L1 cache.
constexpr int64_t most_terms = 96;

/// What both passes work out first.
template <class T>
struct Plan {
  /// A box has at most `row_bytes` of places, or more if they are little work.
  Plan(Isa isa, const Problem& given, int64_t row_bytes)
      : problem(given),
        kernels(kernels_for<T>(isa)),
        filters(even_cut(given.filters, most_filters)),
        tiling(given, sizeof(T),
               (given.filters + given.channels <= 4 ? 8192 : row_bytes) / int64_t{sizeof(T)}) {}

  /// How many of `tasks` are worth waking a thread for.
  [[nodiscard]] int64_t grain(int64_t tasks) const {
    // Copying an element costs as much as some 32 products.
    const int64_t per_place = (problem.channels * problem.taps() * (problem.filters + 8)) +
                              (32 * (problem.channels + problem.filters));
    const double work = static_cast<double>(per_place) * static_cast<double>(tiling.pitch()) *
                        static_cast<double>(tiling.count() * problem.groups) * sizeof(T);
    return static_cast<int64_t>(std::ceil(static_cast<double>(tasks) * 4e6 / work));
  }

  const Problem& problem;
  Kernels<T> kernels;
  Cut filters;
  Tiling tiling;
};

/// One thread's packed operands.
template <class T>
class Workspace {
 public:
  Workspace(Pool& pool, const Plan<T>& plan)
      : plan_(plan),
        signal_(pool, plan.tiling.packed_size()),
        response_(pool, plan.filters.each * plan.tiling.pitch()),
        terms_(pool, plan.tiling.channels().each * plan.problem.taps()) {
    // The kernels compute with the gaps too, and a stray denormal there would slow them.
    std::fill_n(signal_.data(), plan.tiling.packed_size(), T{});
  }

  /// The block in which `filters` meet the first `channels` of x.
  Block<T> pack_signal(const Box& box, const T* x, int64_t channels, int64_t filters) {
    box.list_terms(channels, terms_.data());
    box.for_signal(channels,
                   [&](const Transfer& part) { plan_.kernels.transfer(x, signal_.data(), part); });
    return {.signal = signal_.data(),
            .terms = terms_.data(),
            .term_count = channels * plan_.problem.taps(),
            .filters = filters,
            .filter_step = plan_.problem.filter_step.w,
            .response = response_.data(),
            .pitch = plan_.tiling.pitch(),
            .length = box.length()};
  }

  void pack_response(const Box& box, const T* y, int64_t filters) {
    box.for_response(filters, plan_.tiling.pitch(), [&](const Transfer& part) {
      plan_.kernels.transfer(y, response_.data(), part);
    });
  }

  void unpack_response(const Box& box, T* y, int64_t filters) const {
    box.for_response(filters, plan_.tiling.pitch(), [&](Transfer part) {
      std::swap(part.source, part.target);
      for (Extent& extent : part.extents) {
        std::swap(extent.source_step, extent.target_step);
      }
      plan_.kernels.transfer(response_.data(), y, part);
    });
  }

 private:
  const Plan<T>& plan_;
  Scratch<T> signal_;
  Scratch<T> response_;
  Scratch<Term> terms_;
};

/// Leaves the response of the first `filters` of w in the workspace.
template <class T>
void respond_in_box(const Plan<T>& plan, Workspace<T>& workspace, const Box& box, const T* x,
                    const T* w, int64_t filters) {
  const Steps& step = plan.problem.channel_step;
  for (int64_t run = 0; run < plan.tiling.channels().count(); ++run) {
    const Range channels = plan.tiling.channels()[run];
    Block<T> block =
        workspace.pack_signal(box, x + (channels.start * step.x), channels.count, filters);
    const Cut terms = even_cut(block.term_count, most_terms);
    for (int64_t part = 0; part < terms.count(); ++part, block.terms += terms.each) {
      block.term_count = terms[part].count;
      plan.kernels.combine(block, w + (channels.start * step.w), run + part != 0);
    }
  }
}

/// Adds what some boxes give to one run of channels and filters, which `task` counts.
template <class T>
void fit_in_boxes(const Plan<T>& plan, Workspace<T>& workspace, int64_t task, Range boxes,
                  const T* x, const T* y, T* w) {
  const Problem& problem = plan.problem;
  const Cut& runs = plan.tiling.channels();
  const Range channels = runs[task % runs.count()];
  const Range filters = plan.filters[task / runs.count() % plan.filters.count()];
  const int64_t group = task / runs.count() / plan.filters.count();
  x += (group * problem.group_step.x) + (channels.start * problem.channel_step.x);
  y += (group * problem.group_step.y) + (filters.start * problem.filter_step.y);
  w += (group * problem.group_step.w) + (channels.start * problem.channel_step.w) +
       (filters.start * problem.filter_step.w);
  for (int64_t filter = 0; filter < filters.count; ++filter) {
    std::fill_n(w + (filter * problem.filter_step.w), channels.count * problem.taps(), T{});
  }
  for (int64_t which = boxes.start; which < boxes.start + boxes.count; ++which) {
    const Box box = plan.tiling.box(which);
    workspace.pack_response(box, y, filters.count);
    plan.kernels.correlate(workspace.pack_signal(box, x, channels.count, filters.count), w);
  }
}

}  // namespace

template <class T>
void respond(Device& device, const Problem& problem, const T* x, const T* w, T* y) {
  const Plan<T> plan(device.isa, problem, 2048);
  const int64_t boxes = plan.tiling.count();
  const int64_t tasks = problem.groups * plan.filters.count() * boxes;
  device.threads.parallel_for(tasks, plan.grain(tasks), [&](int64_t begin, int64_t end) {
    Workspace<T> workspace(device.pool, plan);
    for (int64_t task = begin; task < end; ++task) {
      if (task != begin) {
        device.threads.allow_interrupt();
      }
      const Box box = plan.tiling.box(task % boxes);
      const Range filters = plan.filters[task / boxes % plan.filters.count()];
      const int64_t group = task / boxes / plan.filters.count();
      const Steps& across = problem.group_step;
      respond_in_box(plan, workspace, box, x + (group * across.x),
                     w + (group * across.w) + (filters.start * problem.filter_step.w),
                     filters.count);
      workspace.unpack_response(
          box, y + (group * across.y) + (filters.start * problem.filter_step.y), filters.count);
    }
  });
}

template <class T>
void fit_filters(Device& device, const Problem& problem, const T* x, const T* y, T* w) {
  const Plan<T> plan(device.isa, problem, 4096);
  const int64_t runs = problem.groups * plan.filters.count() * plan.tiling.channels().count();
  const int64_t size = problem.groups * problem.filters * problem.channels * problem.taps();
  // With few filters, threads share out the boxes too. Each share has a sum of its own.
  const Cut shares =
      even_cut(plan.tiling.count(), divide_up(plan.tiling.count(), divide_up(32, runs)));
  const Scratch<T> others(device.pool, (shares.count() - 1) * size);
  const int64_t tasks = runs * shares.count();
  device.threads.parallel_for(tasks, plan.grain(tasks), [&](int64_t begin, int64_t end) {
    Workspace<T> workspace(device.pool, plan);
    for (int64_t task = begin; task < end; ++task) {
      if (task != begin) {
        device.threads.allow_interrupt();
      }
      const int64_t share = task / runs;
      T* sum = share == 0 ? w : &others[(share - 1) * size];
      fit_in_boxes(plan, workspace, task % runs, shares[share], x, y, sum);
    }
  });
  for (int64_t share = 1; share < shares.count(); ++share) {
    std::transform(w, w + size, &others[(share - 1) * size], w, std::plus<>());
  }
}

template void respond(Device&, const Problem&, const float*, const float*, float*);
template void respond(Device&, const Problem&, const double*, const double*, double*);
template void fit_filters(Device&, const Problem&, const float*, const float*, float*);
template void fit_filters(Device&, const Problem&, const double*, const double*, double*);

}  // namespace tenon::cpu::convolution
