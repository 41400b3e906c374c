#include <tenon/creation.hpp>
#include <tenon/fft.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <Tensor (*Transform)(const Tensor&, const FftOptions&)>
Tensor along_one(const Tensor& x, MaybeInt n, Int axis, FftNorm norm) {
  return Transform(x, {n, axis, norm});
}

template <auto Transform>
Tensor along_several(const Tensor& x, std::optional<Shape> shape, const Axes& axes, FftNorm norm) {
  return Transform(x, {std::move(shape), axes, norm});
}

template <auto Frequencies>
Tensor frequencies(Int n, double spacing, MaybeDType dtype) {
  return asarray(Frequencies(n, spacing), dtype);
}

}  // namespace

void add_fft(Table& table) {
  table.add("fft.fft(x|a, n=None, axis=-1, norm='backward')", "The discrete Fourier transform.",
            along_one<fft>);
  table.add("fft.ifft(x|a, n=None, axis=-1, norm='backward')", "The inverse of fft.",
            along_one<ifft>);
  table.add("fft.rfft(x|a, n=None, axis=-1, norm='backward')",
            "The first n // 2 + 1 bins of a real signal's transform.", along_one<rfft>);
  table.add("fft.irfft(x|a, n=None, axis=-1, norm='backward')", "The inverse of rfft.",
            along_one<irfft>);
  table.add("fft.fftn(x|a, s=None, axes=None, norm='backward')", "fft along several axes.",
            along_several<fftn>);
  table.add("fft.ifftn(x|a, s=None, axes=None, norm='backward')", "The inverse of fftn.",
            along_several<ifftn>);
  table.add("fft.rfftn(x|a, s=None, axes=None, norm='backward')",
            "rfft along the last of several axes, and fft along the others.", along_several<rfftn>);
  table.add("fft.irfftn(x|a, s=None, axes=None, norm='backward')", "The inverse of rfftn.",
            along_several<irfftn>);
  table.add("fft.fft2(x|a, s=None, axes=(-2, -1), norm='backward')", "fftn along two axes.",
            along_several<fftn>);
  table.add("fft.ifft2(x|a, s=None, axes=(-2, -1), norm='backward')", "ifftn along two axes.",
            along_several<ifftn>);
  table.add("fft.rfft2(x|a, s=None, axes=(-2, -1), norm='backward')", "rfftn along two axes.",
            along_several<rfftn>);
  table.add("fft.irfft2(x|a, s=None, axes=(-2, -1), norm='backward')", "irfftn along two axes.",
            along_several<irfftn>);
  table.add("fft.hfft(x|a, n=None, axis=-1, norm='backward')",
            "The real transform of a Hermitian signal, from its first half.", along_one<hfft>);
  table.add("fft.ihfft(x|a, n=None, axis=-1, norm='backward')", "The inverse of hfft.",
            along_one<ihfft>);
  table.add("fft.fftshift(x, axes=None)", "With the bin of frequency 0 in the middle.", fftshift);
  table.add("fft.ifftshift(x, axes=None)", "The inverse of fftshift.", ifftshift);
  table.add("fft.fftfreq(n, d=1.0, *, dtype=None, device=None)",
            "The frequency of each bin of fft.", frequencies<fftfreq>);
  table.add("fft.rfftfreq(n, d=1.0, *, dtype=None, device=None)",
            "The frequency of each bin of rfft.", frequencies<rfftfreq>);
}

}  // namespace tenon::functions
