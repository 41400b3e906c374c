// Changing bytes seldom gives a call that gets past its function's checks, so these are made whole.
#include <random>

#include "functions/table.hpp"
#include "targets.hpp"

namespace tenon::fuzz {
namespace {

using Words = std::initializer_list<std::string_view>;
using Formal = functions::Function::Formal;

const Words odd_tensors{"x",
                        "m",
                        "f",
                        "z",
                        "i",
                        "m[:0]",
                        "f[:0]",
                        "f[0]",
                        "m.T",
                        "f[::-1]",
                        "(m > 0)",
                        "(f / 0)",
                        "(i*0)",
                        "[m, m]",
                        "abs(i)",
                        "x[None]",
                        "float16(m)",
                        "uint64(i)",
                        "array([-2**63, 2**63-1])",
                        "(f*1e308)",
                        "empty((0, 2**59))"};
const Words odd_numbers{"0",  "1",     "2",     "3",     "-1",      "-2",
                        "33", "2**31", "2**32", "2**62", "2**63-1", "-2**63"};
const Words odd_others{"None", "True", "False",  "0.5",  "nan",  "inf",    "-1e308",   "1e-320",
                       "1j",   "()",   "rng(1)", "bool", "int8", "uint64", "bfloat16", "complex64"};

class CallMaker {
 public:
  CallMaker(std::string_view inner, unsigned seed) : inner_(inner), random_(seed) {}

  std::string call() {
    const auto& rows = functions::table().rows();
    const functions::Function& function = rows[random_() % rows.size()];
    std::string text = std::string(functions::bare(function.names().front())) + '(';
    for (const Formal& formal : function.formals()) {
      if (formal.default_text.empty()) {
        text += argument(formal) + ',';
      } else if (one_in(3)) {
        text += std::string(formal.spellings.front()) + '=' + argument(formal) + ',';
      }
    }
    return text + ')';
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string any_of(Words words) { return std::string(words.begin()[random_() % words.size()]); }

  std::string argument(const Formal& formal) {
    const auto takes = [&](const char* type) {
      return formal.annotation.find(type) != std::string::npos;
    };
    if (takes("Generator")) {
      return "rng(1)";
    }
    if ((takes("Array") || takes("Any")) && !one_in(5)) {
      return one_in(8) ? std::string(inner_) : any_of(odd_tensors);
    }
    if (one_in(takes("Shape") ? 2 : 8)) {
      return '(' + any_of(odd_numbers) + ',' + any_of(odd_numbers) + ')';
    }
    return any_of(one_in(takes("Index") || takes("Shape") ? 8 : 2) ? odd_others : odd_numbers);
  }

  std::string_view inner_;
  std::minstd_rand random_;
};

}  // namespace

std::string random_call(std::string_view inner, unsigned seed) {
  return CallMaker(inner, seed).call();
}

}  // namespace tenon::fuzz
