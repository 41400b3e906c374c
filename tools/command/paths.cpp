#include "paths.hpp"

#include "run/system.hpp"

namespace tenon::command {

namespace fs = std::filesystem;

fs::path program_path(const std::string& invoked_as) {
  const fs::path path = check::own_program();
  return path.empty() ? fs::weakly_canonical(invoked_as) : path;
}

fs::path prefix_of(const fs::path& program) { return program.parent_path().parent_path(); }

std::string as_word(const std::string& text) {
  if (text.find_first_of(" \t\n\"#$&'()*;<>?[\\]`{|}") == std::string::npos) {
    return text;
  }
  std::string word = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '$' || letter == '\\' || letter == '`') {
      word += '\\';
    }
    word += letter;
  }
  return word + '"';
}

std::string as_typed(const fs::path& path) {
  const std::string relative = (fs::path(".") / fs::proximate(path)).generic_string();
  return as_word(relative.starts_with("./..") ? path.generic_string() : relative);
}

}  // namespace tenon::command
