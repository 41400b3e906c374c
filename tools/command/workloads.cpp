#include "workloads.hpp"

#include <tenon/tenon.hpp>

namespace tenon::command {
namespace {

using Complex = std::complex<double>;

Tensor sum_of_two(Operands& in) { return in.a + in.b; }
Tensor product_of_two(Operands& in) { return in.a * in.b; }
Tensor axpy(Operands& in) { return in.a * 2 + in.b; }
Tensor pipeline(Operands& in) { return (in.a * 2 + 1) / sum(in.a * 2 + 1); }
Tensor mean_power(Operands& in) { return mean(pow(abs(in.a), 2), 0); }
Tensor matrix_product(Operands& in) { return matmul(in.a, in.b); }
Tensor batched_matrix_vector(Operands& in) { return einsum("tnm,tm->tn", in.a, in.b); }
Tensor tall_product(Operands& in) { return einsum("tm,mk->tk", in.a, in.b); }
Tensor normals(Operands& in) { return randn(in.generator, {4'000'000}); }
Tensor transform(Operands& in) { return fft(in.a); }
Tensor factor(Operands& in) { return cholesky(in.a); }

Tensor transcendental(Operands& in) {
  const Tensor& x = in.a;
  return sin(x) * exp(-x * x) + log(1 + x * x);
}

/// One Euler-Maruyama step of a Kerr oscillator.
Tensor kerr_step(const Tensor& a, const Tensor& w) {
  return a +
         (Complex(0.5, -1) - Complex(1, 0.3) * (real(a) * real(a) + imag(a) * imag(a))) * a * 1e-3 +
         0.03 * (w[0] + Complex(0, 1) * w[1]);
}

Tensor sde(Operands& in) {
  Tensor a = in.a;
  for (int step = 0; step < 100; ++step) {
    a = kerr_step(a, randn(in.generator, {2, a.size(0), a.size(1)}));
  }
  return a;
}

Tensor small_chain(Operands& in) {
  Tensor a = in.a;
  for (int step = 0; step < 1000; ++step) {
    a = a + in.b;
  }
  return a;
}

Tensor make_input(const InputSpec& spec, Generator& generator) {
  Tensor x = randn(generator, spec.shape, spec.dtype);
  if (is_complex(spec.dtype)) {
    x = x * std::sqrt(2.0);  // Each part has variance 1.
  }
  if (spec.positive_definite) {
    x = matmul(x, swapaxes(x, -1, -2)) + x.size(-1) * eye(x.size(-1));
  }
  x.synchronize();
  return x;
}

}  // namespace

std::vector<Workload> all_workloads() {
  const InputSpec image{float32, {2000, 2000}};
  const InputSpec matrix{float32, {1000, 1000}};
  const InputSpec noise{float64, {100'000, 8}};
  const InputSpec tiny{float64, {16}};
  std::vector<Workload> all{
      {"add", "a + b", {image, image}, sum_of_two},
      {"axpy", "a*2 + b", {image, image}, axpy},
      {"pipeline", "(a*2 + 1) / sum(a*2 + 1)", {image}, pipeline},
      {"transcendental",
       "sin(a)*exp(-a*a) + log(1 + a*a)",
       {{float64, {4'000'000}}},
       transcendental},
      {"mean0", "mean(abs(a)**2, 0)", {{complex128, {2048, 1024}}}, mean_power},
      {"matmul", "a @ b", {matrix, matrix}, matrix_product},
      {"tnm,tm->tn", "einsum", {{complex128, {100'000, 4, 8}}, noise}, batched_matrix_vector},
      {"tm,mk->tk", "einsum", {noise, {float64, {8, 8}}}, tall_product},
      {"randn", "4,000,000 float64 normals", {}, normals},
      {"fft", "fft(a)", {{complex128, {1024, 1024}}}, transform},
      {"cholesky_batch", "cholesky(a)", {{float64, {20'000, 8, 8}, true}}, factor},
      {"cholesky", "cholesky(a)", {{float64, {1000, 1000}, true}}, factor},
      {"sde", "100 noisy steps of a Kerr oscillator", {{complex128, {20'000, 2}}}, sde},
      {"small_x1000", "a = a + b, 1000 times", {tiny, tiny}, small_chain},
  };
  for (const Workload& base : {all[0], Workload{"multiply", "a * b", {}, product_of_two}, all[1]}) {
    for (const std::int64_t side : {100, 500, 1000, 2000}) {
      const InputSpec input{float32, {side, side}};
      all.push_back(
          {base.name + '_' + std::to_string(side), base.formula, {input, input}, base.run});
    }
  }
  return all;
}

Operands make_operands(const Workload& workload) {
  Generator generator = rng(0);
  const auto input = [&](std::size_t i) {
    return i < workload.inputs.size() ? make_input(workload.inputs[i], generator) : Tensor();
  };
  return {input(0), input(1), rng(1)};
}

}  // namespace tenon::command
