// The layouts and numbers that plugins are compiled against.
#include <tenon/op_table.hpp>

#include "support/support.hpp"

using namespace tenon;

TEST_CASE("the value types of the ABI have fixed sizes") {
  STATIC_REQUIRE(sizeof(tenon_instruction) == 12);
  STATIC_REQUIRE(sizeof(tenon_scalar) == 16);
  STATIC_REQUIRE(sizeof(tenon_stream) == 24);
  STATIC_REQUIRE(sizeof(tenon_error) == 512);
}

TEST_CASE("no two ops share a number, and slots are listed in order of theirs") {
  for (const OpInfo& op : elementwise_ops) {
    CHECK(op_name(op.op) == op.name);
  }
#define CHECK_SLOT(constant, slot, number) CHECK(kernel_slots[number].name == #slot);
  TENON_KERNEL_SLOTS(CHECK_SLOT)
}

TEST_CASE("a Shape is the same list on either side of its inline size") {
  Shape shape;
  std::vector<std::int64_t> plain;
  for (std::int64_t i = 0; i < 10; ++i) {
    shape.insert(i / 2, i);
    plain.insert(plain.begin() + (i / 2), i);
    CHECK(shape == Shape(plain));
  }
  while (!plain.empty()) {
    shape.erase(plain.size() / 3);
    plain.erase(plain.begin() + (std::ssize(plain) / 3));
    CHECK(shape == Shape(plain));
  }
}
