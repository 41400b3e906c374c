// Every function that `tenon eval` and the Python package offer. Each is one row in rows/.
#pragma once

#include <deque>
#include <string_view>

#include "functions/function.hpp"

namespace tenon::functions {

class Table {
 public:
  /// See Function for the declaration and the body. The summary is the docstring.
  template <class Body>
  void add(std::string_view declaration, std::string_view summary, Body body) {
    if constexpr (std::is_class_v<Body>) {
      add(declaration, summary, +body);
    } else {
      rows_.emplace_back(declaration, summary, body);
    }
  }

  /// Keeps a declaration that is put together at run time.
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  [[nodiscard]] const std::deque<Function>& rows() const { return rows_; }

  /// By its full name; failing that, by its name within a module. Null if there is none.
  [[nodiscard]] const Function* find(std::string_view name) const;

 private:
  std::deque<Function> rows_;
  std::deque<std::string> texts_;
};

const Table& table();

}  // namespace tenon::functions
