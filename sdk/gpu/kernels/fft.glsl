// A Stockham pass of radix LENGTH. A group does ITEMS transforms of that length, in stages that go
// back and forth between the two sides of the tile.

uint cell(uint side, uint item, uint i) { return (side * ITEMS + item) * PITCH + i; }

// `radix`, `span` and `side` are constants at each call, so the loops over a butterfly unroll.
INLINE void stage(uint radix, uint span, uint side) {
  uint count = LENGTH / radix;
  for (uint n = thread(); n < ITEMS * count; n += GROUP_SIZE) {
    uint item = n / count;
    uint j = n % count;
    uint k = j % span;
    Complex v[LARGEST_RADIX];
    UNROLL for (uint r = 0; r < radix; ++r) {
      v[r] = tile[cell(side, item, j + r * count)];
      if (r > 0 && span > 1) {
        v[r] = complex_multiply(v[r], load_roots(k * r * (count / span)));
      }
    }
    uint to = cell(1 - side, item, (j - k) * radix + k);
    if (radix == 2) {
      tile[to] = complex_add(v[0], v[1]);
      tile[to + span] = complex_subtract(v[0], v[1]);
    } else if (radix == 4) {
      Complex even = complex_add(v[0], v[2]);
      Complex odd = complex_add(v[1], v[3]);
      Complex turned = complex_times_i(complex_subtract(v[3], v[1]));
      tile[to] = complex_add(even, odd);
      tile[to + span] = complex_add(complex_subtract(v[0], v[2]), turned);
      tile[to + 2 * span] = complex_subtract(even, odd);
      tile[to + 3 * span] = complex_subtract(complex_subtract(v[0], v[2]), turned);
    } else {
      // Outputs q and radix - q share their cosine and sine sums.
      Complex total = v[0];
      UNROLL for (uint q = 1; q <= radix / 2; ++q) {
        Complex even = v[0];
        Complex odd = Complex(0.0, 0.0);
        UNROLL for (uint r = 1; r <= radix / 2; ++r) {
          Complex root = load_roots(q * r % radix * count);
          even = complex_scale_add(complex_add(v[r], v[radix - r]), root.x, even);
          odd = complex_scale_add(complex_subtract(v[r], v[radix - r]), root.y, odd);
        }
        total = complex_add(total, complex_add(v[q], v[radix - q]));
        tile[to + q * span] = complex_add(even, complex_times_i(odd));
        tile[to + (radix - q) * span] = complex_subtract(even, complex_times_i(odd));
      }
      tile[to] = total;
    }
  }
  barrier();
}

// The item and the element that a thread moves at step n.
uvec2 seat(uint n, uint is_along) {
  return is_along != 0 ? uvec2(n / LENGTH, n % LENGTH) : uvec2(n % ITEMS, n / ITEMS);
}

Complex twiddle(Index power) {
  Index low = Index(1) << low_bits;
  return complex_multiply(load_twiddles(power & (low - 1)), load_twiddles(low + (power >> low_bits)));
}

void run() {
  for (uint n = thread(); n < ITEMS * LENGTH; n += GROUP_SIZE) {
    uvec2 own = seat(n, loads_along);
    Complex z = Complex(0.0, 0.0);
    if (group() * ITEMS + own.x < item_count) {
      Place place = locate(place_at(0), group() * ITEMS + own.x);
      z = fetch(place.at[0], place.at[2] + own.y * spacing);
      if (outer_span > 1) {
        z = complex_multiply(z, twiddle(place.at[2] % outer_span * own.y * twiddle_step));
      }
    }
    tile[cell(0, own.x, own.y)] = z;
  }
  barrier();
  STAGES
  for (uint n = thread(); n < ITEMS * LENGTH; n += GROUP_SIZE) {
    uvec2 own = seat(n, stores_along);
    if (group() * ITEMS + own.x < item_count) {
      Place place = locate(place_at(0), group() * ITEMS + own.x);
      Index k = outer_span > 1 ? place.at[2] % outer_span : Index(0);
      Index i = (place.at[2] - k) * LENGTH + k + own.y * outer_span;
      deliver(place.at[1], i, tile[cell(LAST_SIDE, own.x, own.y)]);
    }
  }
}
