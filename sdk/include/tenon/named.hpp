// Ops that a plugin, or the program itself, has added: `tenon_plugin::named_ops` in plugin.h.
#pragma once

#include <tenon/export.h>

#include <span>
#include <string_view>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// Runs the op called `name`, which is routed like any other among the backends that have it.
/// Throws ValueError if there is none or it takes another count of inputs, and ShapeError if its
/// shape rule refuses them.
TENON_API Tensor invoke(std::string_view name, const std::vector<Tensor>& inputs,
                        std::span<const double> attributes = {});

}  // namespace tenon
