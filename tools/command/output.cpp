#include "output.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace tenon::command {

std::string json_text(const Json& value) {
  return core::printable_json(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void print_json(const Json& document) { std::cout << json_text(document) << '\n'; }

Json parse_json(const std::string& text) { return Json::parse(text); }

void print_error(std::string_view kind, const std::string& message, bool json) {
  std::cerr << "tenon: error: " << core::printable_lines(message) << '\n';
  if (json) {
    print_json({{"error", {{"kind", kind}, {"message", message}}}});
  }
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    text.append(&item == items.data() ? "" : separator).append(item);
  }
  return text;
}

std::string short_name(DType dtype) {
  if (dtype == boolean) {
    return "bool";
  }
  return std::string(name(dtype).substr(0, dtype == bfloat16 ? 2 : 1)) +
         std::to_string(8 * itemsize(dtype));
}

std::string table(std::vector<Row> rows, std::string_view indent) {
  constexpr std::size_t widest = 44;
  std::vector<std::size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = core::printable(row[i]);
      widths[i] = std::max(widths[i], row[i].size() <= widest ? row[i].size() : 0);
    }
  }
  std::string text;
  for (const Row& row : rows) {
    text += indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      text.append(row[i]).append(2 + widths[i] - std::min(widths[i], row[i].size()), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace tenon::command
