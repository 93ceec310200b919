import numpy as np
from scipy.sparse import csr_array

class ExpectedCounts:
    def __init__(
        self, word_counts: csr_array, frequent: int, resolution: int
    ) -> None: ...
    def add_documents(
        self,
        documents: csr_array,
        first_word: int,
        assigned: np.ndarray,
        doc_counts: np.ndarray,
        alpha: np.ndarray,
        scale: np.ndarray,
        beta: float,
        stream: int,
        doc_sums: np.ndarray,
    ) -> None: ...
    def read(self, drawn: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
