"""The streams of random numbers, as plugin.h defines them."""

import numpy as np

WORD = 2**32


def philox(counter, key):
    (a, b, c, d), (k0, k1) = counter, key
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * a, WORD)
        high1, low1 = divmod(0xCD9E8D57 * c, WORD)
        a, b, c, d = high1 ^ b ^ k0, low1, high0 ^ d ^ k1, low0
        k0, k1 = (k0 + 0x9E3779B9) % WORD, (k1 + 0xBB67AE85) % WORD
    return [a, b, c, d]


def blocks(sequence, count, start=0):
    state = sequence.generate_state(4).tolist()
    counters = ([i % WORD, i // WORD % WORD, *state[2:]] for i in range(start, start + count))
    return np.array([philox(counter, state[:2]) for counter in counters], np.uint32)


def uniforms(words, dtype):
    if dtype == "float32":
        return ((words.ravel() >> 8) / 2**24).astype(dtype)
    return (words.ravel().view(np.uint64) >> 12) / 2**52
