// Files. Paths come as bytes, in the file system's encoding.
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <tenon/archive.hpp>
#include <tenon/io.hpp>

#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

std::vector<NamedTensor> named_in(const nb::dict& tensors) {
  std::vector<NamedTensor> named;
  for (const auto& [name, tensor] : tensors) {
    if (!nb::isinstance<nb::str>(name)) {
      raise(PyExc_TypeError, "save: expected the names of tensors to be strings");
    }
    named.push_back({nb::cast<std::string>(name), to_tensor(tensor)});
  }
  return named;
}

}  // namespace

void bind_files(nb::module_& module) {
  using Path = const nb::bytes&;
  module.def("load", [](Path path) { return run([file = path_in(path)] { return load(file); }); });
  module.def("save", [](Path path, const Tensor& x) {
    run([&x, file = path_in(path)] { save(file, x); });
  });
  module.def("save_npz", [](Path path, const nb::dict& tensors, bool deflates) {
    run([file = path_in(path), named = named_in(tensors), deflates] {
      save_npz(file, named, deflates ? Compression::deflate : Compression::none);
    });
  });
  module.def("save_safetensors", [](Path path, const nb::dict& tensors, const Metadata& metadata) {
    run([&metadata, file = path_in(path), named = named_in(tensors)] {
      save_safetensors(file, named, metadata);
    });
  });
  nb::class_<Archive>(module, "Archive")
      .def("__init__",
           [](Archive* self, Path path, bool mapped) {
             new (self) Archive(run([=, file = path_in(path)] { return Archive(file, {mapped}); }));
           })
      .def("names", &Archive::names)
      .def("metadata", &Archive::metadata)
      .def("load", [](const Archive& self, const std::string& name) {
        return run([&] { return self.load(name); });
      });
}

}  // namespace tenon::python
