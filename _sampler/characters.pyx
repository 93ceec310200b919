"""Loops over the characters of texts."""

from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from unicodedata import category

import numpy as np


cdef extern from "Python.h":
    bint Py_UNICODE_ISALNUM(uint32_t) noexcept nogil


cdef enum:
    UNSEEN, KEPT, DROPPED
    NEWLINE = 10
    SPACE = 32

cdef uint8_t[::1] kinds = np.zeros(0x110000, dtype=np.uint8)
# It differs between processes, so that no text is slow to hash in all of them.
cdef uint64_t seed = <uint64_t> <int64_t> hash(__name__)


def only_words(str text not None):
    """Return the runs of letters, marks and digits, with one space between them."""
    cdef uint32_t[::1] kept = np.empty(len(text) + 1, dtype=np.uint32)
    cdef Py_ssize_t n = 0
    cdef Py_UCS4 character
    cdef uint32_t code
    cdef bint is_kept, was_kept = False
    for character in text:
        code = character
        if kinds[code] == UNSEEN:
            kinds[code] = KEPT if category(chr(code))[0] in "LMN" else DROPPED
        is_kept = kinds[code] == KEPT
        kept[n] = code if is_kept else <uint32_t> SPACE
        n += is_kept | was_kept
        was_kept = is_kept
    if n and not was_kept:
        n -= 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &kept[0], n)


def is_mostly_upper(str text not None):
    """Tell whether there are more capitals than small letters."""
    cdef Py_UCS4 character
    cdef Py_ssize_t lead = 0
    for character in text:
        lead += <int> character.isupper() - <int> character.islower()
    return lead > 0


cdef inline bint stands_alone(uint32_t code) noexcept nogil:
    """Tell that a character is not one that attaches to a space, as a mark does."""
    if code == 0xFF9E or code == 0xFF9F:  # half-width voicing signs, which are letters
        return False
    return code < 128 or Py_UNICODE_ISALNUM(code)


cdef inline bint is_closing(uint32_t code) noexcept nogil:
    """Tell that a character which ends a piece is no part of a word."""
    return code in (c".", c",", c";", c"!", c"?", c")", c'"', 0x060C)  # Arabic's comma


cdef inline uint64_t digest_of(const uint32_t* codes, Py_ssize_t size) noexcept nogil:
    cdef uint64_t digest = seed
    cdef Py_ssize_t i
    for i in range(size):
        digest = (digest ^ digest >> 32 ^ codes[i]) * 0x9E3779B97F4A7C15ULL
    return digest


def number_pieces(const uint32_t[::1] codes, const int64_t[::1] starts):
    """Cut texts at the spaces that no word can reach across, and number the pieces.

    Text i is ``codes[starts[i]:starts[i + 1]]``. Returns the number of every piece,
    where each text's numbers start, the code points of the distinct pieces with a line
    break after each, and where each of those starts. Pieces lose their closing
    punctuation, and empty ones are left out.
    """
    cdef Py_ssize_t n_texts = starts.shape[0] - 1
    cdef Py_ssize_t most = np.count_nonzero(np.equal(codes, SPACE)) + n_texts
    if most >= 2**31:
        raise ValueError("The texts have too many words to be counted at once.")
    cdef int bits = int(most + most // 2).bit_length() + (most == 0)
    cdef int32_t[::1] slots = np.zeros(<int64_t> 1 << bits, dtype=np.int32)
    cdef int32_t[::1] numbers = np.empty(most, dtype=np.int32)
    cdef int32_t[::1] number_starts = np.zeros(n_texts + 1, dtype=np.int32)
    cdef uint32_t[::1] pieces = np.empty(codes.shape[0] + n_texts, dtype=np.uint32)
    cdef int64_t[::1] piece_starts = np.zeros(most + 1, dtype=np.int64)
    cdef Py_ssize_t text, first, at, stop, size, place, n_numbers = 0
    cdef int32_t piece, n_pieces = 0
    cdef uint64_t digest, slot, mask = slots.shape[0] - 1
    with nogil:
        for text in range(n_texts):
            at, stop = starts[text], starts[text + 1]
            while at < stop:
                first = at
                while at < stop and not (
                    codes[at] == SPACE
                    and (at + 1 == stop or stands_alone(codes[at + 1]))
                ):
                    at += 1
                size = at - first
                at += 1
                while size and is_closing(codes[first + size - 1]):
                    size -= 1
                if size == 0:
                    continue
                digest = digest_of(&codes[first], size)
                slot = digest >> (64 - bits)
                while slots[slot]:  # which holds a piece's number plus one
                    piece = slots[slot] - 1
                    place = piece_starts[piece]
                    if piece_starts[piece + 1] - place == size + 1 and not memcmp(
                        &pieces[place], &codes[first], size * sizeof(uint32_t)
                    ):
                        break
                    slot = (slot + 1) & mask
                else:
                    place = piece_starts[n_pieces]
                    memcpy(&pieces[place], &codes[first], size * sizeof(uint32_t))
                    pieces[place + size] = NEWLINE
                    n_pieces += 1
                    piece_starts[n_pieces] = place + size + 1
                    slots[slot] = n_pieces
                numbers[n_numbers] = slots[slot] - 1
                n_numbers += 1
            number_starts[text + 1] = n_numbers
    return (
        np.asarray(numbers)[:n_numbers],
        np.asarray(number_starts),
        np.asarray(pieces)[:piece_starts[n_pieces]],
        np.asarray(piece_starts)[:n_pieces + 1],
    )
