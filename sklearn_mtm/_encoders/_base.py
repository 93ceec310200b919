"""What the encoders of raw texts share."""

from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from sklearn_mtm._data._output import IndexedTransformerMixin
from sklearn_mtm._io._stored import Stored


class TextEncoder(Stored, IndexedTransformerMixin, BaseEstimator):
    """A transformer from texts to vectors in single precision."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def unit_sum(vectors: list[sparse.csr_array]) -> sparse.csr_array:
    """Return the normalised sum of matrices whose rows are of unit length or zero."""
    first, *others = vectors
    return normalize(sum(others, first)) if others else first
