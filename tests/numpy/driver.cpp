// Serves the NumPy comparisons: `numpy_driver BACKEND` answers requests until its input ends.
//
// A request is a line "ACTION EXPRESSIONS VARIABLES", a line for each expression, and the named
// tensors. The answer is a tensor, or a line "error KIND MESSAGE". A tensor is a line
// "NAME DTYPE RANK LENGTHS..." and its row-major bytes.
#include <algorithm>
#include <array>
#include <expression/evaluate.hpp>
#include <functional>
#include <iostream>
#include <map>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;
using Tensors = std::vector<Tensor>;
using Action = Tensor (*)(Tensors& x);

Tensor words_of(const Generator& generator) {
  const tenon_stream state = generator.state();
  return from_vec<std::uint32_t>({state.key[0], state.key[1], state.nonce[0], state.nonce[1]});
}

/// From a key, a nonce and a position.
Generator generator_of(const Tensor& state) {
  const auto words = state.to_vec<std::uint32_t>();
  return Generator({{words[0], words[1]}, {words[2], words[3]}, state[4].item<std::uint64_t>()});
}

Tensor spawned_words(Tensors& x) {
  Tensors rows;
  for (const Generator& child : spawn_rngs(x[0].item<std::uint64_t>(), x[1].item<int>())) {
    rows.push_back(words_of(child));
  }
  return stack(rows);
}

/// Two draws in a row, each with the shape and dtype of the second argument.
Tensor two_draws(Tensors& x) {
  Generator generator = generator_of(x[0]);
  return stack(
      {rand(generator, x[1].shape(), x[1].dtype()), rand(generator, x[1].shape(), x[1].dtype())});
}

/// What expressions cannot say. Those that write take the tensor to answer with first.
// clang-format off
const std::map<std::string, Action> actions{
    {"evaluate", [](Tensors& x) { return x[0]; }},
    {"=", [](Tensors& x) { return x[1].assign(x[2]), x[0]; }},
    {"+=", [](Tensors& x) { return x[1] += x[2], x[0]; }},
    {"-=", [](Tensors& x) { return x[1] -= x[2], x[0]; }},
    {"*=", [](Tensors& x) { return x[1] *= x[2], x[0]; }},
    {"/=", [](Tensors& x) { return x[1] /= x[2], x[0]; }},
    {"add", [](Tensors& x) { return add(x[1], x[2], x[3]), x[0]; }},
    {"matmul", [](Tensors& x) { return matmul(x[1], x[2], x[3]), x[0]; }},
    {"fft", [](Tensors& x) { return fft(x[1], {}, x[2]), x[0]; }},
    {"put", [](Tensors& x) { return put(x[1], x[2], x[3]), x[0]; }},
    {"put_along", [](Tensors& x) {
       return put(x[1], x[2], x[3], x[4].item<int>(), x[5].item<bool>()), x[0]; }},
    {"rng", [](Tensors& x) { return words_of(rng(x[0].item<std::uint64_t>())); }},
    {"spawn_rngs", spawned_words},
    {"two_draws", two_draws},
};
// clang-format on

std::pair<std::string, Tensor> read_tensor() {
  std::string variable;
  std::string dtype_name;
  std::size_t rank = 0;
  std::cin >> variable >> dtype_name >> rank;
  Shape shape = Shape::filled(rank, 0);
  std::int64_t count = 1;
  for (std::int64_t& length : shape) {
    std::cin >> length;
    count *= length;
  }
  const DType dtype = dtype_named(dtype_name).value();
  std::vector<char> bytes(count * itemsize(dtype));
  std::cin.ignore().read(bytes.data(), std::ssize(bytes));
  return {variable, from_memory(bytes.data(), count, dtype, shape)};
}

void write_tensor(const Tensor& tensor) {
  std::vector<char> bytes(tensor.numel() * itemsize(tensor.dtype()));
  tensor.copy_to(bytes.data(), tensor.dtype());
  std::cout << "result " << tensor.dtype() << ' ' << tensor.rank();
  for (const std::int64_t length : tensor.shape()) {
    std::cout << ' ' << length;
  }
  std::cout.put('\n').write(bytes.data(), std::ssize(bytes));
}

void write_error(const Error& error) {
  constexpr std::array kinds{"shape", "dtype", "index", "value", "linalg"};
  const auto kind = static_cast<std::size_t>(error.kind());
  std::string message = error.what();
  std::ranges::replace(message, '\n', ' ');
  std::cout << "error " << (kind < kinds.size() ? kinds[kind] : "other") << ' ' << message << '\n';
}

void serve(Action action) {
  std::size_t expression_count = 0;
  std::size_t variable_count = 0;
  std::cin >> expression_count >> variable_count;
  std::vector<std::string> expressions(expression_count);
  for (std::string& text : expressions) {
    std::getline(std::cin >> std::ws, text);
  }
  std::map<std::string, Tensor> variables;
  for (; variable_count > 0; --variable_count) {
    variables.insert(read_tensor());
  }
  try {
    Tensors values;
    values.reserve(expressions.size());
    for (const std::string& text : expressions) {
      values.push_back(expression::evaluate(text, variables));
    }
    write_tensor(action(values));
  } catch (const Error& error) {
    write_error(error);
  }
  std::cout.flush();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: numpy_driver BACKEND\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  Config config;
  config.backend = argv[1];
  config.on_fallback = FallbackPolicy::error;
  config.probe = false;
  const Runtime runtime(config);
  const Use scope = use(runtime);
  for (std::string action; std::cin >> action;) {
    serve(actions.at(action));
  }
}
