"""Topics of short texts: clusters of their vectors, which any new text can be given."""

from sklearn_mtm._short._embedder import Embedder, Texts
from sklearn_mtm._short._neighbours import Neighbours

__all__ = ["Embedder", "Neighbours", "Texts"]
