// A backend that serves matmul from Eigen, for float32 and float64 of any layout. The host lowers
// einsum onto it too, and sends every other op elsewhere.
#include <tenon/plugin.h>

#include <Eigen/Core>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

namespace {

using tenon::plugin::Matrix;
using tenon::plugin::View;

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using Rows = Eigen::Map<const Dense<T>, Eigen::Unaligned, Eigen::OuterStride<>>;

/// Whether each row is dense and lies after the one before, which Eigen reads in place.
bool has_plain_rows(const tenon_view& view) {
  const int row = view.rank - 2;
  const std::int64_t columns = view.shape[row + 1];
  return (columns == 1 || view.strides[row + 1] == 1) &&
         (view.shape[row] == 1 || view.strides[row] >= columns);
}

/// An operand's matrices, each in place if it can be and as a copy if not.
template <class T>
class Operand {
 public:
  explicit Operand(const tenon_view* view) : view_(view), in_place_(has_plain_rows(*view)) {}

  Rows<T> operator[](std::int64_t which) {
    const Matrix<const T> matrix = view_.matrix(which);
    if (in_place_) {
      const std::int64_t stride = matrix.rows == 1 ? matrix.columns : matrix.row_stride;
      return {matrix.data, matrix.rows, matrix.columns, Eigen::OuterStride<>(stride)};
    }
    // A batch that is broadcast repeats one matrix.
    if (copied_from_ != matrix.data) {
      copy_ = Dense<T>::NullaryExpr(matrix.rows, matrix.columns, matrix);
      copied_from_ = matrix.data;
    }
    return {copy_.data(), matrix.rows, matrix.columns, Eigen::OuterStride<>(matrix.columns)};
  }

 private:
  View<const T> view_;
  bool in_place_;
  Dense<T> copy_;
  const T* copied_from_ = nullptr;
};

template <class T>
void multiply(const tenon_call& call) {
  Operand<T> a(call.inputs[0]);
  Operand<T> b(call.inputs[1]);
  const View<T> products(call.outputs[0]);
  for (std::int64_t which = 0; which < products.matrix_count(); ++which) {
    const Matrix<T> c = products.matrix(which);
    Eigen::Map<Dense<T>>(c.data, c.rows, c.columns).noalias() = a[which] * b[which];
  }
}

void matmul(const tenon_call& call) {
  if (call.outputs[0]->dtype == TENON_FLOAT32) {
    multiply<float>(call);
  } else {
    multiply<double>(call);
  }
}

/// The host asks once for each shape and layout, and remembers the answer.
void supports(const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  const tenon_view& b = *call.inputs[1];
  const bool a_is_read_once = b.shape[b.rank - 1] == 1;
  const bool b_is_read_once = a.shape[a.rank - 2] == 1;
  if ((a_is_read_once && !has_plain_rows(a)) || (b_is_read_once && !has_plain_rows(b))) {
    tenon::plugin::decline("copying the matrix would cost as much as its product with a vector");
  }
}

const char* capabilities(void* /*device*/) {
  return R"({"dtypes": ["float32", "float64"], "strided": true})";
}

}  // namespace

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table{.struct_size = sizeof table,
                                  .abi_version = TENON_ABI_VERSION,
                                  .backend_name = "eigen",
                                  .description = "matmul from Eigen, on one thread",
                                  .capabilities = capabilities,
                                  .supports = tenon::plugin::stateless_kernel<supports>,
                                  .matmul = tenon::plugin::stateless_kernel<matmul>};
  return &table;
}
