import numpy as np

def score(
    letters: np.ndarray,
    starts: np.ndarray,
    moves: np.ndarray,
    states: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray: ...
