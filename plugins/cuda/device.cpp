#include "device.hpp"

#include <fmt/core.h>

#include <cstring>

#include "compile/text.hpp"
#include "gpu/table.hpp"

namespace tenon::cuda {
namespace {

struct Kernel final : gpu::Kernel {
  Kernel(const std::string& image, const std::string& name) {
    CUmodule loaded = nullptr;
    check(driver().cuModuleLoadData(&loaded, image.data()), "loading a kernel");
    module.reset(loaded);
    check(driver().cuModuleGetFunction(&function, loaded, name.c_str()), "finding a kernel");
  }

  Owned<CUmodule, &Driver::cuModuleUnload> module;
  CUfunction function = nullptr;
};

}  // namespace

Device::Engine::Engine(const Context& primary, const tenon_open_args& args)
    : context(primary),
      stream(primary, args.native_queue),
      pool(stream, args.memory_limit),
      staging(stream) {}

Device::Device(const tenon_open_args& args)
    : gpu::Device(args),
      traits_(args.device_index),
      uses_libraries_(!gpu::read_switch(args, "own_kernels")) {
  limits_.subgroup_size = 32;
  limits_.shared_bytes = 48 << 10;
  limits_.vector_bytes = 16;
  limits_.groups = traits_.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  capabilities_ = describe();
  if (args.native_queue != nullptr) {
    const gpu::Session session(*this);
    engine();  // A wrong stream is refused now.
  }
}

Device::~Device() {
  tenon_error ignored{sizeof ignored};
  const bool is_entered = plugin::guard(&ignored, [&] { Device::enter(); }) == TENON_OK;
  if (engine_) {
    engine_->stream.drain();
  }
  forget_tables();
  forget_kernels();
  engine_.reset();
  if (is_entered) {
    Device::leave();
  }
}

std::string Device::describe() const {
  std::string more = traits_.describe() + R"(, "libraries": {)";
  for (const Location* library : {&nvrtc_, &cublas_, &cufft_, &cusolver_}) {
    const std::string state = library->is_found() ? library->file : "missing: " + library->problem;
    more += fmt::format(R"({}"{}": {})", library == &nvrtc_ ? "" : ", ", library->title,
                        gpu::json_string(state));
  }
  more += "}";
  if (!uses_libraries_ || !cusolver_.is_found()) {
    more += R"(, "slots": {"qr": [], "eigh": [], "eig": [], "svd": []})";
  }
  // Without a compiler, `supports` has something to say about every slot.
  return gpu::describe(limits_, more, !nvrtc_.is_found());
}

void Device::enter() {
  if (context_) {
    context_->push();
  }
}

void Device::leave() noexcept {
  if (context_) {
    Context::pop();
  }
}

Device::Engine& Device::engine() {
  require_alive();
  if (!context_) {
    try {
      context_.emplace(traits_.device).push();
    } catch (...) {
      context_.reset();
      throw;
    }
  }
  return engine_ ? *engine_ : engine_.emplace(*context_, args());
}

template <class Wrapper>
Wrapper* Device::opened(std::optional<Wrapper>& wrapper, Location& location) {
  if (!wrapper && uses_libraries_ && location.is_found()) {
    try {
      with_room([&] { wrapper.emplace(location, stream()); });
    } catch (const plugin::Failure& failure) {
      if (failure.status() != TENON_UNAVAILABLE) {
        throw;
      }
      location.problem = failure.what();
      const std::string text = fmt::format("{} does not load, so slower kernels stand in: {}",
                                           location.title, location.problem);
      args().log(args().host, TENON_LOG_WARNING, text.c_str());
    }
  }
  return wrapper ? &*wrapper : nullptr;
}

template Blas* Device::opened(std::optional<Blas>&, Location&);
template Fourier* Device::opened(std::optional<Fourier>&, Location&);
template Solver* Device::opened(std::optional<Solver>&, Location&);

void* Device::allocate(std::uint64_t bytes) {
  Pool& pool = engine().pool;
  if (Block* block = pool.reuse(bytes)) {
    return block;
  }
  Block* block = with_room([&] { return pool.grow(bytes); });
  ++counts.system_allocations;
  return block;
}

void Device::release(void* buffer) noexcept { engine_->pool.release(&block_of(buffer)); }

std::int64_t Device::misalignment_of(void* buffer) const {
  return static_cast<std::int64_t>(block_of(buffer).address % 16);
}

void Device::upload(void* buffer, std::uint64_t offset, const void* source, std::uint64_t bytes) {
  engine().staging.upload(block_of(buffer).address + offset, static_cast<const std::byte*>(source),
                          bytes);
}

void Device::download(void* target, void* buffer, std::uint64_t offset, std::uint64_t bytes) {
  engine().staging.download(static_cast<std::byte*>(target), block_of(buffer).address + offset,
                            bytes);
}

void Device::synchronize() {
  require_alive();
  if (engine_) {
    engine_->stream.synchronize();
  }
}

void Device::empty_pools() {
  if (engine_) {
    if (engine_->fourier) {
      engine_->fourier->forget_plans();
    }
    engine_->pool.free_idle();
  }
}

void Device::report_memory(tenon_usage& usage) {
  if (engine_) {
    engine_->pool.report(usage);
  }
}

std::string Device::compile(const std::string& source) {
  if (!nvrtc_.is_found()) {
    plugin::decline("NVRTC is missing: " + nvrtc_.problem);
  }
  if (!compiler_) {
    compiler_.emplace(nvrtc_, traits_.architecture);
  }
  const std::string key = compiler_->identity() + source;
  if (std::optional<std::string> image = disk_cache_.load(key)) {
    return std::move(*image);
  }
  try {
    std::string image = compiler_->compile(source);
    ++counts.compilations;
    disk_cache_.store(key, image);
    return image;
  } catch (const plugin::Failure& failure) {
    args().log(args().host, TENON_LOG_DEBUG, fmt::format("{}\n{}", failure.what(), key).c_str());
    throw;
  }
}

std::unique_ptr<gpu::Kernel> Device::build(const gpu::Launch& launch) {
  const std::string image = compile(write_kernel(launch));
  return with_room([&] { return std::make_unique<Kernel>(image, kernel_name(launch)); });
}

void Device::dispatch(gpu::Kernel& kernel, const gpu::Launch& launch, std::int64_t groups,
                      double /*work*/) {
  parameter_.clear();
  for (const gpu::Operand& operand : launch.operands()) {
    parameter_.push_back(block_of(operand.buffer).address + operand.start);
  }
  const std::vector<std::uint32_t>& words = launch.words();
  parameter_.resize(parameter_.size() + ((words.size() + 1) / 2));
  std::memcpy(&parameter_[launch.operands().size()], words.data(), 4 * words.size());
  void* parameter = parameter_.data();
  // A kernel's first launch may have to load it, and to make room for its threads' stacks.
  with_room([&] {
    check(driver().cuLaunchKernel(static_cast<Kernel&>(kernel).function, groups, 1, 1,
                                  limits_.group_size, 1, 1, 0, stream().get(), &parameter, nullptr),
          "launching a kernel");
  });
  ++counts.submissions;
}

}  // namespace tenon::cuda
