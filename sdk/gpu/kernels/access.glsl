// The functions for one operand, over the backend's own. Each name here gets the operand's.
#if READS
Value load(Index i) { return decode(read(origin + i)); }
#if HAS_LANES
Lanes load_lanes(Index i) { return read_lanes(origin + i); }
#endif
#endif
#if WRITES
void store(Index i, Value given) { write(origin + i, encode(given)); }
#if HAS_LANES
void store_lanes(Index i, Lanes given) { write_lanes(origin + i, given); }
#endif
#endif
