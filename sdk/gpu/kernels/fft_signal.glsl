// Element i of a line that a transform reads or writes, as a complex number. Offsets count parts.

Complex fetch(Index line, Index i) {
  bool is_mirrored = hermitian_length != 0 && 2 * i > hermitian_length;
  bool is_real = x_is_complex == 0 || (hermitian_length != 0 && (i == 0 || 2 * i == hermitian_length));
  Index at = line + (is_mirrored ? hermitian_length - i : i) * x_step;
  Complex z = Complex(load_x(at), 0.0);
  if (!is_real) {
    z.y = load_x(at + 1);
  }
  return is_mirrored != (x_conjugates != 0) ? complex_conj(z) : z;
}

void deliver(Index line, Index i, Complex z) {
  if (i < y_count) {
    store_y(line + i * y_step, z.x * y_scale);
    if (y_is_complex != 0) {
      store_y(line + i * y_step + 1, (y_conjugates != 0 ? -z.y : z.y) * y_scale);
    }
  }
}
