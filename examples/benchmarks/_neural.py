"""A multilingual sentence encoder: the neural peer of the dataless classifier."""

from _peers import PeerNotInstalled

from sklearn_mtm import SentenceEncoder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def load_encoder(n_threads: int = 1) -> SentenceEncoder:
    """Return the encoder with its model downloaded and loaded, ready to be timed.

    It reads only the first 128 word pieces of a text, as the model does by itself.
    """
    encoder = SentenceEncoder(MODEL, max_pieces=1, backend="sentence-transformers")
    try:
        encoder.transform([""])
    except ImportError as error:
        raise PeerNotInstalled(str(error)) from error
    import torch

    torch.set_num_threads(n_threads)
    return encoder
