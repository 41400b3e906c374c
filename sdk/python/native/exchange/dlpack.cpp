// DLPack's capsules. The C API does the exchange itself, and tenon/_dlpack.py the negotiation.
#include <memory>
#include <tenon/error.hpp>
#include <tenon/handles.hpp>

#include "native/boundary/mail.hpp"
#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

/// DLTensor, which is only ever copied here.
using Description = std::array<std::uint64_t, 6>;

struct Versioned {
  static constexpr const char* fresh = "dltensor_versioned";
  static constexpr const char* used = "used_dltensor_versioned";

  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* context;
  void (*deleter)(Versioned* self);
  std::uint64_t flags;
  Description description;
};

struct Legacy {
  static constexpr const char* fresh = "dltensor";
  static constexpr const char* used = "used_dltensor";

  Description description;
  void* context;
  void (*deleter)(Legacy* self);
};

constexpr std::uint64_t is_copied = 2;

using Handle = std::unique_ptr<tenon_tensor, decltype(&tenon_release)>;

/// Calls the C API.
template <class Body>
void exchange(const Body& body) {
  const WithoutGil others;
  const tenon_status status = body();
  if (status == TENON_OUT_OF_MEMORY) {
    throw OutOfMemoryError(tenon_last_error());
  }
  if (status == TENON_DEVICE_LOST) {
    throw DeviceLostError(tenon_last_error());
  }
  if (status != TENON_OK) {
    throw nb::buffer_error(tenon_last_error());
  }
}

template <class Managed>
void give_back(Managed* managed) {
  if (managed->deleter != nullptr) {
    managed->deleter(managed);
  }
}

template <class Managed>
nb::object capsule_of(Managed* managed) {
  PyObject* capsule = PyCapsule_New(managed, Managed::fresh, [](PyObject* self) {
    // A consumer renames it, and then calls the deleter itself.
    if (PyCapsule_IsValid(self, Managed::fresh) != 0) {
      give_back(static_cast<Managed*>(PyCapsule_GetPointer(self, Managed::fresh)));
    }
  });
  if (capsule == nullptr) {
    give_back(managed);
  }
  return checked(capsule);
}

nb::object to_capsule(const Tensor& x, std::intptr_t stream, bool is_versioned, bool was_copied) {
  const Handle handle(to_handle(x), tenon_release);
  DLManagedTensorVersioned* exported = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python gives a stream as an integer.
  void* queue = reinterpret_cast<void*>(stream);
  exchange([&] { return tenon_to_dlpack_on(handle.get(), queue, &exported); });
  auto* managed = reinterpret_cast<Versioned*>(exported);
  managed->flags |= was_copied ? is_copied : 0;
  nb::object capsule =
      is_versioned ? capsule_of(managed)
                   : capsule_of(new Legacy{managed->description, managed, [](Legacy* self) {
                                             give_back(static_cast<Versioned*>(self->context));
                                             delete self;
                                           }});
  catch_up();
  return capsule;
}

template <class Managed>
Tensor taken_from(nb::handle capsule) {
  auto* source = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::fresh));
  // The producer's deleter may wait for the GIL, so it must not run where Tenon lets go.
  auto relay = std::make_unique<Versioned>(Versioned{
      .context = source, .deleter = [](Versioned* self) {
        release_later([theirs = static_cast<Managed*>(self->context)] { give_back(theirs); });
        delete self;
      }});
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (source->major != relay->major) {
      throw nb::buffer_error("from_dlpack: expected DLPack 1.x");
    }
    relay->flags = source->flags;
  }
  relay->description = source->description;
  // At once, since another thread may have the same capsule.
  PyCapsule_SetName(capsule.ptr(), Managed::used);
  Versioned* given = relay.release();
  tenon_tensor* made = nullptr;
  exchange([&] {
    const tenon_status status =
        tenon_from_dlpack(nullptr, reinterpret_cast<DLManagedTensorVersioned*>(given), &made);
    if (status != TENON_OK) {
      give_back(given);
    }
    return status;
  });
  return from_handle(Handle(made, tenon_release).get());
}

Tensor from_capsule(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), Versioned::fresh) != 0) {
    return taken_from<Versioned>(capsule);
  }
  if (PyCapsule_IsValid(capsule.ptr(), Legacy::fresh) != 0) {
    return taken_from<Legacy>(capsule);
  }
  throw nb::buffer_error("from_dlpack: expected a DLPack capsule that has not been used");
}

nb::tuple dlpack_device(const Tensor& x) {
  const Handle handle(to_handle(x), tenon_release);
  std::int32_t type = 0;
  std::int32_t index = 0;
  exchange([&] { return tenon_dlpack_device(handle.get(), &type, &index); });
  return nb::make_tuple(type, index);
}

std::intptr_t stream_of(const char* device) {
  void* queue = nullptr;
  exchange([&] { return tenon_runtime_queue(nullptr, device, &queue); });
  return reinterpret_cast<std::intptr_t>(queue);
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  module.def("to_capsule", to_capsule);
  module.def("from_capsule", from_capsule);
  module.def("dlpack_device", dlpack_device);
  module.def("stream_of", stream_of);
}

}  // namespace tenon::python
