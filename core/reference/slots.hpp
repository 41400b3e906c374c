// The reference backend's kernels, each as plugin.h specifies the slot of its name.
#pragma once

#include <tenon/plugin.h>

namespace tenon::reference {

void map(const tenon_call& call);
void reduce(const tenon_call& call);
void scan(const tenon_call& call);
void matmul(const tenon_call& call);
void einsum(const tenon_call& call);
void convolve(const tenon_call& call);
void gather(const tenon_call& call);
void scatter(const tenon_call& call);
void sort(const tenon_call& call);
void search(const tenon_call& call);
void repeat(const tenon_call& call);
void interp(const tenon_call& call);
void randn(const tenon_call& call);
void random(const tenon_call& call);
void fft(const tenon_call& call);
void cholesky(const tenon_call& call);
void solve(const tenon_call& call);
void det(const tenon_call& call);
void lu(const tenon_call& call);
void qr(const tenon_call& call);
void eigh(const tenon_call& call);
void eig(const tenon_call& call);
void svd(const tenon_call& call);

}  // namespace tenon::reference
