import numpy as np

def likeness(
    words: np.ndarray, others: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray: ...
