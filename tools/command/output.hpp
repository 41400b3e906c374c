// Text and JSON for the terminal.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <tenon/dtype.hpp>
#include <vector>

namespace tenon::command {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

/// One line on standard output. Bytes that are not UTF-8 become U+FFFD.
void print_json(const Json& document);
std::string json_text(const Json& value);
Json parse_json(const std::string& text);

/// On standard error, and with `json` also as a document on standard output.
void print_error(std::string_view kind, const std::string& message, bool json);

std::string join(const std::vector<std::string>& items, std::string_view separator = ", ");

/// "f32" for float32, so that all dtypes fit on a line.
std::string short_name(DType dtype);

/// Lines with aligned columns. A very long cell pushes the rest of its own row only.
std::string table(std::vector<Row> rows, std::string_view indent = "");

}  // namespace tenon::command
