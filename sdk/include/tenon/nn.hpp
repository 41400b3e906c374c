// Neural networks: functions, losses, layers and their weights. docs/nn.md is the guide.
#pragma once

#include <tenon/nn/functional.hpp>
#include <tenon/nn/layers.hpp>
#include <tenon/nn/losses.hpp>
#include <tenon/nn/module.hpp>
#include <tenon/nn/state.hpp>
#include <tenon/nn/variables.hpp>
