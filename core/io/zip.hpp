// The part of the zip format (PKWARE's APPNOTE.TXT) that .npz uses: stored, deflated and ZIP64.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/elements.hpp"
#include "io/npy.hpp"
#include "platform/atomic_file.hpp"
#include "platform/input_file.hpp"

namespace tenon::core::zip {

// The signature of each record, and the size of its fixed part.
inline constexpr std::string_view local_signature = "PK\3\4";
inline constexpr std::string_view entry_signature = "PK\1\2";
inline constexpr std::string_view end_signature = "PK\5\6";
inline constexpr std::string_view end64_signature = "PK\6\6";
inline constexpr std::string_view locator_signature = "PK\6\7";
inline constexpr std::string_view descriptor_signature = "PK\7\10";
inline constexpr std::size_t local_size = 30;
inline constexpr std::size_t end_size = 22;
inline constexpr std::size_t end64_size = 56;
inline constexpr std::size_t locator_size = 20;

inline constexpr std::uint64_t stored = 0;
inline constexpr std::uint64_t deflated = 8;

inline constexpr std::uint64_t encrypted_flag = 1;
inline constexpr std::uint64_t descriptor_flag = 1U << 3U;
inline constexpr std::uint64_t utf8_flag = 1U << 11U;

/// A full field means that the value is in the extra field with the tag, or in the ZIP64 end.
inline constexpr std::uint64_t full16 = 0xFFFF;
inline constexpr std::uint64_t full32 = 0xFFFF'FFFF;
inline constexpr std::uint64_t zip64_tag = 1;

struct Member {
  std::string name;
  std::uint64_t flags = 0;
  std::uint64_t method = stored;
  std::uint64_t crc = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  ///< Of its local header.
  std::uint64_t limit = 0;   ///< When reading: where the next member or the directory begins.
};

/// The members, of which no two overlap.
std::vector<Member> read_directory(const platform::InputFile& file);

/// As declared, or 0 if its data cannot come to that, which `read_member` refuses.
std::uint64_t unpacked_size(const Member& member);

/// Throws IoError if a file's members come to so much that it can only be meant to fill memory.
void check_unpacked_size(std::uint64_t bytes, std::uint64_t file_size);

/// Lets `read` take all of the member's bytes, and then checks their size and CRC.
void read_member(const platform::InputFile& file, const Member& member,
                 const std::function<void(ByteSource&)>& read);

class Writer {
 public:
  Writer(Output& output, std::uint64_t method) : output_(output), method_(method) {}

  /// A member with the bytes that `write` gives to its sink.
  void add(const std::string& name, const std::function<void(const ByteSink&)>& write);
  void finish();

 private:
  void append(std::string_view bytes);

  Output& output_;
  std::uint64_t method_;
  std::uint64_t position_ = 0;
  std::uint64_t count_ = 0;
  std::uint64_t unpacked_ = 0;
  std::string directory_;
};

}  // namespace tenon::core::zip
