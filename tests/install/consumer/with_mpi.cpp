#include <iostream>
#include <tenon/creation.hpp>
#include <tenon/mpi.hpp>

int main() {
  const auto comm = tenon::mpi::init();
  std::cout << comm.size() << " rank: " << comm.all_reduce(tenon::array(7)) << '\n';
}
