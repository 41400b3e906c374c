// `tenon._mpi`, behind `tenon.mpi`, which has checked the types of the arguments.
#include <mpi.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <tenon/mpi.hpp>

#include "native/boundary/services.hpp"

namespace tenon::python {
namespace {

namespace nb = nanobind;
using mpi::Communicator;
using mpi::detail::Binding;
using Comm = const Communicator&;
using AxisList = const std::optional<std::vector<std::int64_t>>&;

const Services* services = nullptr;

/// Other threads run while this one waits for the ranks.
void collective(const std::function<void()>& body) {
  {
    const nb::gil_scoped_release others;
    body();
  }
  services->catch_up();
}

nb::object on_tensor(nb::handle object, const std::function<Tensor(const Tensor&)>& body) {
  const Tensor x = object.is_none() ? Tensor() : services->to_tensor(object);
  Tensor result;
  collective([&] { result = body(x); });
  return result.defined() ? services->to_result(std::move(result)) : nb::none();
}

std::vector<Tensor> tensors_in(const nb::list& objects) {
  std::vector<Tensor> tensors;
  for (const nb::handle object : objects) {
    tensors.push_back(services->to_tensor(object));
  }
  return tensors;
}

Axes axes_of(AxisList list) { return list ? Axes(Shape(*list)) : Axes(); }

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const mpi::RankError& error) {
    const nb::object type = nb::module_::import_("tenon.mpi").attr("RankError");
    const nb::object text = nb::bytes(error.what()).attr("decode")("utf-8", "backslashreplace");
    PyErr_SetObject(type.ptr(), type(text, error.rank()).ptr());
  }
}

std::string library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

void bind_tensors(nb::class_<Communicator>& type) {
  const auto maybe = nb::arg().none();
  const nb::arg given;
  type.def("all_reduce", [](Comm comm, nb::handle object, int op) {
    return on_tensor(object, [&](const Tensor& x) { return comm.all_reduce(x, mpi::Op(op)); });
  });
  type.def(
      "broadcast",
      [](Comm comm, nb::handle object, int root) {
        return on_tensor(object, [&](const Tensor& x) { return comm.broadcast(x, root); });
      },
      maybe, given);
  type.def(
      "scatter",
      [](Comm comm, nb::handle object, std::int64_t axis, int root) {
        return on_tensor(object, [&](const Tensor& x) { return comm.scatter(x, axis, root); });
      },
      maybe, given, given);
  type.def("all_gather", [](Comm comm, nb::handle object, std::int64_t axis) {
    return on_tensor(object, [&](const Tensor& x) { return comm.all_gather(x, axis); });
  });
  type.def("gather", [](Comm comm, nb::handle object, std::int64_t axis, int root) {
    return on_tensor(object, [&](const Tensor& x) { return comm.gather(x, axis, root); });
  });
  type.def(
      "mean",
      [](Comm comm, nb::handle object, AxisList axes, bool keepdims) {
        return on_tensor(object,
                         [&](const Tensor& x) { return comm.mean(x, axes_of(axes), keepdims); });
      },
      given, maybe, given);
  for (const auto& entry : {std::pair("var", &Communicator::var), {"std", &Communicator::std}}) {
    type.def(
        entry.first,
        [method = entry.second](Comm comm, nb::handle object, AxisList axes, bool keepdims,
                                double correction) {
          return on_tensor(object, [&](const Tensor& x) {
            return (comm.*method)(x, axes_of(axes), keepdims, correction);
          });
        },
        given, maybe, given, given);
  }
}

void bind_training(nb::class_<Communicator>& type) {
  type.def("broadcast_parameters", [](Comm comm, const nb::list& objects, int root) {
    const std::vector<Tensor> parameters = tensors_in(objects);
    collective([&] { comm.broadcast_parameters(parameters, root); });
  });
  type.def("average_gradients",
           [](Comm comm, const nb::list& objects, double weight, std::int64_t bucket_bytes) {
             const std::vector<Tensor> parameters = tensors_in(objects);
             collective([&] { comm.average_gradients(parameters, {weight, bucket_bytes}); });
           });
}

}  // namespace
}  // namespace tenon::python

NB_MODULE(_mpi, module) {
  using namespace tenon::python;
  const nb::object lent = nb::module_::import_("tenon._native").attr("services");
  services = static_cast<const Services*>(nb::cast<nb::capsule>(lent).data());
  nb::register_exception_translator(translate);
  const nb::call_guard<nb::gil_scoped_release> waits;

  nb::class_<Communicator> type(module, "Communicator");
  type.def("rank", &Communicator::rank)
      .def("size", &Communicator::size)
      .def("local_rank", &Communicator::local_rank)
      .def("local_size", &Communicator::local_size)
      .def("init", [](Comm comm) { collective([&] { tenon::mpi::init(comm); }); })
      .def("barrier", &Communicator::barrier, waits)
      .def("enter_block", &Binding::enter_block)
      .def("leave_block", &Binding::leave_block, nb::arg().none(), waits)
      .def("withdraw", &Binding::withdraw, waits)
      .def("spawn_rngs", &Communicator::spawn_rngs, waits);
  bind_tensors(type);
  bind_training(type);

  module.def("world", &Communicator::world, waits);
  module.def(
      "adopt", [](MPI_Fint handle) { return Communicator::adopt(MPI_Comm_f2c(handle)); }, waits);
  module.def("library_version", library_version);
  module.def("shard", [](std::int64_t count, int part, int parts) {
    const tenon::Shard mine = tenon::shard(count, part, parts);
    return nb::slice(mine.first, mine.first + mine.count);
  });
}
