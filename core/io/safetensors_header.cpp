#include "io/safetensors_header.hpp"

#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "io/archive_reader.hpp"
#include "io/errors.hpp"

namespace tenon::core {
namespace {

using Json = nlohmann::json;

/// Takes the parser's events, since a document would hide repeated keys, and a hostile one would
/// take many times the header's size in memory.
class HeaderBuilder final : public nlohmann::json_sax<Json> {
 public:
  SafetensorsHeader header;

  bool start_object(std::size_t /*size*/) override {
    expect({Slot::root, Slot::metadata, Slot::tensor}, "an object");
    if (slot() == Slot::tensor) {
      check_entry_count("tensors", header.entries.size() + 1);
      header.entries.push_back({.name = name_});
      offsets_ = Shape();
    }
    ++depth_;
    return true;
  }

  bool end_object() override {
    --depth_;
    if (slot() == Slot::tensor) {
      finish_entry();
    }
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    expect({Slot::list}, "a list");
    ++depth_;
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool key(std::string& text) override {
    if (depth_ == 1) {
      name_ = text;
      fields_.clear();
      if (name_ == metadata_key && std::exchange(has_metadata_, true)) {
        refuse("it is there twice");
      }
    } else if (depth_ == 2) {
      field_ = text;
      if (slot() != Slot::ignored && !fields_.insert(text).second) {
        refuse(fmt::format("the key {} is there twice", in_quotes(text)));
      }
    }
    return true;
  }

  bool string(std::string& text) override {
    expect({Slot::note, Slot::dtype}, "a string");
    if (slot() == Slot::note) {
      header.metadata[field_] = text;
      check_entry_count("keys of metadata", header.metadata.size());
    } else if (slot() == Slot::dtype) {
      header.entries.back().dtype = text;
    }
    return true;
  }

  bool number_unsigned(std::uint64_t value) override {
    const bool fits = value <= std::numeric_limits<std::int64_t>::max();
    expect({fits ? Slot::number : Slot::ignored}, std::to_string(value));
    if (slot() == Slot::number) {
      Shape& list = field_ == "shape" ? header.entries.back().shape : offsets_;
      if (list.size() == TENON_MAX_RANK) {
        refuse(fmt::format("expected at most {} numbers in '{}'", +TENON_MAX_RANK, field_));
      }
      list.push_back(static_cast<std::int64_t>(value));
    }
    return true;
  }

  bool null() override { return expect({Slot::metadata}, "null"); }
  bool boolean(bool value) override { return expect({}, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return expect({}, std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override {
    return expect({}, in_quotes(text));
  }
  bool binary(binary_t& /*bytes*/) override { return expect({}, "bytes"); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    fail<IoError>("the header is malformed: it stops being JSON in UTF-8 at its byte {}", position);
  }

 private:
  /// What the next value stands for. As in the safetensors package, unknown fields are ignored.
  enum class Slot { root, metadata, note, tensor, dtype, list, number, ignored };

  [[nodiscard]] Slot slot() const {
    if (depth_ == 0) {
      return Slot::root;
    }
    if (name_ == metadata_key) {
      return depth_ == 1 ? Slot::metadata : Slot::note;
    }
    if (depth_ == 1) {
      return Slot::tensor;
    }
    if (field_ == "shape" || field_ == "data_offsets") {
      return depth_ == 2 ? Slot::list : Slot::number;
    }
    return field_ == "dtype" ? Slot::dtype : Slot::ignored;
  }

  [[nodiscard]] std::string wanted() const {
    switch (slot()) {
      case Slot::note:
      case Slot::dtype:
        return "a string for " + in_quotes(field_);
      case Slot::list:
        return "a list for " + in_quotes(field_);
      case Slot::number:
        return "a whole number from 0 to 2^63 - 1 in " + in_quotes(field_);
      default:
        return "an object";
    }
  }

  bool expect(std::initializer_list<Slot> allowed, std::string_view found) const {
    if (slot() != Slot::ignored && std::ranges::find(allowed, slot()) == allowed.end()) {
      refuse(fmt::format("expected {}, got {}", wanted(), found));
    }
    return true;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail<IoError>("the header is malformed{}: {}", depth_ == 0 ? "" : " at " + in_quotes(name_),
                  cause);
  }

  void finish_entry() {
    for (const char* field : {"dtype", "shape", "data_offsets"}) {
      if (!fields_.contains(field)) {
        refuse(fmt::format("it lacks the key '{}'", field));
      }
    }
    if (offsets_.size() != 2 || offsets_[0] > offsets_[1]) {
      refuse(fmt::format("expected a begin and an end in 'data_offsets', got {}", offsets_));
    }
    header.entries.back().begin = offsets_[0];
    header.entries.back().end = offsets_[1];
  }

  int depth_ = 0;
  std::string name_;              ///< The last key at depth 1.
  std::string field_;             ///< The last key at depth 2.
  std::set<std::string> fields_;  ///< All those under `name_`.
  Shape offsets_;
  bool has_metadata_ = false;
};

/// On an error the parser spells out each tab and line break that it has just passed, in 8 bytes.
void blank_white_space(std::string& text) {
  bool in_string = false;
  for (char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    if (*at == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += *at == '\\' && at + 1 < end ? 1 : 0;
    } else if (*at == '\t' || *at == '\n' || *at == '\r') {
      *at = ' ';
    }
  }
}

}  // namespace

SafetensorsHeader parse_safetensors_header(std::string text) {
  // The parser would take it for the end, and pass over the rest.
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    fail<IoError>("the header is malformed: its byte {} is NUL", at + 1);
  }
  blank_white_space(text);
  HeaderBuilder builder;
  Json::sax_parse(text, &builder);
  return std::move(builder.header);
}

std::string to_json(const SafetensorsHeader& header) {
  std::string text;
  if (!header.metadata.empty()) {
    text = fmt::format(R"("{}":{})", metadata_key, Json(header.metadata).dump());
  }
  for (const SafetensorsEntry& entry : header.entries) {
    const std::vector<std::int64_t> shape(entry.shape.begin(), entry.shape.end());
    text += fmt::format(R"({}{}:{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})",
                        text.empty() ? "" : ",", Json(entry.name).dump(), entry.dtype,
                        Json(shape).dump(), entry.begin, entry.end);
  }
  return '{' + text + '}';
}

}  // namespace tenon::core
