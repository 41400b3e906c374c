// A device's primary context, which the embedding program may use too, and a stream in it.
#pragma once

#include <cstdint>
#include <memory>

#include "driver/api.hpp"

namespace tenon::cuda {

/// Owns what a function of the driver has made, and gives it to `destroy` in the end.
template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const { (driver().*destroy)(handle); }
};
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

/// It may be destroyed before it is reached.
using Event = Owned<CUevent, &Driver::cuEventDestroy>;

/// In the current context.
Event make_event();

/// DLPack's stream -1, by which a library asks for no ordering. The driver would follow it as an
/// address.
inline bool is_no_stream(const void* stream) {
  return reinterpret_cast<std::intptr_t>(stream) == -1;
}

class Context {
 public:
  explicit Context(CUdevice device);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] CUcontext get() const { return handle_; }
  /// Makes it this thread's current one, until `pop` puts the earlier one back.
  void push() const;
  static void pop() noexcept;

 private:
  CUdevice device_;
  CUcontext handle_ = nullptr;
};

/// Its context is current in every call.
class Stream {
 public:
  /// Uses the embedder's stream, or makes one if that is null.
  Stream(const Context& context, void* given);

  [[nodiscard]] CUstream get() const { return handle_; }
  void synchronize() const;
  /// The same for a destructor.
  void drain() const noexcept;
  /// The present end of the stream.
  [[nodiscard]] Event mark() const { return mark(handle_); }
  void wait_for(CUevent event) const { hold_back(handle_, event); }

  /// As in the extension "native".
  void hand_over(CUstream other) const { hold_back(other, mark().get()); }
  void take_over(CUstream other) const { wait_for(mark(other).get()); }
  /// Holds later work back until the work so far on every stream of the context is done.
  void take_over_all() const;

 private:
  static Event mark(CUstream stream);
  static void hold_back(CUstream stream, CUevent event);

  const Context& context_;
  Owned<CUstream, &Driver::cuStreamDestroy> own_;
  CUstream handle_;
};

}  // namespace tenon::cuda
