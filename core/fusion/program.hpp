// An elementwise program under construction, with no value computed twice.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>

#include "routing/request.hpp"
#include "support/small_vector.hpp"
#include "tensor/view.hpp"

namespace tenon::core {

class Program {
 public:
  using Value = std::uint16_t;

  /// `view` need only broadcast to the program's shape.
  Value input(const View& view);
  /// Scalars are told apart by `identity` and not by value, so that a program's form, which a GPU
  /// compiles, is the same for any values.
  Value scalar(const tenon_scalar& value, DType dtype, std::uint64_t identity);
  Value apply(tenon_op op, DType dtype, const std::array<Value, 3>& args);
  /// Adds nothing if the value has that dtype.
  Value cast(Value value, DType dtype);
  /// Adds all of another program, and returns its result.
  Value append(const Program& other);
  /// Notes a function that this stands for.
  void name(const Label& label, std::uint64_t identity);

  [[nodiscard]] std::span<const tenon_instruction> instructions() const {
    return span(instructions_);
  }
  [[nodiscard]] std::span<const View> inputs() const { return span(inputs_); }
  [[nodiscard]] std::span<const tenon_scalar> scalars() const { return span(scalars_); }
  [[nodiscard]] std::span<const Label> labels() const { return span(labels_); }

  Value result = 0;

 private:
  template <class Vector>
  static std::span<const typename Vector::value_type> span(const Vector& vector) {
    return {vector.data(), vector.size()};
  }

  SmallVector<tenon_instruction, 8> instructions_;
  SmallVector<View, 3> inputs_;
  SmallVector<tenon_scalar, 3> scalars_;
  SmallVector<std::uint64_t, 3> scalar_identities_;
  SmallVector<Label, 4> labels_;
  SmallVector<std::uint64_t, 4> label_identities_;
};

}  // namespace tenon::core
