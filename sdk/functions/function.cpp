// Binding a call's arguments to a Function's parameters, as Python does.
#include "functions/function.hpp"

#include <algorithm>
#include <tenon/runtime.hpp>

#include "functions/spelling.hpp"

namespace tenon::functions {

Value Function::operator()(std::span<Argument> given) const {
  Slots slots{};
  Value rest;
  auto next = given.begin();
  const auto by_position = [&] { return next != given.end() && next->keyword.empty(); };
  for (std::size_t place = 0; place < formals_.size(); ++place) {
    if (formals_[place].is_variadic) {
      Sequence& items = rest.content.emplace<Sequence>();
      for (; by_position(); ++next) {
        items.push_back(std::move(next->value));
      }
      slots[place] = &rest;
    } else if (!formals_[place].is_keyword_only && by_position()) {
      slots[place] = &(next++)->value;
    }
  }
  if (by_position()) {
    refuse("too many arguments by position: it takes " + std::to_string(next - given.begin()));
  }
  for (; next != given.end(); ++next) {
    bind_keyword(*next, slots);
  }
  for (std::size_t place = 0; place < formals_.size(); ++place) {
    const Formal& formal = formals_[place];
    if (slots[place] == nullptr && formal.default_text.empty()) {
      refuse("missing the argument " + quoted(formal.spellings.front()));
    }
    slots[place] = slots[place] != nullptr ? slots[place] : &defaults_[place];
  }
  return run(slots);
}

Value Function::run(const Slots& slots) const {
  const std::size_t last = formals_.size() - 1;
  if (!takes_device_ || slots[last]->is_none()) {
    return invoke_(*this, slots);
  }
  const std::string_view device = converted<std::string_view>(slots, last);
  std::optional<Value> result;
  if (device == "cpu") {
    result = invoke_(*this, slots);
  } else {
    const Use scope = use(device);
    result = invoke_(*this, slots);
  }
  // `device=x.device` is common, and must not keep what is on the CPU anyway away from `auto`.
  Tensor* tensor = result->get<Tensor>();
  if (tensor != nullptr && (device != "cpu" || tensor->device() != device)) {
    *tensor = tensor->to_backend(device);
  }
  return std::move(*result);
}

void Function::bind_keyword(Argument& argument, Slots& slots) const {
  if (argument.keyword.empty()) {
    refuse("an argument without a keyword follows one with a keyword");
  }
  const auto formal = std::ranges::find_if(formals_, [&](const Formal& candidate) {
    return !candidate.is_variadic && std::ranges::count(candidate.spellings, argument.keyword) > 0;
  });
  if (formal == formals_.end()) {
    std::vector<std::string_view> known;
    std::string listed;
    for (const Formal& other : formals_) {
      known.insert(known.end(), other.spellings.begin(), other.spellings.end());
      listed += (listed.empty() ? "; it takes " : ", ") + std::string(other.spellings.front());
    }
    const std::string nearest = suggestion(argument.keyword, known);
    refuse("unknown keyword " + quoted(argument.keyword) + (nearest.empty() ? listed : nearest));
  }
  if (std::exchange(slots[formal - formals_.begin()], &argument.value) != nullptr) {
    refuse("got " + quoted(argument.keyword) + " twice");
  }
}

void Function::blame(std::size_t place) const {
  const auto located = [&](const Error& error) {
    return std::string(bare(names_.front())) + ": " +
           std::string(formals_[place].spellings.front()) + ": " + error.what();
  };
  try {
    throw;
  } catch (const ArgumentError& error) {
    throw ArgumentError(located(error));
  } catch (const OverflowError& error) {
    throw OverflowError(located(error));
  } catch (const ValueError& error) {
    throw ValueError(located(error));
  }
}

void Function::refuse(const std::string& message) const {
  throw ArgumentError(std::string(bare(names_.front())) + ": " + message);
}

}  // namespace tenon::functions
