// GCC emulates thread_local here, and at a thread's end frees each variable before it runs the
// destructor (GCC bug 83562). So a binary's own variables are kept by this file instead.
#include <malloc.h>
#include <windows.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

/// What the compiler emits for each thread_local.
struct Variable {
  std::size_t size;
  std::size_t alignment;
  std::atomic<std::size_t> number;  ///< 0 until the first use.
  const void* initial;              ///< Null for zeros.
};

struct Destructor {
  void (*function)(void*);
  void* object;
};

struct Thread {
  std::vector<void*> copies;  ///< By the variable's number.
  std::vector<Destructor> destructors;
};

void WINAPI end_thread(void* data) {
  auto* const thread = static_cast<Thread*>(data);
  // A destructor may add others.
  while (!thread->destructors.empty()) {
    const Destructor last = thread->destructors.back();
    thread->destructors.pop_back();
    last.function(last.object);
  }
  for (void* copy : thread->copies) {
    _aligned_free(copy);
  }
  delete thread;
}

Thread& this_thread() {
  static const DWORD slot = FlsAlloc(end_thread);
  auto* thread = static_cast<Thread*>(FlsGetValue(slot));
  if (thread == nullptr) {
    thread = new Thread;
    if (!FlsSetValue(slot, thread)) {
      std::abort();
    }
  }
  return *thread;
}

/// Where this binary is loaded. It then stays, since `end_thread` may be called at any time.
std::uintptr_t pin_self() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&end_thread), &module);
  return reinterpret_cast<std::uintptr_t>(module);
}

/// The C++ library's variables, such as those of std::call_once, must stay where it looks for them.
bool is_own(const Variable* variable) {
  static const std::uintptr_t start = pin_self();
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      start + reinterpret_cast<const IMAGE_DOS_HEADER*>(start)->e_lfanew);
  return reinterpret_cast<std::uintptr_t>(variable) - start < headers->OptionalHeader.SizeOfImage;
}

void* new_copy(const Variable& variable) {
  void* copy = _aligned_malloc(variable.size, variable.alignment);
  if (copy == nullptr) {
    std::abort();  // As GCC's own does: the caller cannot be told.
  }
  return variable.initial != nullptr ? std::memcpy(copy, variable.initial, variable.size)
                                     : std::memset(copy, 0, variable.size);
}

}  // namespace

// The linker sends each call of a function to the __wrap_ of that name.
extern "C" void* __real___emutls_get_address(Variable* variable);

extern "C" void* __wrap___emutls_get_address(Variable* variable) {
  if (!is_own(variable)) {
    return __real___emutls_get_address(variable);
  }
  static std::atomic<std::size_t> count = 0;
  if (std::size_t none = 0; variable->number == 0) {
    variable->number.compare_exchange_strong(none, ++count);
  }
  const std::size_t number = variable->number;
  std::vector<void*>& copies = this_thread().copies;
  if (copies.size() <= number) {
    copies.resize(number + 1);
  }
  if (copies[number] == nullptr) {
    copies[number] = new_copy(*variable);
  }
  return copies[number];
}

extern "C" int __wrap___cxa_thread_atexit(void (*function)(void*), void* object, void* /*binary*/) {
  this_thread().destructors.push_back({function, object});
  return 0;
}
