// The system's loader maps a file without comparing it with its length, and then dies of SIGBUS on
// a truncated one. So the headers are read here first.
#include <elf.h>
#include <link.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>

#include "platform/library.hpp"

// The linker's name for this library's own header.
extern "C" const ElfW(Ehdr) __ehdr_start  // NOLINT(readability-identifier-naming)
    __attribute__((visibility("hidden")));

namespace tenon::platform {
namespace {

using Header = ElfW(Ehdr);
using Segment = ElfW(Phdr);

template <class Record>
bool read_at(std::ifstream& stream, std::uint64_t offset, Record& record) {
  stream.seekg(static_cast<std::streamoff>(offset));
  return stream.read(reinterpret_cast<char*>(&record), sizeof record).good();
}

std::string architecture(const Header& header) {
  const std::string bits = header.e_ident[EI_CLASS] == ELFCLASS32 ? "32-bit " : "64-bit ";
  if (header.e_ident[EI_DATA] != __ehdr_start.e_ident[EI_DATA]) {
    return bits + "with the other byte order";
  }
  switch (header.e_machine) {
    case EM_386:
    case EM_X86_64:
      return bits + "x86";
    case EM_ARM:
    case EM_AARCH64:
      return bits + "Arm";
    default:
      return bits + "machine " + std::to_string(header.e_machine);
  }
}

bool is_whole(std::ifstream& stream, const Header& header, std::uint64_t size) {
  const auto fits = [size](std::uint64_t offset, std::uint64_t bytes) {
    return offset <= size && bytes <= size - offset;
  };
  for (std::uint64_t n = 0; n < header.e_phnum; ++n) {
    Segment segment{};
    if (!read_at(stream, header.e_phoff + (n * sizeof segment), segment) ||
        !fits(segment.p_offset, segment.p_filesz)) {
      return false;
    }
  }
  return fits(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
}

}  // namespace

std::string library_defect(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  if (!stream) {
    return "it cannot be read: " + std::generic_category().message(errno);
  }
  const auto size = static_cast<std::uint64_t>(stream.tellg());
  if (size == 0) {
    return "the file is empty";
  }
  Header header{};
  const bool has_header = read_at(stream, 0, header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return "it is not a shared library for this system (no ELF header)";
  }
  if (has_header && architecture(header) != architecture(__ehdr_start)) {
    return "it is for another architecture: expected " + architecture(__ehdr_start) + ", got " +
           architecture(header);
  }
  if (has_header && header.e_type != ET_DYN) {
    return "it is not a shared library (link it with -shared)";
  }
  if (!has_header || !is_whole(stream, header, size)) {
    return "the file is truncated: its headers describe more than its " + std::to_string(size) +
           " bytes";
  }
  return {};
}

}  // namespace tenon::platform
