// `tenon new-plugin`: writes a project from share/tenon/template.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <tenon/error.hpp>
#include <tenon/runtime.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "paths.hpp"
#include "run/system.hpp"

namespace tenon::command {
namespace {

namespace fs = std::filesystem;

/// Each file's text, by its name.
using Project = std::map<std::string, std::string>;

/// Whether it means something with no plugin installed. A plugin of such a name would replace the
/// file of a shipped backend, or capture an alias in existing configurations.
bool is_reserved(const std::string& name) {
  Config config;
  config.sealed = true;
  config.backend = name;
  return attempt([&] { return Runtime(config); }).ok();
}

void check_name(const std::string& name) {
  constexpr std::size_t longest = 64;
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (name.size() > longest || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_allowed)) {
    throw UsageError(
        fmt::format("new-plugin: expected a name of 1 to {} letters, digits, '-' or '_' that "
                    "starts with a letter, got '{}'",
                    longest, name));
  }
  if (is_reserved(name)) {
    throw UsageError(fmt::format("new-plugin: Tenon itself uses the name '{}'", name));
  }
}

std::string replaced(std::string text, std::string_view mark, const std::string& value) {
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += value.size()) {
    text.replace(at, mark.size(), value);
  }
  return text;
}

Project fill_in_template(const fs::path& prefix, const std::string& name) {
  const auto filled = [&](const char* file) {
    const fs::path path = prefix / "share" / "tenon" / "template" / file;
    std::ostringstream text;
    if (!(text << std::ifstream(path).rdbuf())) {
      throw IoError(fmt::format("new-plugin: cannot read the template {}", path.string()));
    }
    const std::string named = replaced(text.str(), "@NAME@", name);
    return replaced(replaced(named, "@SUFFIX@", check::library_suffix), "@PREFIX@",
                    as_word(prefix.generic_string()));
  };
  return {{name + ".c", filled("plugin.c")},
          {"CMakeLists.txt", filled("CMakeLists.txt")},
          {"README.md", filled("README.md")}};
}

/// Whole or not at all.
void write_project(const fs::path& folder, const Project& project) {
  std::error_code problem;
  if (!fs::create_directory(folder, problem)) {
    throw IoError(fmt::format("new-plugin: cannot make the folder '{}': {}", folder.string(),
                              problem ? problem.message() : "it already exists"));
  }
  for (const auto& [name, text] : project) {
    std::ofstream file(folder / name, std::ios::binary);
    file << text;
    file.close();
    if (!file) {
      const std::string cause = std::strerror(errno);
      fs::remove_all(folder, problem);
      throw IoError(
          fmt::format("new-plugin: cannot write {}: {}", (folder / name).string(), cause));
    }
  }
}

}  // namespace

void run_new_plugin(const Options& options, const NewPluginOptions& plugin,
                    const std::string& invoked_as) {
  check_name(plugin.name);
  const fs::path program = program_path(invoked_as);
  const fs::path prefix = prefix_of(program);
  const fs::path folder = plugin.folder.value_or(plugin.name);
  const Project project = fill_in_template(prefix, plugin.name);
  write_project(folder, project);

  std::vector<std::string> files;
  for (const auto& file : project) {
    files.push_back(file.first);
  }
  const fs::path include = prefix / "include";
  const fs::path plugins = prefix / "lib" / "tenon" / "plugins";
  if (options.json) {
    print_json({{"name", plugin.name},
                {"folder", fs::absolute(folder).string()},
                {"files", files},
                {"include_folder", include.string()},
                {"plugin_folder", plugins.string()}});
    return;
  }
  std::cout << fmt::format(
      "Wrote {} in {}.\nBuild it into the plugins folder, and see it run:\n\n"
      "  cc -O2 -shared -fPIC -I {} {} -o {}\n"
      "  {} eval 'abs(linspace(-1, 1, 5))' --explain\n",
      join(files), folder.string(), as_word(include.generic_string()),
      as_typed(fs::absolute(folder) / (plugin.name + ".c")),
      as_typed(plugins / (plugin.name + check::library_suffix)), as_typed(program));
}

}  // namespace tenon::command
