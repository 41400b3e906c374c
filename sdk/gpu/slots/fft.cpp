// Stockham transforms. A pass does transforms that fit in shared memory, and a longer one takes
// several passes. A length with a large prime factor goes by Bluestein's convolution.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/fft_tables.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/slots/teams.hpp"

namespace tenon::gpu {
namespace {

/// Lines that are far apart in memory are taken this many at a time, or loads would be scattered.
constexpr std::int64_t fewest_side_by_side = 8;
/// Enough elements to keep a group busy; more would leave room for fewer groups at a time.
constexpr std::int64_t usual_tile = 1100;

/// Where a step reads or writes its lines. A real view has no imaginary parts.
struct Signal {
  Strided view;
  bool conjugates = false;
  std::int64_t hermitian_length = 0;  ///< Reading: the view is the first half of such a spectrum.
  double scale = 1;                   ///< Writing. A short view takes the first elements.
};

/// The factors that have butterflies, largest first. Their product is n unless it has others.
Sizes small_factors(std::int64_t n, std::initializer_list<std::int64_t> radices) {
  Sizes factors;
  for (const std::int64_t radix : radices) {
    for (; n % radix == 0; n /= radix) {
      factors.push_back(radix);
    }
  }
  return factors;
}

Sizes primes_of(std::int64_t n) { return small_factors(n, {13, 11, 7, 5, 3, 2}); }

bool is_smooth(std::int64_t n) {
  for (const std::int64_t prime : primes_of(n)) {
    n /= prime;
  }
  return n == 1;
}

/// The fewest, most even factors of at most `limit`.
Sizes pass_lengths(std::int64_t n, std::int64_t limit) {
  for (std::size_t count = 1;; ++count) {
    Sizes lengths(count, 1);
    for (const std::int64_t prime : primes_of(n)) {
      *std::ranges::min_element(lengths) *= prime;
    }
    if (std::ranges::max(lengths) <= limit) {
      return lengths;
    }
  }
}

/// STAGES, the calls that transform the tile, and LAST_SIDE, the half that then has the results.
std::string write_stages(std::int64_t length) {
  std::string text = "#define STAGES";
  std::int64_t span = 1;
  int side = 0;
  for (const std::int64_t radix : small_factors(length, {4, 2, 3, 5, 7, 11, 13})) {
    text += fmt::format(" stage({}, {}, {});", radix, span, side);
    span *= radix;
    side = 1 - side;
  }
  return text + fmt::format("\n#define LAST_SIDE {}\n", side);
}

class Transform {
 public:
  Transform(Device& device, DType dtype, int axis) : device_(device), dtype_(dtype), axis_(axis) {}

  void run(const Signal& x, const Signal& y, std::int64_t n) const {
    if (is_smooth(n)) {
      run_smooth(x, y, n);
    } else {
      convolve(x, y, n);
    }
  }

 private:
  /// Elements in each half of the tile.
  [[nodiscard]] std::int64_t room() const {
    return std::min(device_.limits().shared_bytes, 32768) / 2 / itemsize(dtype_);
  }

  [[nodiscard]] Sizes with_length(Sizes shape, std::int64_t length) const {
    shape[axis_] = length;
    return shape;
  }

  /// The kernels see parts, so that one serves real and complex views. `count` things lie along
  /// each line, and `locate` gives their lines in x and y, and their number within the line.
  Launch start(const char* file, const Signal& x, const Signal& y, std::int64_t count) const {
    const auto in_parts = [&](const Strided& view, Sizes strides) {
      std::ranges::for_each(
          strides, [&](std::int64_t& stride) { stride *= is_complex(view.dtype) ? 2 : 1; });
      return strides;
    };
    const Element& part = element(part_dtype(dtype_));
    Launch launch(device_, {"fft_signal.glsl", file}, dtype_);
    launch.reads("x", x.view, {&part}).writes("y", y.view, {&part});
    launch.axes("locate", axes_of(with_length(x.view.shape, count),
                                  {in_parts(x.view, line_strides(x.view, axis_)).data(),
                                   in_parts(y.view, line_strides(y.view, axis_)).data(),
                                   counting_strides(x.view, axis_).data()}));
    launch.index("x_step", in_parts(x.view, x.view.strides)[axis_]);
    launch.index("y_step", in_parts(y.view, y.view.strides)[axis_]);
    launch.word("x_is_complex", is_complex(x.view.dtype)).word("x_conjugates", x.conjugates);
    launch.word("y_is_complex", is_complex(y.view.dtype)).word("y_conjugates", y.conjugates);
    launch.index("hermitian_length", x.hermitian_length).index("y_count", y.view.shape[axis_]);
    launch.real("y_scale", dtype_, y.scale);
    return launch;
  }

  [[nodiscard]] std::int64_t line_count(const Signal& x) const {
    return plugin::extent(x.view, ~plugin::only_axis(axis_));
  }

  /// The pass of radix `length`, after those whose lengths multiply to `span`.
  void run_pass(const Signal& x, const Signal& y, std::int64_t n, std::int64_t length,
                std::int64_t span) const {
    const int bits = (log2_of(power_of_two_for(n)) + 1) / 2;
    const Table own_roots = roots(device_, dtype_, length);
    const Table twiddles = span > 1 ? factored_roots(device_, dtype_, n, bits) : own_roots;
    const std::int64_t pitch = (length | 1) * 2 <= room() ? length | 1 : length;
    const std::int64_t side_by_side =
        std::max<std::int64_t>(std::min(room(), usual_tile) / pitch, 1);
    const std::int64_t count = line_count(x) * (n / length);
    const Sizes radices = small_factors(length, {4, 2, 3, 5, 7, 11, 13});
    const std::uint32_t along = plugin::only_axis(axis_);

    Launch launch = start("fft.glsl", x, y, n / length);
    launch.constant("LENGTH", length).constant("PITCH", pitch).constant("ITEMS", side_by_side);
    launch.constant("LARGEST_RADIX",
                    std::max<std::int64_t>(4, radices.empty() ? 1 : std::ranges::max(radices)));
    launch.generate("", [=] { return write_stages(length); });
    launch.shared("tile", element(dtype_), 2 * pitch * side_by_side);
    launch.reads("roots", *own_roots).reads("twiddles", *twiddles).word("low_bits", bits);
    launch.index("item_count", count).index("spacing", n / length).index("outer_span", span);
    launch.index("twiddle_step", n / (span * length));
    launch.word("loads_along", length == n && runs_along(x.view, along));
    launch.word("stores_along", span == 1 && runs_along(y.view, along));
    const double each = (4 * cost::access(dtype_)) +
                        (8 * cost::arithmetic(dtype_) * static_cast<double>(radices.size()));
    launch.run(divide_up(count, side_by_side), each * static_cast<double>(count * length));
  }

  void run_smooth(const Signal& x, const Signal& y, std::int64_t n) const {
    const std::uint32_t along = plugin::only_axis(axis_);
    const bool fits = n <= room() && runs_along(x.view, along) && runs_along(y.view, along);
    const Sizes lengths = pass_lengths(n, fits ? n : room() / fewest_side_by_side);
    std::array<std::optional<Scratch>, 2> between;
    for (std::size_t k = 0; k + 1 < lengths.size() && k < between.size(); ++k) {
      between[k].emplace(device_, dtype_, with_length(x.view.shape, n));
    }
    Signal from = x;
    std::int64_t span = 1;
    for (std::size_t pass = 0; pass < lengths.size(); ++pass) {
      const Signal to = pass + 1 == lengths.size() ? y : Signal{*between[pass % 2]};
      run_pass(from, to, n, lengths[pass], span);
      span *= lengths[pass];
      from = to;
    }
  }

  /// y = x times the weights, and zero beyond them.
  void weigh(const Signal& x, const Signal& y, const Scratch& weights) const {
    const std::int64_t count = y.view.shape[axis_];
    start("fft_weigh.glsl", x, y, count)
        .reads("weights", weights)
        .index("weight_count", weights.shape[0])
        .run_threads(line_count(x) * count, 4 * cost::access(dtype_));
  }

  void convolve(const Signal& x, const Signal& y, std::int64_t n) const {
    const std::int64_t length = power_of_two_for((2 * n) - 1);
    const Table weights = chirp(device_, dtype_, n);
    const Table spectrum = chirp_spectrum(device_, dtype_, n, length, [&](const Scratch& table) {
      Transform(device_, dtype_, 0)
          .run_smooth({table}, {.view = table, .scale = 1 / static_cast<double>(length)}, length);
    });
    const Scratch work(device_, dtype_, with_length(x.view.shape, length));
    const Signal plain{work};
    const Signal conjugated{work, true};
    weigh(x, plain, *weights);
    run_smooth(plain, plain, length);
    weigh(plain, plain, *spectrum);
    run_smooth(conjugated, conjugated, length);
    weigh(plain, y, *weights);
  }

  Device& device_;
  DType dtype_;
  int axis_;
};

}  // namespace

void fft(Device& device, const tenon_call& call) {
  const tenon_fft_params& params = *call.params.fft;
  // The inverse is the forward transform between two conjugations.
  const bool is_inverse = params.kind == TENON_FFT_INVERSE || params.kind == TENON_FFT_REAL_INVERSE;
  const Signal x{*call.inputs[0], is_inverse,
                 params.kind == TENON_FFT_REAL_INVERSE ? params.length : 0};
  const Signal y{*call.outputs[0], is_inverse, 0, params.scale};
  const DType dtype = is_complex(x.view.dtype) ? x.view.dtype : y.view.dtype;
  Transform(device, dtype, params.axis).run(x, y, params.length);
}

}  // namespace tenon::gpu
