// The default runtime: its configuration, its choice of backend and its counters.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <tenon/backend.hpp>
#include <tenon/named.hpp>
#include <tenon/runtime.hpp>

#include "native/boundary/interrupt.hpp"
#include "native/boundary/mail.hpp"
#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

void start(const std::optional<nb::bytes>& file, const std::vector<nb::bytes>& plugins,
           const nb::dict& settings) {
  Config config = Config::load(file ? std::optional(path_in(*file)) : std::nullopt);
  for (const auto& [key, yaml] : settings) {
    config.set(nb::cast<std::string>(key), nb::cast<std::string>(yaml));
  }
  for (const nb::bytes& path : plugins) {
    config.plugin_paths.push_back(path_in(path));
  }
  config.log = log_later;
  config.check_interrupt = check_interrupt;
  run([&] { set_default_runtime(Runtime(std::move(config))); });
}

nb::dict settings_in_force() {
  nb::dict settings;
  for (const Setting& setting : default_runtime().config().settings()) {
    settings[setting.key.c_str()] = setting.value;
  }
  return settings;
}

/// Of this thread, innermost last. They are never destroyed with it, which would be outermost
/// first.
std::vector<const Use*>& open_scopes() {
  thread_local std::vector<const Use*> scopes;
  return scopes;
}

void enter_scope(const std::string& backend) {
  open_scopes().push_back(run([&] { return new Use(use(backend)); }, false));
}

void leave_scope() {
  if (open_scopes().empty()) {
    raise(PyExc_RuntimeError, "use: the block began on another thread");
  }
  delete open_scopes().back();
  open_scopes().pop_back();
}

nb::tuple describe_backend(const std::optional<std::string>& name) {
  const auto [backend, device, capabilities] = run([&] {
    const Backend found = name ? default_runtime().backend(*name) : default_runtime().backend();
    return std::array{found.backend_name(), found.device(), found.capabilities().json};
  });
  return nb::make_tuple(backend, device, capabilities);
}

template <void (Runtime::*Method)() const>
void on_default() {
  run([] { (default_runtime().*Method)(); });
}

}  // namespace

void bind_runtime(nb::module_& module) {
  using Text = const std::string&;
  learn_signals();
  module.attr("version") = tenon::version();
  module.def("start", start, nb::arg().none(), nb::arg(), nb::arg());
  module.def("settings", settings_in_force);
  module.def("config_file", [] { return nb::bytes(default_runtime().config().file.c_str()); });
  module.def("selected_backend", [] { return default_runtime().selected_backend(); });
  module.def("select_backend",
             [](Text name) { run([&] { default_runtime().select_backend(name); }); });
  module.def("describe_backend", describe_backend, nb::arg().none());
  module.def("enter_scope", enter_scope);
  module.def("leave_scope", leave_scope);
  module.def("plugins", [] { return run([] { return to_json(default_runtime().plugins()); }); });
  module.def("stats", [] { return run([] { return to_json(default_runtime().stats()); }); });
  module.def("reset_stats", on_default<&Runtime::reset_stats>);
  module.def("rescan", on_default<&Runtime::rescan>);
  module.def("synchronize", on_default<&Runtime::synchronize>);
  module.def("empty_cache", on_default<&Runtime::empty_cache>);
  module.def("forbids_fallbacks",
             [] { return default_runtime().config().on_fallback == FallbackPolicy::error; });
  module.def("report_fallback", [](Text op, Text reason) {
    run([&] { default_runtime().report_fallback(op, "numpy", reason); }, false);
  });
  module.def("invoke", [](Text name, const std::vector<Tensor>& inputs,
                          const std::vector<double>& attributes) {
    return run([&] { return invoke(name, inputs, attributes); });
  });
}

}  // namespace tenon::python
