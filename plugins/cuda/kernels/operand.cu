// One operand, as members of the kernel's parameter. Each name here gets the operand's.

Cell* cells;
#if READS
Stored read(Index i) { return cells[i]; }
#endif
#if WRITES
void write(Index i, Stored bits) { cells[i] = Cell(bits); }
#endif

#if HAS_LANES
// They move in the widest pieces that there are, whatever their type.
struct alignas(Piece) Lanes {
  Cell at[LANES];
};
#if READS
Lanes read_lanes(Index i) {
  Piece pieces[PIECES];
  UNROLL for (uint k = 0; k < PIECES; ++k) { pieces[k] = ((const Piece*)(cells + i))[k]; }
  Lanes lanes;
  memcpy(&lanes, pieces, sizeof lanes);
  return lanes;
}
#endif
#if WRITES
void write_lanes(Index i, Lanes lanes) {
  Piece pieces[PIECES];
  memcpy(pieces, &lanes, sizeof lanes);
  UNROLL for (uint k = 0; k < PIECES; ++k) { ((Piece*)(cells + i))[k] = pieces[k]; }
}
#endif
#endif
