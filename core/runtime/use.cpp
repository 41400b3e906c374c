#include <tenon/backend.hpp>
#include <tenon/runtime.hpp>

#include "routing/request.hpp"
#include "tensor/internal.hpp"

namespace tenon {

using core::Internal;

Use::Use(Runtime runtime, const core::Scope& scope)
    : runtime_(std::move(runtime)), outer_(std::exchange(core::current_scope(), scope)) {}

Use::~Use() { core::current_scope() = outer_; }

Use use(const Runtime& runtime) { return Internal::use(runtime, {&Internal::host(runtime)}); }

Use use(std::string_view backend) {
  const std::shared_ptr<core::Host> host = core::current_host();
  return Internal::use(Internal::runtime(host), {host.get(), host->find(backend)});
}

Use use(const Backend& backend) {
  return Internal::use(backend.runtime(),
                       {&Internal::host(backend.runtime()), Internal::device(backend)});
}

}  // namespace tenon
