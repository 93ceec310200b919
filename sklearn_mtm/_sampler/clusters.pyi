import numpy as np
from scipy.sparse import csr_array

def strongest_words(
    parts: list[csr_array], idf: np.ndarray, n_words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def nearest_centres(
    rows: csr_array,
    centres: csr_array,
    scales: np.ndarray,
    squares: np.ndarray | None = None,
    members: np.ndarray | None = None,
) -> np.ndarray: ...
