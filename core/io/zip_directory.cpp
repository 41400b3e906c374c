// Finding and checking the list of members at the end of a zip file.
#include <algorithm>

#include "io/archive_reader.hpp"
#include "io/errors.hpp"
#include "io/zip.hpp"

namespace tenon::core::zip {
namespace {

[[noreturn]] void damaged(std::string_view cause) {
  fail<IoError>("the zip directory is damaged: {}", cause);
}

/// Takes a record's fields in turn.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) {
      damaged("a record is cut short");
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::uint64_t number(std::size_t width) { return from_little_endian(bytes(width)); }
  void skip(std::size_t count) { bytes(count); }
  void expect(std::string_view signature) {
    if (bytes(signature.size()) != signature) {
      damaged("a record lacks its signature");
    }
  }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

struct End {
  std::uint64_t position = 0;  ///< Of this record.
  std::uint64_t disk = 0;
  std::uint64_t count = 0;
  std::uint64_t directory_size = 0;
  std::uint64_t directory_offset = 0;
};

/// The last record that fits, with its comment, in the file.
End read_end(const platform::InputFile& file) {
  const std::uint64_t start = file.size() - std::min(file.size(), end_size + full16);
  const std::string tail = read_exactly(file, start, file.size() - start);
  for (std::size_t at = tail.size(); at >= end_size; --at) {
    Fields fields(std::string_view(tail).substr(at - end_size));
    if (fields.bytes(4) != end_signature) {
      continue;
    }
    End end{.position = start + at - end_size, .disk = fields.number(2)};
    fields.skip(4);
    end.count = fields.number(2);
    end.directory_size = fields.number(4);
    end.directory_offset = fields.number(4);
    if (const std::uint64_t comment = fields.number(2); comment <= fields.left()) {
      return end;
    }
  }
  fail<IoError>("the file is truncated: it does not end with a zip directory");
}

/// The ZIP64 record that stands in for `end`, if there is one.
End widened(const platform::InputFile& file, const End& end) {
  if (end.position < locator_size + end64_size) {
    return end;
  }
  const std::string locator = read_exactly(file, end.position - locator_size, locator_size);
  if (!locator.starts_with(locator_signature)) {
    return end;
  }
  End wide{.position = from_little_endian(locator.substr(8, 8))};
  if (wide.position > end.position - locator_size - end64_size) {
    damaged("its ZIP64 record is out of place");
  }
  const std::string record = read_exactly(file, wide.position, end64_size);
  Fields fields(record);
  fields.expect(end64_signature);
  fields.skip(12);
  wide.disk = fields.number(4);
  fields.skip(12);
  wide.count = fields.number(8);
  wide.directory_size = fields.number(8);
  wide.directory_offset = fields.number(8);
  return wide;
}

void read_extra_fields(Fields extra, Member& member) {
  while (extra.left() >= 4) {
    const std::uint64_t tag = extra.number(2);
    Fields values(extra.bytes(extra.number(2)));
    for (std::uint64_t* value : {&member.size, &member.packed_size, &member.offset}) {
      if (tag == zip64_tag && *value == full32) {
        *value = values.number(8);
      }
    }
  }
}

Member read_entry(Fields& fields) {
  Member member;
  fields.expect(entry_signature);
  fields.skip(4);  // Versions.
  member.flags = fields.number(2);
  member.method = fields.number(2);
  fields.skip(4);  // Time and date.
  member.crc = fields.number(4);
  member.packed_size = fields.number(4);
  member.size = fields.number(4);
  const std::uint64_t name_length = fields.number(2);
  const std::uint64_t extra_length = fields.number(2);
  const std::uint64_t comment_length = fields.number(2);
  fields.skip(8);  // Disk and attributes.
  member.offset = fields.number(4);
  member.name = fields.bytes(name_length);
  read_extra_fields(Fields(fields.bytes(extra_length)), member);
  fields.skip(comment_length);
  return member;
}

/// Members that shared bytes would let a small file unpack without bound.
void set_limits(std::vector<Member>& members, std::uint64_t directory_offset) {
  std::vector<Member*> last_first;
  last_first.reserve(members.size());
  for (Member& member : members) {
    last_first.push_back(&member);
  }
  std::ranges::sort(last_first, std::greater{}, &Member::offset);
  std::uint64_t limit = directory_offset;
  for (Member* member : last_first) {
    if (member->offset > limit || member->packed_size > limit ||
        member->offset + local_size + member->name.size() + member->packed_size > limit) {
      damaged(fmt::format("{} overlaps what follows it", in_quotes(member->name)));
    }
    member->limit = limit;
    limit = member->offset;
  }
}

}  // namespace

std::vector<Member> read_directory(const platform::InputFile& file) {
  const End end = widened(file, read_end(file));
  if (end.disk != 0) {
    fail<IoError>("expected a whole zip file, got one part of a split one");
  }
  if (end.directory_size > end.position ||
      end.directory_offset != end.position - end.directory_size) {
    damaged("it is not where the end of the file says");
  }
  check_index_size("zip directory", end.directory_size);
  const std::string directory = read_exactly(file, end.directory_offset, end.directory_size);
  std::vector<Member> members;
  for (Fields fields(directory); fields.left() != 0;) {
    members.push_back(read_entry(fields));
    check_entry_count("members", members.size());
  }
  if (members.size() != end.count) {
    damaged(fmt::format("expected {} members, got {}", end.count, members.size()));
  }
  set_limits(members, end.directory_offset);
  std::uint64_t unpacked = 0;
  for (const Member& member : members) {
    unpacked += unpacked_size(member);
  }
  check_unpacked_size(unpacked, file.size());
  return members;
}

}  // namespace tenon::core::zip
