// The short way to an elementwise function, for operators, ufuncs and calls without keywords.
#pragma once

#include <string_view>

#include "native/binding.hpp"

namespace tenon::python {

/// A function of one operand ignores the second.
struct Elementwise {
  std::string_view name;
  int arity;
  Tensor (*call)(Operand x, Operand y);
  void (*into)(Operand x, Operand y, const Tensor& out);
};

/// Null if there is none of that name.
const Elementwise* find_elementwise(std::string_view name);

nb::object apply(const Elementwise& function, nb::handle x, nb::handle y);
void apply(const Elementwise& function, nb::handle x, nb::handle y, const Tensor& out);

/// Whether the object is a tensor, a number, a list or a NumPy array, and so has no opinion of its
/// own on how it combines with a tensor.
bool is_plain(nb::handle object);

/// An object as an Operand.
class Input {
 public:
  /// `partner` is the tensor that it meets in `function`, if there is one.
  Input(nb::handle object, const Tensor* partner, std::string_view function)
      : borrowed_(tensor_in(object)) {
    if (borrowed_ == nullptr) {
      read(object, partner, function);
    }
  }

  /// Only once, since it gives up a tensor that was made for it.
  Operand operand() {
    if (borrowed_ != nullptr) {
      return *borrowed_;
    }
    return owned_.defined() ? Operand(std::move(owned_)) : Operand(number_);
  }
  [[nodiscard]] double work() const;
  [[nodiscard]] bool is_number() const { return borrowed_ == nullptr && !owned_.defined(); }

 private:
  void read(nb::handle object, const Tensor* partner, std::string_view function);

  const Tensor* borrowed_;
  Tensor owned_;
  Scalar number_ = 0;
};

}  // namespace tenon::python
