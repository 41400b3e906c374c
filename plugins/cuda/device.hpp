// One opened CUDA device.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compile/compiler.hpp"
#include "driver/pool.hpp"
#include "driver/staging.hpp"
#include "driver/traits.hpp"
#include "gpu/device.hpp"
#include "libraries/blas.hpp"
#include "libraries/fourier.hpp"
#include "libraries/solver.hpp"

namespace tenon::cuda {

class Device final : public gpu::Device {
 public:
  explicit Device(const tenon_open_args& args);
  ~Device() override;

  [[nodiscard]] const std::string& capabilities() const override { return capabilities_; }
  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] const Location& nvrtc() const { return nvrtc_; }

  void* allocate(std::uint64_t bytes) override;
  void release(void* buffer) noexcept override;
  void upload(void* buffer, std::uint64_t offset, const void* source, std::uint64_t bytes) override;
  void download(void* target, void* buffer, std::uint64_t offset, std::uint64_t bytes) override;
  void synchronize() override;
  void empty_pools() override;
  void report_memory(tenon_usage& usage) override;
  [[nodiscard]] std::int64_t misalignment_of(void* buffer) const override;
  void dispatch(gpu::Kernel& kernel, const gpu::Launch& launch, std::int64_t groups,
                double work) override;

  /// Like all that queues work, these throw if the device is lost.
  [[nodiscard]] const Context& context() { return engine().context; }
  [[nodiscard]] const Stream& stream() { return engine().stream; }

  /// Each is opened at first need. Null if it is missing, and the shared kernels then serve.
  Blas* blas() { return opened(engine().blas, cublas_); }
  Fourier* fourier() { return opened(engine().fourier, cufft_); }
  Solver* solver() { return opened(engine().solver, cusolver_); }

  /// Runs `body`, and if memory may be short, once more after giving back all that can be spared.
  /// The libraries often report a lack of memory as an internal error, so any failure counts.
  template <class Body>
  auto with_room(const Body& body) {
    try {
      return body();
    } catch (const plugin::Failure& failure) {
      if (failure.status() != TENON_OUT_OF_MEMORY && failure.status() != TENON_FAILED) {
        throw;
      }
    }
    forget_tables();
    empty_pools();
    return body();
  }

 private:
  /// What lives in the context, which is current when this is made and destroyed.
  struct Engine {
    Engine(const Context& primary, const tenon_open_args& args);

    const Context& context;
    Stream stream;
    Pool pool;
    Staging staging;
    std::optional<Blas> blas;
    std::optional<Fourier> fourier;
    std::optional<Solver> solver;
  };

  Engine& engine();
  void enter() override;
  void leave() noexcept override;
  std::unique_ptr<gpu::Kernel> build(const gpu::Launch& launch) override;
  std::string compile(const std::string& source);
  [[nodiscard]] std::string describe() const;

  template <class Wrapper>
  Wrapper* opened(std::optional<Wrapper>& wrapper, Location& location);

  Traits traits_;
  Location nvrtc_ = Compiler::locate();
  Location cublas_ = Blas::locate();
  Location cufft_ = Fourier::locate();
  Location cusolver_ = Solver::locate();
  bool uses_libraries_;
  std::string capabilities_;
  std::optional<Compiler> compiler_;
  /// Made at first need: a context is slow to start and holds much memory, and `auto` opens a
  /// device merely to learn what it is.
  std::optional<Context> context_;
  std::optional<Engine> engine_;
  std::vector<std::uint64_t> parameter_;
};

}  // namespace tenon::cuda
