// The system's loader has one error for every kind of bad file, and does not name a missing
// library. So the headers are read here.
#include "platform/windows/pe.hpp"

#include <windows.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <fstream>

#include "platform/library.hpp"

// The linker's name for this library's own header.
extern "C" const IMAGE_DOS_HEADER __ImageBase;

namespace tenon::platform {
namespace {

struct Image {
  explicit Image(const std::filesystem::path& file)
      : stream(file, std::ios::binary | std::ios::ate),
        size(static_cast<std::uint64_t>(stream.tellg())) {}

  template <class Record>
  bool read_at(std::uint64_t offset, Record& record) {
    stream.clear();
    stream.seekg(static_cast<std::streamoff>(offset));
    return stream.read(reinterpret_cast<char*>(&record), sizeof record).good();
  }

  /// False if the file ends first.
  bool read_headers() {
    if (!read_at(0, stub) || !read_at(static_cast<DWORD>(stub.e_lfanew), headers)) {
      return false;
    }
    std::uint64_t offset = std::uint64_t{static_cast<DWORD>(stub.e_lfanew)} +
                           offsetof(IMAGE_NT_HEADERS, OptionalHeader) +
                           headers.FileHeader.SizeOfOptionalHeader;
    sections.resize(headers.FileHeader.NumberOfSections);
    for (IMAGE_SECTION_HEADER& section : sections) {
      if (!read_at(offset, section)) {
        return false;
      }
      offset += sizeof section;
    }
    return true;
  }

  [[nodiscard]] bool holds_its_sections() const {
    return std::ranges::all_of(sections, [&](const IMAGE_SECTION_HEADER& section) {
      return std::uint64_t{section.PointerToRawData} + section.SizeOfRawData <= size;
    });
  }

  /// Where the file holds what is loaded at `address`. Its end if nowhere.
  [[nodiscard]] std::uint64_t offset_of(DWORD address) const {
    for (const IMAGE_SECTION_HEADER& section : sections) {
      if (address - section.VirtualAddress < section.SizeOfRawData) {
        return std::uint64_t{section.PointerToRawData} + (address - section.VirtualAddress);
      }
    }
    return size;
  }

  std::ifstream stream;
  std::uint64_t size;
  IMAGE_DOS_HEADER stub{};
  IMAGE_NT_HEADERS headers{};
  std::vector<IMAGE_SECTION_HEADER> sections;
};

WORD own_machine() {
  // The headers go on past the object that the compiler knows of.
  const auto address = reinterpret_cast<std::uintptr_t>(&__ImageBase) + __ImageBase.e_lfanew;
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(address)->FileHeader.Machine;
}

std::string architecture(WORD machine) {
  switch (machine) {
    case IMAGE_FILE_MACHINE_I386:
      return "32-bit x86";
    case IMAGE_FILE_MACHINE_AMD64:
      return "64-bit x86";
    case IMAGE_FILE_MACHINE_ARMNT:
      return "32-bit Arm";
    case IMAGE_FILE_MACHINE_ARM64:
      return "64-bit Arm";
    default:
      return "machine " + std::to_string(machine);
  }
}

}  // namespace

std::string library_defect(const std::filesystem::path& file) {
  Image image(file);
  if (!image.stream.is_open()) {
    return "it cannot be read: " + std::generic_category().message(errno);
  }
  if (image.size == 0) {
    return "the file is empty";
  }
  const bool has_headers = image.read_headers();
  if (image.stub.e_magic != IMAGE_DOS_SIGNATURE ||
      (has_headers && image.headers.Signature != IMAGE_NT_SIGNATURE)) {
    return "it is not a shared library for this system (no PE header)";
  }
  const IMAGE_FILE_HEADER& header = image.headers.FileHeader;
  if (has_headers && header.Machine != own_machine()) {
    return "it is for another architecture: expected " + architecture(own_machine()) + ", got " +
           architecture(header.Machine);
  }
  if (has_headers && (header.Characteristics & IMAGE_FILE_DLL) == 0) {
    return "it is not a shared library (link it with -shared)";
  }
  if (!has_headers || !image.holds_its_sections()) {
    return "the file is truncated: its headers describe more than its " +
           std::to_string(image.size) + " bytes";
  }
  return {};
}

std::vector<std::string> imports_of(const std::filesystem::path& file) {
  Image image(file);
  if (!image.read_headers()) {
    return {};
  }
  std::vector<std::string> names;
  std::uint64_t offset = image.offset_of(
      image.headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress);
  for (IMAGE_IMPORT_DESCRIPTOR entry{}; image.read_at(offset, entry) && entry.Name != 0;
       offset += sizeof entry) {
    std::array<char, MAX_PATH> name{};
    image.read_at(image.offset_of(entry.Name), name);  // The file may end after the name.
    names.emplace_back(name.begin(), std::ranges::find(name, '\0'));
  }
  return names;
}

}  // namespace tenon::platform
