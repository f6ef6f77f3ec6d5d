"""The storage formats of tree nodes, category bitsets and node values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .._typing import BoolArray, FloatArray, IndexArray

STUMP_NODE_COUNT = 3


def pack_categories(goes_left: BoolArray) -> NDArray[np.uint32]:
    """Return the bitset in which bit `c % 32` of word `c // 32` is `goes_left[c]`."""
    padded = np.pad(goes_left, (0, -len(goes_left) % 32))
    return np.packbits(padded, bitorder="little").view("<u4")


def unpack_categories(words: NDArray[np.uint32], category_count: int) -> BoolArray:
    """Invert `pack_categories` on the bitset at the start of `words`."""
    data = words[: (category_count + 31) // 32].astype("<u4").view(np.uint8)
    return np.unpackbits(data, count=category_count, bitorder="little").view(np.bool_)


def is_encoded_split(nodes: NDArray[np.void]) -> BoolArray:
    """Return the mask of categorical splits that were found on a target encoding."""
    return (nodes["bitset_offset"] >= 0) & (nodes["midpoint"] > 0)


@dataclass(frozen=True, eq=False)
class SparseClassProbabilities:
    """A CSR matrix of [node, class]. Most nodes of a deep tree contain few classes.

    The first entry of each node is its predicted class.
    """

    indptr: IndexArray
    class_indices: NDArray[np.uint16]
    probabilities: FloatArray

    def __getitem__(self, nodes: slice) -> Self:
        indptr = self.indptr[nodes.start : nodes.stop + 1]
        return type(self)(indptr, self.class_indices, self.probabilities)

    def get_predicted_classes(self) -> IndexArray:
        return self.class_indices[self.indptr[:-1]]

    def to_dense(self, class_count: int) -> FloatArray:
        dense = np.zeros((len(self.indptr) - 1, class_count))
        nodes = np.repeat(np.arange(len(dense)), np.diff(self.indptr))
        entries = slice(self.indptr[0], self.indptr[-1])
        dense[nodes, self.class_indices[entries]] = self.probabilities[entries]
        return dense
