// Scales and normalises a matrix, and shows which ops shared a pass over memory.
#include <iostream>
#include <tenon/tenon.hpp>

namespace {

void print_call(const tenon::CallRecord& call) {
  std::cout << call.backend << " ran";
  for (const std::string& op : call.ops) {
    std::cout << ' ' << op;
  }
  std::cout << '\n';
}

}  // namespace

int main() try {
  const auto x = tenon::arange(1'000'000, tenon::float64).reshape({1000, 1000});
  x.synchronize();

  x.runtime().observe(print_call);
  const auto y = (x * 2 + 1) / tenon::sum(x * 2 + 1);
  y.synchronize();
  x.runtime().observe({});

  // The first n odd numbers add up to n squared, so these are 1, 3, 5, ... over 10^12.
  std::cout << "first: " << y[{0, tenon::slice(0, 3)}] << "\nlast: " << y[{-1, -1}] << '\n';
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
