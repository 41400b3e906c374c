// `tenon._native.nn`. Python holds the tree of modules. A layer's variables come from the C++ layer
// of its name, so that their names, shapes and initial values are written once.
#include <tenon/nn.hpp>

#include "native/boundary/slots.hpp"
#include "native/networks/states.hpp"

namespace tenon::python {

nn::StateDict to_state(const nb::dict& named) {
  nn::StateDict state;
  for (const auto [name, value] : named) {
    state.push_back({std::string(text_in(nb::str(name))), to_tensor(value)});
  }
  return state;
}

nb::dict to_dict(const nn::StateDict& state) {
  nb::dict named;
  for (const auto& [name, tensor] : state) {
    named[name.c_str()] = to_python(tensor);
  }
  return named;
}

namespace {

using Int = std::int64_t;
using Builder = const nn::VarBuilder&;

nb::tuple variables_of(const nn::Module& layer) {
  catch_up();
  return nb::make_tuple(to_dict(layer.named_parameters()), to_dict(layer.named_buffers()));
}

void bind_layers(nb::module_& module) {
  const nb::class_<nn::VarBuilder> opaque(module, "Builder");
  module.def(
      "builder",
      [](Generator& generator, DType dtype, const std::string& device) {
        return nn::VarBuilder::from_varmap(nn::VarMap(borrowed(generator)), dtype, device);
      },
      nb::keep_alive<0, 1>());
  module.def("linear", [](Builder vb, Int inputs, Int outputs, bool bias) {
    return variables_of(nn::Linear(vb, inputs, outputs, bias));
  });
  module.def("conv", [](Builder vb, Int axes, Int channels, Int filters, const Shape& window,
                        Int groups, bool bias) {
    const ConvolutionOptions options{.groups = groups};
    return axes == 1 ? variables_of(nn::Conv1d(vb, channels, filters, window, options, bias))
                     : variables_of(nn::Conv2d(vb, channels, filters, window, options, bias));
  });
  module.def("embedding", [](Builder vb, Int rows, Int width, std::optional<Int> padding_idx) {
    return variables_of(nn::Embedding(vb, rows, width, padding_idx));
  });
  module.def("layer_norm", [](Builder vb, const Shape& shape, bool affine, bool bias) {
    return variables_of(nn::LayerNorm(vb, shape, {.affine = affine, .bias = bias}));
  });
  module.def("rms_norm", [](Builder vb, const Shape& shape, bool affine) {
    return variables_of(nn::RMSNorm(vb, shape, {}, affine));
  });
  module.def("batch_norm", [](Builder vb, Int channels, bool affine, bool tracks) {
    return variables_of(
        nn::BatchNorm(vb, channels, {.affine = affine, .track_running_stats = tracks}));
  });
  module.def("attention", [](Builder vb, Int width, Int heads, double dropout, bool bias,
                             Int key_width, Int value_width) {
    return variables_of(
        nn::MultiheadAttention(vb, width, heads, {dropout, bias, key_width, value_width}));
  });
}

/// `tensors` has the query, key and value, the projections, and the two masks, with None for any
/// that are left out.
nb::tuple attend(const nb::tuple& tensors, Int heads, bool batch_first, double dropout,
                 Generator& generator, bool is_causal, bool need_weights, bool average_weights) {
  std::array<Tensor, 12> x;
  for (std::size_t k = 0; k < x.size(); ++k) {
    x[k] = tensors[k].is_none() ? Tensor() : to_tensor(tensors[k]);
  }
  const nn::AttentionResult result = run([&] {
    return nn::multi_head_attention(x[0], x[1], x[2], {x[3], x[4], x[5], x[6], x[7], x[8], x[9]},
                                    {heads, batch_first, dropout, &generator},
                                    {x[10], x[11], is_causal, need_weights, average_weights});
  });
  return nb::make_tuple(result.output, result.weights);
}

nb::tuple to_lists(const nn::Unmatched& unmatched) {
  nb::list missing;
  nb::list unexpected;
  for (const std::string& name : unmatched.missing) {
    missing.append(name);
  }
  for (const std::string& name : unmatched.unexpected) {
    unexpected.append(name);
  }
  return nb::make_tuple(missing, unexpected);
}

void bind_states(nb::module_& module) {
  module.def("load_state_dict", [](const nb::dict& own, const nb::dict& given, bool strict) {
    const nn::StateDict targets = to_state(own);
    const nn::StateDict source = to_state(given);
    return to_lists(run([&] { return nn::load_state_dict(targets, source, strict); }));
  });
  module.def("load_state", [](const nb::dict& own, const std::string& path, bool strict) {
    const nn::StateDict targets = to_state(own);
    return to_lists(run([&] { return nn::load_state(targets, path, strict); }));
  });
  module.def("save_state", [](const nb::dict& own, const std::string& path) {
    const nn::StateDict state = to_state(own);
    run([&] { nn::save_state(state, path); });
  });
  // With the GIL, since other threads may hold these tensors.
  module.def("tie", [](const Tensor& variable, const std::string& backend) {
    run([&] { nn::convert_in_place(variable, backend); }, false);
  });
  module.def("convert", [](const Tensor& variable, DType dtype) {
    run([&] { nn::convert_in_place(variable, dtype); }, false);
  });
}

}  // namespace

void bind_nn(nb::module_& module) {
  nb::module_ own = module.def_submodule("nn");
  bind_layers(own);
  bind_states(own);
  own.def("attend", attend);
  own.def("cuda_if_available",
          [](Int ordinal) { return run([&] { return nn::cuda_if_available(ordinal); }); });
  bind_optim(own);
}

}  // namespace tenon::python
