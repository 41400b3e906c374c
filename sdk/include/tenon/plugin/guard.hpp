// For plugins in C++: exceptions become statuses at the boundary.
#pragma once

#include <tenon/plugin.h>

#include <exception>
#include <new>
#include <stdexcept>
#include <string>

namespace tenon::plugin {

/// Thrown inside a slot to return a particular status.
class Failure : public std::runtime_error {
 public:
  Failure(tenon_status status, const std::string& why) : std::runtime_error(why), status_(status) {}
  [[nodiscard]] tenon_status status() const noexcept { return status_; }

 private:
  tenon_status status_;
};

/// Passes the call on to another backend. Only before an output has been written.
[[noreturn]] inline void decline(const std::string& why) { throw Failure(TENON_DECLINED, why); }

/// Runs `body`, and reports what it throws as a status and a message.
template <class Body>
tenon_status guard(tenon_error* error, Body&& body) noexcept {
  try {
    body();
    return TENON_OK;
  } catch (const Failure& failure) {
    return tenon_fail(error, failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return tenon_fail(error, TENON_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& exception) {
    return tenon_fail(error, TENON_FAILED, exception.what());
  } catch (...) {
    return tenon_fail(error, TENON_FAILED, "unknown exception");
  }
}

/// Makes a slot from `void body(Device&, const tenon_call&)`: `table.fft = kernel<Device, fft>`.
template <class Device, void (*body)(Device&, const tenon_call&)>
tenon_status kernel(void* device, const tenon_call* call, tenon_error* error) noexcept {
  return guard(error, [&] { body(*static_cast<Device*>(device), *call); });
}

/// The same for a plugin without `open`, from `void body(const tenon_call&)`.
template <void (*body)(const tenon_call&)>
tenon_status stateless_kernel(void* /*device*/, const tenon_call* call,
                              tenon_error* error) noexcept {
  return guard(error, [&] { body(*call); });
}

}  // namespace tenon::plugin
