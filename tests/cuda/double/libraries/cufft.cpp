// The double of cuFFT.
#include <cufftXt.h>

#include <map>
#include <memory>
#include <numbers>

#include "libraries/numbers.hpp"

using namespace cuda_double;

namespace {

using Wide = std::complex<long double>;
using Line = std::vector<Wide>;

/// Splits off the smallest factor of the length. `roots` are those of a multiple of the length.
Line transform(const Line& x, const Line& roots) {
  const std::size_t n = x.size();
  if (n == 1) {
    return x;
  }
  std::size_t factor = 2;
  while (n % factor != 0) {
    ++factor;
  }
  Line y(n);
  Line part(n / factor);
  for (std::size_t r = 0; r < factor; ++r) {
    for (std::size_t j = 0; j < part.size(); ++j) {
      part[j] = x[(j * factor) + r];
    }
    part = transform(part, roots);
    const std::size_t step = r * (roots.size() / n);
    for (std::size_t k = 0, j = 0, power = 0; k < n; ++k) {
      y[k] += part[j] * roots[power];
      j = j + 1 == part.size() ? 0 : j + 1;
      power += power + step < roots.size() ? step : step - roots.size();
    }
  }
  return y;
}

struct Side {
  cudaDataType type;
  long long length;
  long long stride;
  long long distance;

  bool operator==(const Side&) const = default;
};

struct Plan : Handle {
  [[nodiscard]] std::size_t work_bytes() const { return 8 * length * count; }

  /// The whole line, of which a spectrum of reals has the first half.
  [[nodiscard]] Line whole_line(Matrix& x, long long line) const {
    Line values(length);
    for (long long j = 0; j < length; ++j) {
      values[j] = j < x.rows ? x(j, line) : std::conj(x(length - j, line));
    }
    require(is_complex(output.type) ||
                (values[0].imag() == 0 && (length % 2 != 0 || values[length / 2].imag() == 0)),
            "the spectrum of reals is Hermitian");
    return values;
  }

  void run(void* from, void* to, void* area, int sign) const {
    resolve(from, 1, size_of(execution_type));
    resolve(to, 1, size_of(execution_type));
    use_workspace(area, work_bytes());
    Matrix x(from, input.type, input.length, count, input.distance, input.stride);
    Matrix y(to, output.type, output.length, count, output.distance, output.stride);
    Line roots(length);
    for (long long k = 0; k < length; ++k) {
      roots[k] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / length);
    }
    for (long long line = 0; line < count; ++line) {
      const Line result = transform(whole_line(x, line), roots);
      for (long long k = 0; k < y.rows; ++k) {
        y(k, line) = Number(result[k]);
      }
    }
    if (!is_complex(output.type)) {
      x.fill_with_garbage();
      x.store();
    }
    y.store();
  }

  bool allocates = true;
  long long length = 0;
  long long count = 0;
  Side input{};
  Side output{};
  cudaDataType execution_type{};
  void* work = nullptr;
};

std::map<cufftHandle, std::shared_ptr<Plan>>& plans() {
  static auto& all = *new std::map<cufftHandle, std::shared_ptr<Plan>>;
  return all;
}

template <class Body>
cufftResult with_plan(const char* name, cufftHandle handle, const Body& body) {
  return in_context(name, CUFFT_EXEC_FAILED, [&] {
    require(plans().contains(handle), "the plan exists");
    plans()[handle]->require_current();
    body(*plans()[handle]);
    return CUFFT_SUCCESS;
  });
}

/// Without an embedding, the stride and the distance are ignored.
Side side_of(cudaDataType type, long long length, const long long* embedding, long long stride,
             long long distance) {
  require(stride > 0 && distance > 0, "strides and distances are positive");
  require(embedding == nullptr || *embedding >= length, "a line fits in its embedding");
  return embedding == nullptr ? Side{type, length, 1, length}
                              : Side{type, length, stride, distance};
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cufftResult cufftCreate(cufftHandle* handle) {
  return in_context(__func__, CUFFT_INTERNAL_ERROR, [&] {
    static cufftHandle last = 0;
    *handle = ++last;
    plans()[last] = std::make_shared<Plan>();
    return CUFFT_SUCCESS;
  });
}

cufftResult cufftDestroy(cufftHandle handle) {
  return static_cast<cufftResult>(call(__func__, [&] {
    require(plans().erase(handle) == 1, "the plan exists");
    return CUFFT_SUCCESS;
  }));
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates) {
  return with_plan(__func__, handle, [&](Plan& plan) {
    require(plan.length == 0, "the plan has not been made yet");
    plan.allocates = allocates != 0;
  });
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return with_plan(__func__, handle, [&](Plan& plan) { plan.stream = stream; });
}

cufftResult cufftSetWorkArea(cufftHandle handle, void* work) {
  return with_plan(__func__, handle, [&](Plan& plan) { plan.work = work; });
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, int rank, long long* lengths,
                                long long* input_embedding, long long input_stride,
                                long long input_distance, cudaDataType input_type,
                                long long* output_embedding, long long output_stride,
                                long long output_distance, cudaDataType output_type,
                                long long count, std::size_t* work_bytes,
                                cudaDataType execution_type) {
  return with_plan(__func__, handle, [&](Plan& plan) {
    require(plan.length == 0, "a plan is made once");
    require(rank == 1 && !plan.allocates, "it has one axis and no work area, as the double needs");
    require((input_embedding == nullptr) == (output_embedding == nullptr), "both sides embed");
    require(lengths[0] > 0 && count > 0, "the sizes are in range");
    for (const cudaDataType type : {input_type, output_type}) {
      require(is_complex(execution_type) &&
                  size_of(type) * (is_complex(type) ? 1 : 2) == size_of(execution_type),
              "it computes in the complex type of its sides");
    }
    plan.length = lengths[0];
    plan.count = count;
    plan.execution_type = execution_type;
    const long long half = (plan.length / 2) + 1;
    plan.input = side_of(input_type, is_complex(output_type) ? plan.length : half, input_embedding,
                         input_stride, input_distance);
    plan.output = side_of(output_type, is_complex(input_type) ? plan.length : half,
                          output_embedding, output_stride, output_distance);
    *work_bytes = plan.work_bytes();
  });
}

cufftResult cufftXtExec(cufftHandle handle, void* input, void* output, int direction) {
  return with_plan(__func__, handle, [&](Plan& plan) {
    require(plan.length > 0, "the plan has been made");
    require(input != output || plan.input == plan.output, "in place, the layouts are equal");
    require(direction == CUFFT_FORWARD ? is_complex(plan.output.type)
                                       : direction == CUFFT_INVERSE && is_complex(plan.input.type),
            "the direction goes with the types");
    plan.submit([=, kept = std::weak_ptr(plans()[handle]), work = plan.work] {
      require(!kept.expired(), "a plan lives until its transforms have run");
      kept.lock()->run(input, output, work, direction);
    });
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
