// Tenon's whole C++ API.
#pragma once

#include <tenon/archive.hpp>
#include <tenon/arrange.hpp>
#include <tenon/autograd.hpp>
#include <tenon/backend.hpp>
#include <tenon/config.hpp>
#include <tenon/convolution.hpp>
#include <tenon/creation.hpp>
#include <tenon/decompositions.hpp>
#include <tenon/dtype.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/error.hpp>
#include <tenon/fft.hpp>
#include <tenon/grids.hpp>
#include <tenon/io.hpp>
#include <tenon/linalg.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/named.hpp>
#include <tenon/random.hpp>
#include <tenon/reductions.hpp>
#include <tenon/reshaping.hpp>
#include <tenon/runtime.hpp>
#include <tenon/searching.hpp>
#include <tenon/tensor.hpp>
#include <tenon/views.hpp>
#include <tenon/writing.hpp>
