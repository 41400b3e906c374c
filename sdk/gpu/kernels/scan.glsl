// Scans one chunk of each line, from the total of the chunks before it, or only finds its total.
// No neutral value is used, since 1 times an infinite complex number is not that number.

T combine(T a, T b) {
#if IS_SUM
  return op_add(a, b);
#else
  return op_multiply(a, b);
#endif
}

// Leaves in `partials` the running result of the team's values.
void scan_team(T value) {
  barrier();
  partials[thread()] = value;
  barrier();
  for (uint apart = 1; apart < team_size(); apart *= 2) {
    if (member() >= apart) {
      value = combine(partials[thread() - (apart << member_shift)], value);
    }
    barrier();
    partials[thread()] = value;
    barrier();
  }
}

void run() {
  Index line = min(own_line(), line_count - 1);
  bool stores = own_line() < line_count;
  Place place = locate_line(place_at(0), line);
  bool has_carry = finds_totals == 0 && chunk() > 0;
  T carry = op_from_uint(0u);
  if (has_carry) {
    carry = load_totals((chunk() - 1) * line_count + line);
  }
  Index first = first_step() * RUN;
  for (uint turn = 0; turn < rounds; ++turn) {
    T values[RUN];
    UNROLL for (uint k = 0; k < RUN; ++k) {
      values[k] = op_from_uint(0u);
      if (stores && first + k < line_length) {
        values[k] = load_x(place.at[0] + (first + k) * x_step);
      }
    }
    UNROLL for (uint k = 1; k < RUN; ++k) { values[k] = combine(values[k - 1], values[k]); }
    scan_team(values[RUN - 1]);

    T before = carry;
    if (member() > 0) {
      before = partials[thread() - (1u << member_shift)];
      before = has_carry ? combine(carry, before) : before;
    }
    UNROLL for (uint k = 0; k < RUN; ++k) {
      if (stores && finds_totals == 0 && first + k < line_length) {
        T value = has_carry || member() > 0 ? combine(before, values[k]) : values[k];
        store_y(place.at[1] + (first + k) * y_step, value);
      }
    }
    T total = partials[thread() | ((team_size() - 1) << member_shift)];
    carry = has_carry ? combine(carry, total) : total;
    has_carry = true;
    first += team_size() * RUN;
  }
  if (stores && finds_totals != 0 && member() == 0) {
    store_totals(chunk() * line_count + line, carry);
  }
}
