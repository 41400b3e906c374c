Real real_divide(Real x, Real y) { return x / y; }
Real real_sqrt(Real x) { return sqrt(x); }
Complex complex_divide(Complex a, Complex b) { return complex_divide_by_real(complex_multiply(a, complex_conj(b)), b.x * b.x + b.y * b.y); }
