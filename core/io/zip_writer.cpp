// Writing a zip file in one pass.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <optional>

#include "io/archive_reader.hpp"
#include "io/errors.hpp"
#include "io/zip.hpp"

namespace tenon::core::zip {
namespace {

constexpr std::uint64_t zip64_version = 45;
constexpr std::uint64_t made_on_unix = (3U << 8U) | zip64_version;
/// 1 January 1980, as NumPy writes, so that equal tensors make equal files.
constexpr std::uint64_t fixed_date = 0x21;
constexpr std::uint64_t file_attributes = 0100644ULL << 16U;

/// A field that is too narrow for its value is left full.
std::string u16(std::uint64_t value) { return to_little_endian(std::min(value, full16), 2); }
std::string u32(std::uint64_t value) { return to_little_endian(std::min(value, full32), 4); }
std::string u64(std::uint64_t value) { return to_little_endian(value, 8); }

std::string zip64_extra(const std::string& values) {
  return values.empty() ? "" : u16(zip64_tag) + u16(values.size()) + values;
}

/// What the local header and the directory's entry both begin with.
std::string common_fields(const Member& member) {
  return u16(zip64_version) + u16(member.flags) + u16(member.method) + u16(0) + u16(fixed_date) +
         u32(member.crc);
}

/// Always with ZIP64 sizes, since it is first written before they are known.
std::string local_header(const Member& member) {
  const std::string extra = zip64_extra(u64(member.size) + u64(member.packed_size));
  return std::string(local_signature) + common_fields(member) + u32(full32) + u32(full32) +
         u16(member.name.size()) + u16(extra.size()) + member.name + extra;
}

std::string directory_entry(const Member& member) {
  std::string wide_values;
  for (const std::uint64_t value : {member.size, member.packed_size, member.offset}) {
    wide_values += value >= full32 ? u64(value) : "";
  }
  const std::string extra = zip64_extra(wide_values);
  const std::string no_comment_disk_or_text_flag(6, '\0');
  return std::string(entry_signature) + u16(made_on_unix) + common_fields(member) +
         u32(member.packed_size) + u32(member.size) + u16(member.name.size()) + u16(extra.size()) +
         no_comment_disk_or_text_flag + u32(file_attributes) + u32(member.offset) + member.name +
         extra;
}

class Deflater {
 public:
  explicit Deflater(ByteSink sink) : sink_(std::move(sink)) {
    constexpr int default_memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, default_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      fail<OutOfMemoryError>("the host has no memory for compressing");
    }
  }
  ~Deflater() { deflateEnd(&stream_); }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;

  /// Takes less than 4 GiB at a time.
  void add(std::string_view bytes, int flush = Z_NO_FLUSH) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(packed_.data());
      stream_.avail_out = packed_.size();
      deflate(&stream_, flush);  // It fails only if it is misused.
      sink_({packed_.data(), packed_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  void finish() { add({}, Z_FINISH); }

 private:
  ByteSink sink_;
  z_stream stream_{};
  std::string packed_ = std::string(64 << 10, '\0');
};

}  // namespace

void Writer::append(std::string_view bytes) {
  output_.append(bytes);
  position_ += bytes.size();
}

void Writer::add(const std::string& name, const std::function<void(const ByteSink&)>& write) {
  const std::uint64_t flags = utf8_flag | (output_.can_overwrite() ? 0 : descriptor_flag);
  Member member{.name = name, .flags = flags, .method = method_, .offset = position_};
  append(local_header(member));

  const std::uint64_t start = position_;
  std::optional<Deflater> deflater;
  if (method_ == deflated) {
    deflater.emplace([this](std::string_view bytes) { append(bytes); });
  }
  write([&](std::string_view bytes) {
    member.crc = crc32_z(member.crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    member.size += bytes.size();
    deflater ? deflater->add(bytes) : append(bytes);
  });
  if (deflater) {
    deflater->finish();
  }
  member.packed_size = position_ - start;

  // Some readers walk the local headers, and need the sizes there.
  if (output_.can_overwrite()) {
    output_.overwrite(member.offset, local_header(member));
  } else {
    append(std::string(descriptor_signature) + u32(member.crc) + u64(member.packed_size) +
           u64(member.size));
  }
  directory_ += directory_entry(member);
  check_index_size("zip directory", directory_.size());
  ++count_;
  unpacked_ += member.size;
}

void Writer::finish() {
  const std::uint64_t offset = position_;
  check_unpacked_size(unpacked_, offset);
  append(directory_);
  if (count_ >= full16 || offset >= full32) {
    const std::string locator = std::string(locator_signature) + u32(0) + u64(position_) + u32(1);
    append(std::string(end64_signature) + u64(end64_size - 12) + u16(made_on_unix) +
           u16(zip64_version) + u32(0) + u32(0) + u64(count_) + u64(count_) +
           u64(directory_.size()) + u64(offset) + locator);
  }
  append(std::string(end_signature) + u16(0) + u16(0) + u16(count_) + u16(count_) +
         u32(directory_.size()) + u32(offset) + u16(0));
}

}  // namespace tenon::core::zip
