// Tenon in five lines: the length of the solar cycle. Run it in the folder that has sunspots.npy.
#include <iostream>
#include <tenon/tenon.hpp>

int main() try {
  const auto x = tenon::load("sunspots.npy");
  const auto power = tenon::pow(tenon::abs(tenon::rfft(x - tenon::mean(x))), 2);
  const auto years = x.numel() / tenon::argmax(power);
  std::cout << "The solar cycle lasts " << years << " years.\n";
  std::cout << "Computed by " << power.backend_type() << ".\n";
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
