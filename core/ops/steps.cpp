#include "ops/steps.hpp"

#include "fusion/deferred.hpp"
#include "ops/checks.hpp"
#include "ops/promotion.hpp"

namespace tenon::core {

Request request_for(std::string_view op, std::span<const Operand> operands, const Tensor* out) {
  std::array<const Tensor*, 4> tensors{out};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    tensors[k + 1] = operands[k].tensor();
  }
  return make_request(op, TENON_SLOT_MAP, std::span(tensors.data(), operands.size() + 1));
}

void add_term(const Request& request, Step& step, const Operand& operand, DType dtype) {
  if (operand.tensor() == nullptr) {
    step.add(nullptr, nullptr, dtype).scalar =
        checked_element(request.op(), operand.scalar(), dtype);
    return;
  }
  const TensorData& tensor = data(*operand.tensor());
  broadcast_with(request.op(), step.shape, tensor.shape);
  step.add(&tensor, Internal::expiring(operand), dtype);
}

Step conversion(const Request& request, const Operand& operand, DType dtype) {
  Step step(TENON_OP_INPUT, dtype);
  add_term(request, step, operand, dtype);
  return step;
}

Tensor deliver(const Request& request, Step& step, const Tensor* out) {
  if (out == nullptr) {
    return map(request, step);
  }
  check_output(request.op(), *out, step.dtype);
  check_broadcasts(request.op(), step.shape, out->shape());
  step.shape = out->shape();
  map_into(request, step, *out);
  return {};
}

Tensor filled(const Request& request, const Shape& shape, const Scalar& value, DType dtype) {
  Step step = conversion(request, value, dtype);
  step.shape = shape;
  return map(request, step, When::now);
}

Tensor positions(const Request& request, const Shape& shape) {
  Step step(TENON_OP_INDEX, int64);
  step.shape = shape;
  return map(request, step);
}

Tensor computed(Tensor x) {
  evaluate(data(x).storage);
  return x;
}

}  // namespace tenon::core
