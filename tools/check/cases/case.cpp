#include "cases/case.hpp"

namespace tenon::check {

void Case::allow_flushing() {
  tolerance.flushes = true;
  for (Input& input : inputs) {
    input.flush_denormals();
  }
}

std::int64_t Case::size() const {
  std::int64_t count = 0;
  for (const Input& input : inputs) {
    count += count_of(input.shape());
  }
  return count;
}

std::string Case::describe() const {
  std::string text = call;
  for (const Input& input : inputs) {
    text += " [" + input.describe() + "]";
  }
  return text;
}

}  // namespace tenon::check
