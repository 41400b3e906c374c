// Instantiates kernel text for a dtype, and collects the library definitions that it uses.
// docs/gpu-kernels.md describes the language.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tenon/op_table.hpp>

namespace tenon::gpu {

enum class Language { glsl, cuda };

/// Identifiers, and the text that takes their place.
using Words = std::map<std::string, std::string, std::less<>>;

/// Replaces words, drops comments, and decides each `#if NAME` or `#if !NAME` that `words` has.
std::string substitute(std::string_view text, const Words& words);

/// Whether the library defines an op of the table, for every kind of dtype that it takes.
bool has_definitions(const OpInfo& op);

class Linker {
 public:
  /// `globals` hold in the library too.
  Linker(Language language, Words globals) : language_(language), globals_(std::move(globals)) {}

  /// As `substitute`, with the type words, literals and library names of `dtype`.
  std::string instantiate(std::string_view text, DType dtype, Words words = {});

  /// All that the texts so far have used, each after what it uses itself.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  std::string link(std::string_view word, DType dtype);

  Language language_;
  Words globals_;
  std::set<std::string> linked_;
  std::string definitions_;
};

}  // namespace tenon::gpu
