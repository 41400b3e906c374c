#include "functions/table.hpp"

#include "functions/rows/rows.hpp"

namespace tenon::functions {

const Function* Table::find(std::string_view name) const {
  const Function* in_module = nullptr;
  for (const Function& row : rows_) {
    for (const std::string_view spelling : row.names()) {
      if (spelling == name) {
        return &row;
      }
      in_module = in_module == nullptr && bare(spelling) == name ? &row : in_module;
    }
  }
  return in_module;
}

const Table& table() {
  // Never destroyed, since other threads may still be calling when the program exits.
  static const Table* const whole = [] {
    auto* made = new Table;
    add_creation(*made);
    add_views(*made);
    add_elementwise(*made);
    add_math(*made);
    add_reductions(*made);
    add_statistics(*made);
    add_signal(*made);
    add_arranging(*made);
    add_searching(*made);
    add_positions(*made);
    add_linalg(*made);
    add_fft(*made);
    add_random(*made);
    add_nn(*made);
    return made;
  }();
  return *whole;
}

}  // namespace tenon::functions
