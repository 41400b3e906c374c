// The optimisers, schedules and checkpoints behind `tenon.optim`.
#include <tenon/optim.hpp>

#include "native/boundary/slots.hpp"
#include "native/networks/states.hpp"

namespace tenon::python {
namespace {

using optim::Optimizer;
using optim::Schedule;

std::vector<Tensor> to_tensors(const nb::list& given) {
  std::vector<Tensor> tensors;
  for (const nb::handle each : given) {
    tensors.push_back(to_tensor(each));
  }
  return tensors;
}

optim::Settings to_settings(const nb::dict& given) {
  optim::Settings settings;
  for (const auto [name, value] : given) {
    settings[std::string(text_in(nb::str(name)))] = static_cast<double>(nb::float_(value));
  }
  return settings;
}

template <class Map>
nb::dict dict_of(const Map& map) {
  nb::dict made;
  for (const auto& [key, value] : map) {
    made[key.c_str()] = value;
  }
  return made;
}

Optimizer* make_optimizer(const std::string& name, const nb::list& parameters) {
  if (name == "SGD") {
    return new optim::SGD(to_tensors(parameters));
  }
  return name == "Adam" ? new optim::Adam(to_tensors(parameters))
                        : new optim::AdamW(to_tensors(parameters));
}

Schedule* make_schedule(Optimizer& optimizer, const std::string& name, std::int64_t period,
                        double number) {
  if (name == "StepLR") {
    return new optim::StepLR(optimizer, period, number);
  }
  return new optim::CosineAnnealingLR(optimizer, period, number);
}

void bind_optimizer(nb::module_& module) {
  nb::class_<Optimizer>(module, "Optimizer")
      .def("step", [](Optimizer& self) { run([&] { self.step(); }); })
      .def("zero_grad", [](Optimizer& self) { run([&] { self.zero_grad(); }, false); })
      .def("add_group",
           [](Optimizer& self, const nb::list& parameters, const nb::dict& changes) {
             self.add_group(to_tensors(parameters), to_settings(changes));
           })
      .def("set", [](Optimizer& self, std::size_t group,
                     const nb::dict& changes) { self.set(group, to_settings(changes)); })
      .def("settings", [](Optimizer& self,
                          std::size_t group) { return dict_of(self.groups().at(group).settings); })
      .def("state_dict", [](Optimizer& self) { return to_dict(self.state_dict()); })
      .def("load_state_dict", [](Optimizer& self, const nb::dict& state) {
        run([&] { self.load_state_dict(to_state(state)); }, false);
      });
  module.def("optimizer", make_optimizer, nb::rv_policy::take_ownership);
}

void bind_schedule(nb::module_& module) {
  nb::class_<Schedule>(module, "Schedule")
      .def("step", &Schedule::step)
      .def("epoch", &Schedule::epoch)
      .def("state_dict", [](Schedule& self) { return to_dict(self.state_dict()); })
      .def("load_state_dict",
           [](Schedule& self, const nb::dict& state) { self.load_state_dict(to_state(state)); });
  module.def("schedule", make_schedule, nb::rv_policy::take_ownership, nb::keep_alive<0, 1>());
}

/// From the model's tensors and generators, an optimiser, a schedule, and other generators.
optim::Training to_training(const nb::tuple& parts) {
  optim::Training training;
  training.model.tensors = to_state(nb::cast<nb::dict>(parts[0]));
  for (const nb::handle generator : nb::cast<nb::list>(parts[1])) {
    training.model.generators.push_back(borrowed(nb::cast<Generator&>(generator)));
  }
  training.optimizer = nb::cast<Optimizer*>(parts[2]);
  training.schedule = nb::cast<Schedule*>(parts[3]);
  for (const auto [name, generator] : nb::cast<nb::dict>(parts[4])) {
    training.generators[std::string(text_in(nb::str(name)))] = nb::cast<Generator*>(generator);
  }
  return training;
}

}  // namespace

void bind_optim(nb::module_& module) {
  bind_optimizer(module);
  bind_schedule(module);
  module.def("clip_grad_norm", [](const nb::list& given, double max_norm, double order) {
    const std::vector<Tensor> parameters = to_tensors(given);
    return run([&] { return optim::clip_grad_norm(parameters, max_norm, order); });
  });
  module.def("clip_grad_value", [](const nb::list& given, double limit) {
    const std::vector<Tensor> parameters = to_tensors(given);
    run([&] { optim::clip_grad_value(parameters, limit); });
  });
  module.def("save_checkpoint",
             [](const std::string& path, const nb::tuple& parts, const nb::dict& given) {
               const optim::Training training = to_training(parts);
               Metadata notes;
               for (const auto [key, text] : given) {
                 notes[std::string(text_in(nb::str(key)))] = std::string(text_in(nb::str(text)));
               }
               run([&] { optim::save_checkpoint(path, training, notes); });
             });
  module.def("load_checkpoint", [](const std::string& path, const nb::tuple& parts) {
    const optim::Training training = to_training(parts);
    return dict_of(run([&] { return optim::load_checkpoint(path, training); }));
  });
}

}  // namespace tenon::python
