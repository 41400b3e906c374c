// One operand, behind a descriptor or at an address. Each name here gets the operand's.

#if BY_ADDRESS
layout(buffer_reference, std430, buffer_reference_align = CELL_BYTES) buffer Block { Cell value; };
#define CELL(i) Block(address_at(BASE, i, CELL_BYTES)).value
#else
layout(binding = BINDING, std430) QUALIFIER buffer Block { Cell cells[]; } block;
#define CELL(i) block.cells[uint(i)]
#endif

#if IS_PACKED
// The device cannot store so few bits, and other threads may be writing the rest of the word.
#if READS
uint read(Index i) { return (CELL(i / IN_WORD) >> (uint(i) % IN_WORD * BITS)) & MASK; }
#endif
#if WRITES
void write(Index i, uint bits) {
  uint shift = uint(i) % IN_WORD * BITS;
  atomicAnd(CELL(i / IN_WORD), ~(MASK << shift));
  atomicOr(CELL(i / IN_WORD), bits << shift);
}
#endif
#else
#if READS
Stored read(Index i) { return Stored(CELL(i)); }
#endif
#if WRITES
void write(Index i, Stored bits) { CELL(i) = Cell(bits); }
#endif
#endif

#undef CELL
