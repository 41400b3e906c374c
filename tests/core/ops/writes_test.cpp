// Views that write through, and results that go into a given output.
#include <limits>
#include <random>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;
using namespace std::complex_literals;

TEST_CASE("views write through, and an element is a copy") {
  const Watched watched;
  const Tensor x = zeros({3, 3});
  diagonal(x).assign(1);
  transpose(x)[{0, slice(1, {})}].assign(array({2, 3}));
  reshape(x, {-1})[slice(2, 3)] += 7;
  x.set({-1, -2}, 4);
  Tensor element = x[{0, 0}];
  element += 100;
  CHECK(values(x) == Doubles{1, 0, 7, 2, 1, 0, 3, 4, 1});

  const Tensor z = zeros({2}, complex64);
  imag(z).assign(array({{1, 2}}));
  real(z) -= imag(z);
  CHECK(z.to_vec<std::complex<double>>() == std::vector{-1.0 + 1i, -2.0 + 2i});
}

TEST_CASE("overlapping operands are read before anything is written") {
  const Watched watched;
  Tensor x = counting({2, 3});
  x -= x[{slice(), slice(1, 2)}];
  CHECK(values(x) == Doubles{-1, 0, 1, -1, 0, 1});
  Tensor square = counting({2, 2});
  square += transpose(square);
  CHECK(values(square) == Doubles{0, 3, 3, 6});
  matmul(square, square, square);
  CHECK(values(square) == Doubles{9, 18, 18, 45});

  Doubles memory{1, 2, 3, 4};
  asarray(memory.data() + 1, {3}).assign(asarray(memory.data(), {3}));
  CHECK(memory == Doubles{1, 1, 2, 3});
}

TEST_CASE("an output may be strided, wider or the input itself") {
  const Watched watched;
  const Tensor wide = zeros({2, 2}, complex128);
  matmul(counting({2, 2}), counting({2}), wide[{slice(), 1}]);
  CHECK(values(wide) == Doubles{0, 1, 0, 3});
  greater(counting({2}), 0, wide);
  CHECK(values(wide) == Doubles{0, 1, 0, 1});
  fft(wide, {}, wide);
  CHECK(values(wide) == Doubles{1, -1, 1, -1});
  ifft(transpose(wide), {.axis = 0}, wide);
  CHECK(values(wide) == Doubles{0, 0, 1, 1});
}

TEST_CASE("put writes what take reads") {
  const Watched watched(GENERATE("backend: cpu-tbb", "backend: reference"));
  const Tensor x = zeros({2, 3});
  put(x, array({0, -1, 0}), array({1, 2, 3}), 1);
  CHECK(values(x) == Doubles{3, 0, 2, 3, 0, 2});
  put(transpose(x), array({{1, 1}, {2, 1}}, uint8), 10, {}, true);
  CHECK(values(x) == Doubles{3, 10, 2, 33, 0, 2});
  const Tensor order = array({1, 2, 0});
  put(order, order, order[slice({}, {}, -1)]);
  CHECK(values(order) == Doubles{1, 0, 2});
}

TEST_CASE("reshape keeps row-major order for any strides, and is a view where it can be") {
  const Watched watched;
  std::mt19937 random(3);
  const std::vector<Shape> shapes{{24},      {2, 12},      {6, 4},    {4, 1, 6},
                                  {2, 3, 4}, {3, 2, 2, 2}, {1, 24, 1}};
  for (int round = 0; round < 300; ++round) {
    Shape order{0, 1, 2};
    std::shuffle(order.begin(), order.end(), random);
    const std::int64_t step = std::array{1, -1, 2}[random() % 3];
    const Tensor base = counting({2, 3, 4 * std::abs(step)});
    const Tensor x = transpose(base[{ellipsis, slice({}, {}, step)}], order);
    REQUIRE(values(reshape(x, shapes[random() % shapes.size()])) == values(x));
  }
  const Tensor x = counting({4, 6});
  reshape(x[{slice(), slice({}, {}, 2)}], {2, 6})[{1, slice(5, {})}].assign(-1);
  CHECK(values(x)[22] == -1);
}

TEST_CASE("slices take any 64-bit bounds") {
  const Watched watched;
  constexpr std::int64_t top = std::numeric_limits<std::int64_t>::max();
  const Tensor x = counting({3});
  CHECK(values(x[slice(-top - 1, top, top)]) == Doubles{0});
  CHECK(values(x[slice(top, -top - 1, -top - 1)]) == Doubles{2});
  CHECK(diagonal(counting({2, 2}), -top - 1).numel() == 0);
}

TEST_CASE("adopted memory is released once, with its last view") {
  const Watched watched;
  Doubles memory{1, 2, 3, 4};
  int releases = 0;
  Tensor view = asarray({&memory[3], float64, {2}, Shape{-2}, true, [&] { ++releases; }})[slice()];
  CHECK(values(view) == Doubles{4, 2});
  CHECK(releases == 0);
  view = Tensor();
  CHECK(releases == 1);
}

TEST_CASE("einsum contracts in the cheapest order") {
  Watched watched;
  const int count = GENERATE(3, 12);
  std::vector<Tensor> operands(count - 1, eye(50) * 2);
  operands.push_back(ones({50}));
  std::string subscripts;
  for (int label = 'a'; label < 'a' + count - 1; ++label) {
    subscripts += {static_cast<char>(label), static_cast<char>(label + 1), ','};
  }
  subscripts += static_cast<char>('a' + count - 1);
  watched.calls.clear();
  CHECK(values(einsum(subscripts, operands)) == Doubles(50, 1 << (count - 1)));
  for (const CallRecord& call : watched.calls) {
    CHECK(std::ranges::count(call.shape, 50) == 1);
  }
}

TEST_CASE("where and clip write into an operand") {
  const Watched watched;
  const Tensor x = counting({5});
  clip(x, 1, x * 0 + 3, x);
  CHECK(values(x) == Doubles{1, 1, 2, 3, 3});
  where(x > 1, flip(x), -1, x);
  CHECK(values(x) == Doubles{-1, -1, 2, 1, 1});
}

TEST_CASE("a contiguous view has dense strides even on an axis of length 1") {
  const Watched watched;
  CHECK(expand_dims(counting({3}), 0).strides() == Shape{3, 1});
}
