#include "plugins/device.hpp"

#include <algorithm>

#include "plugins/interruption.hpp"
#include "plugins/signature.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// A program that meets ever new shapes must not grow without bound.
constexpr std::size_t most_answers = 4096;

/// Those that take longer than a few passes over memory. The host calls them under no lock.
constexpr std::array long_slots{TENON_SLOT_MATMUL,   TENON_SLOT_EINSUM, TENON_SLOT_CONVOLVE,
                                TENON_SLOT_CHOLESKY, TENON_SLOT_SOLVE,  TENON_SLOT_INV,
                                TENON_SLOT_DET,      TENON_SLOT_LU,     TENON_SLOT_QR,
                                TENON_SLOT_EIGH,     TENON_SLOT_EIG,    TENON_SLOT_SVD};

}  // namespace

void Counter::add_shared(std::int64_t amount) {
  shared_.fetch_add(amount, std::memory_order_relaxed);
  if (std::thread::id nobody; owner_.load(std::memory_order_relaxed) == nobody) {
    owner_.compare_exchange_strong(nobody, std::this_thread::get_id());
  }
}

std::string Message::text() const {
  const char* end = std::find(std::begin(error_.message), std::end(error_.message), '\0');
  return end == error_.message ? "no reason given" : std::string(error_.message, end);
}

std::string device_prefix(const PluginFile& plugin) {
  if (plugin.table.device_prefix != nullptr) {
    return plugin.table.device_prefix;
  }
  const bool on_host = plugin.rejection.empty() && plugin.table.memory == TENON_MEMORY_HOST;
  return on_host ? "cpu" : plugin.name;
}

Device::Device(const PluginFile& plugin, DeviceSettings settings, const Config& config)
    : plugin_(plugin), settings_(std::move(settings)), config_(config) {
  const std::string prefix = device_prefix(plugin);
  name_ = prefix == "cpu" && index() == 0 ? prefix : fmt::format("{}:{}", prefix, index());
  if (!config.cache_dir.empty()) {
    cache_dir_ = config.cache_dir + "/" + plugin.name;
  }
  args_.struct_size = sizeof args_;
  args_.device_index = index();
  args_.threads = settings_.threads;
  args_.memory_limit = settings_.memory_limit;
  args_.cache_dir = cache_dir_.empty() ? nullptr : cache_dir_.c_str();
  args_.native_queue = settings_.native_queue;
  args_.host = this;
  args_.param = [](void* host, const char* key) -> const char* {
    const auto& params = static_cast<Device*>(host)->settings_.params;
    const auto found = params.find(key);
    return found == params.end() ? nullptr : found->second.c_str();
  };
  args_.log = [](void* host, std::int32_t level, const char* message) {
    const Device& device = *static_cast<Device*>(host);
    device.config_.log(static_cast<LogLevel>(std::clamp<int>(level, 0, TENON_LOG_ERROR)),
                       fmt::format("{}: {}", device.backend(), message));
  };
  args_.trace = [](void* host, const char* category, const char* name, std::int64_t nanoseconds) {
    const Device& device = *static_cast<Device*>(host);
    if (device.trace() != nullptr) {
      device.trace()->add({.category = category,
                           .name = name,
                           .backend = device.backend(),
                           .start = Trace::now() - std::chrono::nanoseconds(nanoseconds)});
    }
  };
  if (config.check_interrupt && !has_own_memory()) {
    args_.is_interrupted = [](void* /*host*/) { return Interruption::has_come() ? 1 : 0; };
    for (const tenon_slot slot : long_slots) {
      interruptible_.set(slot);
    }
  }
}

Device::~Device() {
  if (must_close_ && table().close != nullptr) {
    table().close(handle_);
  }
}

const std::string& Device::name() {
  available();
  return name_;
}

bool Device::try_to_open() {
  std::call_once(opening_, [this] { state_ = open(); });
  if (state_ == State::misconfigured) {
    throw ConfigError(problem_);
  }
  return is_open();
}

Device::State Device::give_up(State state, std::string problem) {
  problem_ = std::move(problem);
  return state;
}

Device::State Device::open() {
  if (!plugin_.rejection.empty()) {
    return give_up(State::rejected, plugin_.rejection);
  }
  Message message;
  std::int32_t count = 1;
  if (table().device_count != nullptr && table().device_count(&count, message) != TENON_OK) {
    return give_up(State::unavailable, message.text());
  }
  if (index() >= count) {
    return give_up(State::unavailable,
                   fmt::format("there is no device {} (it has {})", index(), count));
  }
  const tenon_status status =
      table().open == nullptr ? TENON_OK : table().open(&args_, &handle_, message);
  if (status == TENON_BAD_PARAM) {
    return give_up(State::misconfigured,
                   fmt::format("params of {}: {}", backend(), message.text()));
  }
  if (status != TENON_OK) {
    return give_up(State::unavailable, message.text());
  }
  must_close_ = true;
  if (const char* own = table().device != nullptr ? table().device(handle_) : nullptr) {
    name_ = own;
  }
  try {
    const char* json = table().capabilities != nullptr ? table().capabilities(handle_) : nullptr;
    declared_ = read_declaration(json, table(), name_);
  } catch (const PluginError& error) {
    return give_up(State::rejected, error.what());
  }
  return State::open;
}

std::string Device::ask(tenon_call call) {
  call.flags = settings_.flags;
  // Reused, so that a remembered answer costs no allocation.
  thread_local std::string key;
  write_signature(call, key);
  {
    const std::lock_guard lock(answers_mutex_);
    if (const auto found = answers_.find(key); found != answers_.end()) {
      return found->second;
    }
  }
  Message message;
  const tenon_status status = heed(table().supports(handle_, &call, message), message);
  std::string answer = status == TENON_OK ? "" : message.text();
  if (status != TENON_OK && status != TENON_DECLINED) {
    return answer;  // Trouble of the moment says nothing about the next call.
  }
  const std::lock_guard lock(answers_mutex_);
  if (answers_.size() >= most_answers) {
    answers_.clear();
  }
  answers_.emplace(key, answer);
  return answer;
}

tenon_status Device::run_interruptibly(const tenon_call& call, Message& message) {
  const Interruption interruption(config_.check_interrupt);
  const tenon_status status = run(tenon_call(call), message);
  interruption.rethrow_if_any();
  return status;
}

void Device::synchronize() {
  if (table().synchronize != nullptr) {
    Message message;
    check(table().synchronize(handle_, message), "synchronize", message);
  }
}

void Device::empty_cache() {
  if (table().empty_cache != nullptr) {
    table().empty_cache(handle_);
  }
}

void Device::upload(void* buffer, std::int64_t offset, const void* source, std::int64_t bytes) {
  const Trace::Time start = Trace::start(trace());
  Message message;
  check(table().array(handle_, buffer, offset, source, bytes, message), "array", message);
  note_transfer("to device", bytes, start);
}

void Device::download(void* target, void* buffer, std::int64_t offset, std::int64_t bytes) {
  const Trace::Time start = Trace::start(trace());
  Message message;
  tenon_status status = table().to_host(handle_, target, buffer, offset, bytes, message);
  // No other backend can stand in for this, and a buffer that is spoilt fails again.
  if (status != TENON_OK && status != TENON_DEVICE_LOST) {
    status = table().to_host(handle_, target, buffer, offset, bytes, message);
  }
  check(status, "to_host", message);
  note_transfer("to host", bytes, start);
}

bool Device::copy_from(Device& peer, void* buffer, void* source, std::int64_t bytes) {
  const Trace::Time start = Trace::start(trace());
  // A failure does not say which of the two is at fault. The way through the host does.
  if (&peer.table() != &table() || table().to_device == nullptr ||
      table().to_device(handle_, buffer, peer.handle_, source, bytes, Message()) != TENON_OK) {
    return false;
  }
  note_transfer("between devices", bytes, start);
  return true;
}

void Device::note_transfer(std::string_view name, std::int64_t bytes, Trace::Time start) {
  counters.transfers.add();
  counters.transferred_bytes.add(bytes);
  if (trace() != nullptr) {
    trace()->add({"transfer",
                  name,
                  backend(),
                  start,
                  {{"device", name_}, {"bytes", std::to_string(bytes), true}}});
  }
}

const tenon_native_table* Device::native() const {
  const void* found = table().extension != nullptr ? table().extension("native") : nullptr;
  return static_cast<const tenon_native_table*>(found);
}

void Device::note_loss(const Message& message) {
  std::call_once(losing_, [&] {
    state_ = give_up(State::lost, fmt::format("{} was lost: {}", name_, message.text()));
  });
}

void Device::check(tenon_status status, std::string_view doing, const Message& message) {
  switch (heed(status, message)) {
    case TENON_OK:
      return;
    case TENON_OUT_OF_MEMORY:
      fail<OutOfMemoryError>("{}: {} is out of memory: {}", doing, backend(), message.text());
    case TENON_DEVICE_LOST:
      fail<DeviceLostError>("{}: {} lost {}: {}", doing, backend(), name_, message.text());
    default:
      fail<PluginError>("{}: {} failed: {}", doing, backend(), message.text());
  }
}

}  // namespace tenon::core
