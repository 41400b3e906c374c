// What a thread keeps of the tensors that it has freed, for those that it makes next. That spares a
// small call the heap and two atomic writes, which together cost more than its arithmetic.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

namespace tenon::core {

class Host;

class Spares {
 public:
  /// All blocks of one kind have one size.
  enum class Kind { handle, storage };

  static void* allocate(Kind kind, std::size_t bytes) {
    Spares* own = of_this_thread();
    return own != nullptr && own->blocks(kind).count != 0 ? own->blocks(kind).pop()
                                                          : ::operator new(bytes);
  }
  static void release(Kind kind, void* block) noexcept {
    Spares* own = of_this_thread();
    if (own != nullptr && keeps_blocks && own->blocks(kind).has_room()) {
      own->blocks(kind).push(block);
    } else {
      ::operator delete(block);
    }
  }

  /// Null if this thread has no reference to that host to spare.
  static std::shared_ptr<Host> reference_to(const Host* host) noexcept {
    Spares* own = of_this_thread();
    return own != nullptr && own->host_ == host && own->references_.count != 0
               ? own->references_.pop()
               : nullptr;
  }
  /// Takes the reference if it is to the lasting host.
  static void offer(std::shared_ptr<Host>& reference) noexcept {
    if (Spares* own = of_this_thread()) {
      if (own->host_ != lasting_host()) {
        own->drop_references();
      }
      if (own->host_ == reference.get() && own->references_.has_room()) {
        own->references_.push(std::move(reference));
      }
    }
  }

  /// The default host, which lives on anyway. Once it is replaced, this thread lets go of it at
  /// once, and any other when it next frees a tensor, or ends.
  static void set_lasting_host(const Host* host) noexcept;
  static const Host* lasting_host() { return lasting.load(std::memory_order_acquire); }

  Spares(const Spares&) = delete;
  Spares& operator=(const Spares&) = delete;

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr bool keeps_blocks = false;
#else
  static constexpr bool keeps_blocks = true;
#endif

  template <class T>
  struct Stack {
    [[nodiscard]] bool has_room() const { return count != items.size(); }
    void push(T item) { items[count++] = std::move(item); }
    T pop() { return std::move(items[--count]); }

    std::size_t count = 0;
    std::array<T, 32> items{};
  };

  Spares() = default;
  ~Spares();

  /// Null while the thread ends.
  static Spares* of_this_thread() noexcept { return current != nullptr ? current : start(); }
  static Spares* start() noexcept;
  Stack<void*>& blocks(Kind kind) { return blocks_[static_cast<std::size_t>(kind)]; }
  void drop_references() noexcept;

  static thread_local constinit Spares* current;
  static constinit std::atomic<const Host*> lasting;

  const Host* host_ = nullptr;  ///< What `references_` refer to.
  Stack<std::shared_ptr<Host>> references_;
  std::array<Stack<void*>, 2> blocks_;
};

/// Keeps a host alive, with one of the thread's spare references where it has one.
class HostReference {
 public:
  HostReference() = default;
  HostReference(std::shared_ptr<Host>&& host) : host_(std::move(host)) {}
  HostReference(const std::shared_ptr<Host>& host) : host_(Spares::reference_to(host.get())) {
    if (host_ == nullptr) {
      host_ = host;
    }
  }
  HostReference(const HostReference& other) : HostReference(other.host_) {}
  HostReference(HostReference&&) noexcept = default;
  HostReference& operator=(HostReference other) noexcept {
    host_.swap(other.host_);
    return *this;
  }
  ~HostReference() {
    if (host_ != nullptr) {
      Spares::offer(host_);
    }
  }

  [[nodiscard]] const std::shared_ptr<Host>& get() const { return host_; }

 private:
  std::shared_ptr<Host> host_;
};

}  // namespace tenon::core
