// One tile of a product, over one slice of the inner axis. The threads stand 16 abreast, and each
// keeps ROWS by 4 sums. `mode` is 0 to store them, 1 to add them to c, and 2 to subtract them.

// In both, neighbouring threads take neighbours in memory, and what lies outside is zero.
void load_a_tile(Index matrix, Index first_row, Index first, Index end) {
  UNROLL for (uint turn = 0; turn < TILE_ROWS * TILE_DEPTH / GROUP_SIZE; ++turn) {
    uint n = turn * GROUP_SIZE + thread();
    uint row = a_runs_inward != 0 ? n / TILE_DEPTH : n % TILE_ROWS;
    uint k = a_runs_inward != 0 ? n % TILE_DEPTH : n / TILE_ROWS;
    T value = op_from_uint(0u);
    if (first_row + row < row_count && first + k < end) {
      value = load_a(matrix + (first_row + row) * a_row + (first + k) * a_inner);
    }
    a_tile[k * (TILE_ROWS + 1) + row] = value;
  }
}

void load_b_tile(Index matrix, Index first_column, Index first, Index end) {
  UNROLL for (uint turn = 0; turn < TILE_COLUMNS * TILE_DEPTH / GROUP_SIZE; ++turn) {
    uint n = turn * GROUP_SIZE + thread();
    uint column = b_runs_inward != 0 ? n / TILE_DEPTH : n % TILE_COLUMNS;
    uint k = b_runs_inward != 0 ? n % TILE_DEPTH : n / TILE_COLUMNS;
    T value = op_from_uint(0u);
    if (first_column + column < column_count && first + k < end) {
      value = load_b(matrix + (first_column + column) * b_column + (first + k) * b_inner);
    }
    b_tile[k * (TILE_COLUMNS + 1) + column] = conjugates_b != 0 ? op_conj(value) : value;
  }
}

void deliver(Index matrix, Index row, Index column, T sum) {
  if (row < row_count && column < column_count) {
    Index target = matrix + row * c_row + column * c_column;
    if (mode != 0) {
      sum = op_add(load_c(target), mode == 1 ? sum : op_negative(sum));
    }
    store_c(target, sum);
  }
}

void run() {
  Index tile = group() % tile_count;
  Index slice = group() / tile_count % slice_count;
  Place place = locate_matrix(place_at(0), group() / tile_count / slice_count);
  Index first_row = tile / tiles_across * TILE_ROWS;
  Index first_column = tile % tiles_across * TILE_COLUMNS;
  if (is_lower != 0 && first_column >= first_row + TILE_ROWS) {
    return;
  }
  uint row = thread() / 16 * ROWS;
  uint column = thread() % 16;
  T sums[ROWS * 4];
  UNROLL for (uint n = 0; n < ROWS * 4; ++n) { sums[n] = op_from_uint(0u); }

  Index end = min((slice + 1) * slice_length, inner_count);
  for (Index first = slice * slice_length; first < end; first += TILE_DEPTH) {
    barrier();
    load_a_tile(place.at[0], first_row, first, end);
    load_b_tile(place.at[1], first_column, first, end);
    barrier();
    for (uint k = 0; k < TILE_DEPTH; ++k) {
      T right[4];
      UNROLL for (uint j = 0; j < 4; ++j) {
        right[j] = b_tile[k * (TILE_COLUMNS + 1) + column + 16 * j];
      }
      UNROLL for (uint i = 0; i < ROWS; ++i) {
        T left = a_tile[k * (TILE_ROWS + 1) + row + i];
        UNROLL for (uint j = 0; j < 4; ++j) {
          sums[4 * i + j] = op_multiply_add(left, right[j], sums[4 * i + j]);
        }
      }
    }
  }
  UNROLL for (uint n = 0; n < ROWS * 4; ++n) {
    deliver(place.at[2] + slice * c_slice, first_row + row + n / 4,
            first_column + column + 16 * (n % 4), sums[n]);
  }
}
