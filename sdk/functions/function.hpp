// A function of the C++ API, callable with Python's names, keywords and defaults.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "functions/convert.hpp"

namespace tenon::functions {

struct Argument {
  std::string_view keyword;  ///< Empty for one that goes by position.
  Value value;
};

class Function {
 public:
  struct Formal {
    std::vector<std::string_view> spellings;
    std::string annotation;
    std::string_view default_text;  ///< Empty if it is required.
    bool is_keyword_only = false;
    bool is_variadic = false;
  };

  /// `declaration` reads as in Python, and lasts for ever:
  ///
  ///   "eigh|linalg.eigh(x|a, UPLO='L', *, device=None) -> EighResult(eigenvalues, eigenvectors)"
  ///
  /// Bars separate spellings. A default is None, True, False, an integer, a float, a 'string', a
  /// dtype or a (tuple) of those. `*rest` collects the remaining positions. The part after the
  /// arrow names the items of a result. `body` is a function or a lambda without captures, with the
  /// same parameters in the same order, except for a last one called `device`: that says where the
  /// body runs and its result belongs.
  template <class Body>
  Function(std::string_view declaration, std::string_view summary, Body body) : summary_(summary) {
    adopt(declaration, +body);
  }

  /// Throws ArgumentError if the arguments do not fit. They may be given up.
  Value operator()(std::span<Argument> given) const;

  /// Each with its module, if it is in one: "linalg.eigh".
  [[nodiscard]] const std::vector<std::string_view>& names() const { return names_; }
  [[nodiscard]] std::string_view summary() const { return summary_; }
  [[nodiscard]] const std::vector<Formal>& formals() const { return formals_; }
  /// A type in Python's stubs: that of a named tuple if there are `fields`.
  [[nodiscard]] std::string_view result() const { return result_; }
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

 private:
  using Slots = std::array<Value*, 12>;
  using Erased = void (*)();
  using Annotation = std::string (*)();

  template <class Returned, class... Types>
  void adopt(std::string_view declaration, Returned (*body)(Types...)) {
    body_ = reinterpret_cast<Erased>(body);
    invoke_ = invoke<Returned, Types...>;
    result_ = result_annotation<Returned>;
    declare(declaration, {Parameter<std::remove_cvref_t<Types>>::annotation...});
  }

  template <class Returned, class... Types>
  static Value invoke(const Function& self, const Slots& slots) {
    const auto body = reinterpret_cast<Returned (*)(Types...)>(self.body_);
    return [&]<std::size_t... Place>(std::index_sequence<Place...>) {
      if constexpr (std::is_void_v<Returned>) {
        body(self.converted<std::remove_cvref_t<Types>>(slots, Place)...);
        return Value{};
      } else {
        return value_of(body(self.converted<std::remove_cvref_t<Types>>(slots, Place)...));
      }
    }(std::index_sequence_for<Types...>{});
  }

  template <class T>
  [[gnu::noinline]] decltype(auto) converted(const Slots& slots, std::size_t place) const {
    try {
      return to<T>(*slots[place]);
    } catch (const ValueError&) {
      blame(place);
    }
  }

  void declare(std::string_view declaration, std::initializer_list<Annotation> annotations);
  void bind_keyword(Argument& argument, Slots& slots) const;
  Value run(const Slots& slots) const;
  /// Throws the present exception again, with the function's and the parameter's name.
  [[noreturn]] void blame(std::size_t place) const;
  [[noreturn]] void refuse(const std::string& message) const;

  std::vector<std::string_view> names_;
  std::string_view summary_;
  std::vector<Formal> formals_;
  mutable std::vector<Value> defaults_;  ///< Plain data, which no conversion changes.
  bool takes_device_ = false;
  std::string_view result_;
  std::vector<std::string_view> fields_;
  Erased body_ = nullptr;
  Value (*invoke_)(const Function&, const Slots&) = nullptr;
};

/// "eigh" for "linalg.eigh".
inline std::string_view bare(std::string_view name) { return name.substr(name.find('.') + 1); }

}  // namespace tenon::functions
