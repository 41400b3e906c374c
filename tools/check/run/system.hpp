// What the command and its check need of the operating system and the C library.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tenon::check {

/// ".so" or ".dll".
extern const char* const library_suffix;

/// Readies the process, and returns the arguments of `main` in UTF-8.
std::vector<std::string> start_command(int count, char** words);

/// The running program's file; empty where that is unknown.
std::string own_program();

/// The words as one would type them into a shell.
std::string command_line(const std::vector<std::string>& words);

/// Runs a program, and passes on each line of its standard output. Returns how it ended, such as
/// "crashed (Aborted)"; empty for exit status 0.
std::string run_program(const std::vector<std::string>& words,
                        const std::function<void(const std::string&)>& hear);

bool errors_go_to_terminal();

/// What the whole process has allocated and not freed; 0 where that is unknown.
std::int64_t heap_bytes();

}  // namespace tenon::check
