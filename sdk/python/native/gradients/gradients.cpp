// A tensor's gradient members, and what tenon/autograd.py stands on.
#include <memory>
#include <tenon/autograd.hpp>
#include <tenon/error.hpp>
#include <vector>

#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

/// None is a tensor that holds nothing.
Tensor optional_tensor(nb::handle object) {
  return object.is_none() ? Tensor() : to_tensor(object);
}

std::vector<Tensor> tensors_of(nb::handle sequence) {
  std::vector<Tensor> tensors;
  for (const nb::handle item : sequence) {
    tensors.push_back(optional_tensor(item));
  }
  return tensors;
}

nb::list list_of(std::vector<Tensor> tensors) {
  nb::list list;
  for (Tensor& tensor : tensors) {
    list.append(to_python(std::move(tensor)));
  }
  return list;
}

nb::tuple needs_of(const autograd::Context& context, std::size_t inputs) {
  nb::list needs;
  for (std::size_t k = 0; k < inputs; ++k) {
    needs.append(context.needs_grad(k));
  }
  return nb::tuple(needs);
}

/// `forward(needs)` gives the outputs and the tensors to save, and `backward(needs, saved,
/// gradients)` the inputs' gradients.
nb::list apply_function(const char* name, nb::handle given, nb::handle forward,
                        nb::handle backward) {
  const std::vector<Tensor> inputs = tensors_of(given);
  // The graph may be freed on any thread.
  const std::shared_ptr<PyObject> kept(backward.inc_ref().ptr(),
                                       [](PyObject* object) { release_later(object); });
  const auto first_half = [&](autograd::Context& context) {
    const nb::object made = call_back(forward, nb::make_tuple(needs_of(context, inputs.size())));
    for (const Tensor& tensor : tensors_of(made[1])) {
      context.save(tensor);
    }
    return tensors_of(made[0]);
  };
  const auto second_half = [kept, count = inputs.size()](const autograd::Context& context,
                                                         const std::vector<Tensor>& gradients) {
    std::vector<Tensor> saved(context.saved_count());
    for (std::size_t k = 0; k < saved.size(); ++k) {
      saved[k] = context.saved(k);
    }
    const WithGil python;
    return tensors_of(call_back(
        kept.get(),
        nb::make_tuple(needs_of(context, count), list_of(std::move(saved)), list_of(gradients))));
  };
  return list_of(
      run([&] { return autograd::apply_many(name, inputs, first_half, second_half); }, false));
}

nb::list gradients_of(nb::handle outputs, nb::handle inputs, nb::handle grad_outputs,
                      bool retain_graph, bool create_graph, bool allow_unused) {
  const std::vector<Tensor> results = tensors_of(outputs);
  const std::vector<Tensor> targets = tensors_of(inputs);
  const autograd::GradOptions options{tensors_of(grad_outputs), retain_graph, create_graph,
                                      allow_unused};
  return list_of(run([&] { return autograd::grad(results, targets, options); }));
}

void add_members(nb::handle type) {
  const auto property = [&](const char* name, const char* summary, const nb::object& get,
                            const nb::object& set) {
    nb::setattr(type, name, nb::handle(&PyProperty_Type)(get, set, nb::none(), summary));
  };
  property("requires_grad", "Whether gradients are worked out for this tensor.",
           nb::cpp_function([](const Tensor& x) { return x.requires_grad(); }),
           nb::cpp_function([](const Tensor& x, bool wanted) { x.requires_grad_(wanted); }));
  property("is_leaf", "False for the result of a recorded op.",
           nb::cpp_function([](const Tensor& x) { return x.is_leaf(); }), nb::none());
  property("grad", "A leaf's gradient so far, or None. Set it to None to start afresh.",
           nb::cpp_function([](const Tensor& x) { return x.grad(); }),
           nb::cpp_function(
               [](const Tensor& x, nb::handle given) { x.set_grad(optional_tensor(given)); },
               nb::arg(), nb::arg().none()));
}

}  // namespace

void check_may_share(const Tensor& x) {
  if (x.requires_grad() && is_grad_enabled()) {
    throw GradientError(
        "cannot share the memory of a tensor that requires gradients, since what is done with it "
        "would not be recorded; use its detach()");
  }
}

void bind_gradients(nb::module_& module) {
  add_members(reinterpret_cast<PyObject*>(tensor_type));
  module.def("is_grad_enabled", [] { return is_grad_enabled(); });
  module.def("set_grad_enabled", [](bool enabled) { set_grad_enabled(enabled); });
  module.def("check_may_share", check_may_share);
  module.def("detach", [](const Tensor& x) { return x.detach(); });
  module.def(
      "backward",
      [](const Tensor& x, nb::handle given, bool retain_graph) {
        const Tensor gradient = optional_tensor(given);
        run([&] { x.backward(gradient, retain_graph); });
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def("gradients_of", gradients_of);
  module.def("apply_function", apply_function);
}

}  // namespace tenon::python
