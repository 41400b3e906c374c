// Bad input is a typed error that names the cause, and leaves everything as it was.
#include <limits>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;
using namespace std::complex_literals;

namespace {
constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
}  // namespace

TEST_CASE("shapes that do not fit are named") {
  const Watched watched;
  const Tensor x = counting({3, 4});
  CHECK_ERROR(x + counting({5}), ShapeError,
              "add: expected shapes that broadcast, got (3, 4) and (5,)");
  CHECK_ERROR(matmul(x, counting({5, 2})), ShapeError,
              "matmul: expected inner sizes to match, got (3, 4) and (5, 2)");
  CHECK_ERROR(matmul(counting({2, 3, 4}), counting({5, 4, 1})), ShapeError, "batches");
  CHECK_ERROR(matmul(x, transpose(x), x), ShapeError, "output of shape (3, 3), got (3, 4)");
  CHECK_ERROR(x[0].assign(x), ShapeError, "broadcasts to (4,), got (3, 4)");
  CHECK_ERROR(reshape(x, {5, -1}), ShapeError, "holds 12 elements, got (5, -1)");
  CHECK_ERROR(reshape(x, {-1, -1}), ShapeError, "at most one -1");
  CHECK_ERROR(concatenate({x, transpose(x)}), ShapeError, "(3, 4) and (4, 3)");
  CHECK_ERROR(stack({x, x[0]}), ShapeError, "(3, 4) and (4,)");
  CHECK_ERROR(array({{1, 2}, {3}}), ShapeError, "differ at depth 1");
  CHECK_ERROR(from_vec(Doubles(5), {2, 3}), ShapeError, "holds 5 elements");
  CHECK_ERROR(cholesky(x), ShapeError, "square matrices, got (3, 4)");
  CHECK_ERROR(solve(eye(3), counting({4})), ShapeError, "3 rows");
  CHECK_ERROR(argmax(zeros({2, 0}), 1), ShapeError, "got shape (2, 0)");
  CHECK_ERROR(fft(x, {.n = 0}), ShapeError, "at least 1 point");
  CHECK_ERROR(x.item<double>(), ShapeError, "one element");
}

TEST_CASE("a bad axis or index is named") {
  const Watched watched;
  const Tensor x = counting({3, 4});
  CHECK_ERROR(sum(x, 2), IndexError, "sum: axis 2 is out of range for a tensor of rank 2");
  CHECK_ERROR(var(x, {0, -2}), IndexError, "var: axis 0 is given twice");
  CHECK_ERROR(sort(x, least), IndexError, "out of range");
  CHECK_ERROR(transpose(x, {0}), IndexError, "each of 2 axes");
  CHECK_ERROR(x[3], IndexError, "3 is out of range for axis 0 of (3, 4)");
  CHECK_ERROR((x[{0, 0, 0}]), IndexError, "at most 2 indices");
  CHECK_ERROR(x[slice(0, 1, 0)], ValueError, "step");
  CHECK_ERROR(take(x, array({1, 3}), 0), IndexError, "index 3 is out of range");
  CHECK_ERROR(take(x, array({~std::uint64_t{0}})), IndexError, "18446744073709551615");
  CHECK_ERROR(take(x, array({1.0})), DTypeError, "expected integers");
  CHECK_ERROR(put(x, array({0, -13}), 7), IndexError, "index -13");
  CHECK(identical(x, counting({3, 4})));
}

TEST_CASE("bad subscripts are named") {
  const Watched watched;
  const Tensor x = counting({3, 4});
  CHECK_ERROR(einsum("ij,jk", x), ValueError, "names 2 operands, got 1");
  CHECK_ERROR(einsum("i1", x), ValueError, "expected letters");
  CHECK_ERROR(einsum("ij->i->j", x), ValueError, "expected letters");
  CHECK_ERROR(einsum("i..j", x), ValueError, "'...'");
  CHECK_ERROR(einsum("ij->ik", x), ValueError, "'k' is in no operand");
  CHECK_ERROR(einsum("ij->ii", x), ValueError, "repeats 'i'");
  CHECK_ERROR(einsum("...j->j", x), ValueError, "needs '...'");
  CHECK_ERROR(einsum("ijk", x), ShapeError, "names 3 axes of operand 0, got shape (3, 4)");
  CHECK_ERROR(einsum("ii", x), ShapeError, "one length for 'i', got 3 and 4");
  CHECK_ERROR(einsum("ij,jk", x, x), ShapeError, "one length for 'j', got 4 and 3");
  CHECK_ERROR(einsum("", std::vector<Tensor>{}), ValueError, "got 0");
}

TEST_CASE("the matrix at fault is named") {
  const Watched watched(GENERATE("backend: cpu-tbb", "backend: reference"));
  const Tensor batch = broadcast_to(eye(3), {2, 4, 3, 3}).copy();
  batch.set({1, 2, 1, 1}, 0);
  CHECK_ERROR(cholesky(batch), LinAlgError,
              "matrix (1, 2) of the batch is not positive definite: its leading minor of order 2");
  CHECK_ERROR(inv(batch[1]), LinAlgError, "inv: matrix 2 of the batch is singular");
  CHECK_ERROR(solve(batch[{1, 2}], ones({3})), LinAlgError, "solve: the matrix is singular");
  CHECK(values(det(batch[1])) == Doubles{1, 1, 0, 1});
}

TEST_CASE("a size that overflows or cannot be allocated is refused") {
  const Watched watched(GENERATE("backend: cpu-tbb", "backend: reference"));
  constexpr std::int64_t huge = std::int64_t{1} << 56;
  CHECK_ERROR(zeros({-2}), ShapeError, "not negative");
  CHECK_ERROR(zeros({huge, huge}), ShapeError, "overflows");
  CHECK_ERROR(zeros({0, huge, huge}), ShapeError, "overflows");
  CHECK_ERROR(zeros(Shape::filled(33, 1)), ShapeError, "at most 32 axes");
  CHECK_ERROR(arange(least, most), ShapeError, "overflows");
  CHECK_ERROR(arange(0.0, 1.0, 1e-300), ShapeError, "overflows");
  CHECK_ERROR(zeros({huge}), OutOfMemoryError, "576460752303423488 bytes");
  CHECK_ERROR(empty({huge}), OutOfMemoryError, "bytes");
  CHECK_ERROR(arange(huge), OutOfMemoryError, "bytes");

  const Tensor wide = broadcast_to(ones({1}), {huge});
  CHECK_ERROR((wide + 1).synchronize(), OutOfMemoryError, "bytes");
  CHECK_ERROR(wide + expand_dims(wide, 1), ShapeError, "overflows");
  CHECK_ERROR(concatenate(std::vector<Tensor>(200, wide)), ShapeError, "overflows");
  CHECK(sum(ones({3})).item<double>() == 3);
}

TEST_CASE("a type or value that would be lost is refused") {
  const Watched watched;
  Tensor small = array({1, 2}, int8);
  CHECK_ERROR(small + 300, ValueError, "add: 300 is out of range for int8");
  CHECK_ERROR(small += 0.5, DTypeError, "type float64 to a tensor of type int8");
  CHECK_ERROR(small.assign(std::numeric_limits<double>::quiet_NaN()), ValueError, "nan");
  CHECK_ERROR(small.assign(array({1i, 2i})), DTypeError, "real part");
  CHECK_ERROR(pow(small, -1), ValueError, "negative integer power");
  CHECK_ERROR(pow(small, -small), ValueError, "negative integer power");
  CHECK_ERROR(array({1.0}) & 1, DTypeError, "expected bool or integer operands, got float64");
  CHECK_ERROR(floor(array({1i})), DTypeError, "complex128");
  CHECK_ERROR(rfft(array({1i})), DTypeError, "real signal");
  Generator generator = rng(0);
  CHECK_ERROR(randint(generator, 3, 3, {1}), ValueError, "low < high");
  CHECK_ERROR(randint(generator, 0, 257, {1}, uint8), ValueError, "uint8");
  CHECK_ERROR(randn(generator, {1}, int32), DTypeError, "int32");
  CHECK(values(small) == Doubles{1, 2});
}

TEST_CASE("a write that could not reach its target is refused") {
  const Watched watched;
  const Tensor x = counting({3});
  CHECK_ERROR(x[1].assign(5), ValueError, "use x.set({i}, value)");
  CHECK_ERROR(x[1] += 5, ValueError, "copy of one element");
  CHECK_ERROR(broadcast_to(x, {2, 3})[0].assign(5), ValueError, "read-only");
  const Doubles fixed{1, 2};
  CHECK_ERROR(asarray(fixed.data(), {2}) *= 2, ValueError, "read-only");
  CHECK_ERROR(add(1.0, 2.0, x[0]), ValueError, "add: x[i] is a copy");
  CHECK_ERROR(matmul(x, x, x[1]), ValueError, "matmul: x[i] is a copy");
  CHECK_ERROR(x[2].set({ellipsis}, 4), ValueError, "x[i] is a copy");
  const HostAccess loan = x.access();
  CHECK_ERROR(loan.data<float>(), DTypeError, "float64");
  CHECK_ERROR(Tensor() + 1, ValueError, "holds nothing");
}

TEST_CASE("attempt gives a value or the error") {
  const Watched watched;
  CHECK(attempt([] { return ones({2}); }).value().numel() == 2);
  CHECK(attempt([] {}).ok());
  const auto failed = attempt([] { return ones({-1}); });
  CHECK_FALSE(failed);
  CHECK(failed.error().kind() == ErrorKind::shape);
  CHECK_THROWS_AS(failed.value(), ShapeError);
}
