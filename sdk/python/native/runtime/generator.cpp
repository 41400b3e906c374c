// `tenon.Generator`. The package adds the methods that draw.
#include <tenon/random.hpp>

#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

nb::bytes state_of(const Generator& generator) {
  const tenon_stream state = generator.state();
  return nb::bytes(&state, sizeof state);
}

Generator resumed(const nb::bytes& bytes) {
  tenon_stream state{};
  if (bytes.size() != sizeof state) {
    raise(PyExc_ValueError, "Generator: expected the state of another, which has " +
                                std::to_string(sizeof state) + " bytes, got " +
                                std::to_string(bytes.size()));
  }
  std::memcpy(&state, bytes.c_str(), sizeof state);
  return Generator(state);
}

}  // namespace

void bind_generator(nb::module_& module) {
  nb::class_<Generator>(module, "Generator",
                        "A stream of random numbers, from `tenon.rng`, or resumed from a `state`.")
      .def("__init__",
           [](Generator* self, const nb::bytes& state) { new (self) Generator(resumed(state)); })
      .def_prop_rw(
          "state", state_of, [](Generator& self, const nb::bytes& state) { self = resumed(state); },
          "The key and the counter. Setting it repeats the draws since it was read.");
}

}  // namespace tenon::python
