// One file of rows for each family of functions.
#pragma once

#include "functions/table.hpp"

namespace tenon::functions {

using Int = std::int64_t;
using MaybeInt = std::optional<Int>;
using MaybeDType = std::optional<DType>;

/// Where NumPy's functions take `axis=None`, they work on the flattened tensor.
inline Tensor flat_unless(MaybeInt axis, const Tensor& x) { return axis ? x : x.reshape({-1}); }

void add_creation(Table& table);
void add_views(Table& table);
void add_elementwise(Table& table);
void add_math(Table& table);
void add_reductions(Table& table);
void add_statistics(Table& table);
void add_signal(Table& table);
void add_arranging(Table& table);
void add_searching(Table& table);
void add_positions(Table& table);
void add_linalg(Table& table);
void add_fft(Table& table);
void add_random(Table& table);
void add_nn(Table& table);

}  // namespace tenon::functions
