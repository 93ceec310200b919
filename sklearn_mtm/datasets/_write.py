"""Write a corpus as the folder that ``read_corpus`` reads."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._corpus_folder import corpus_folder
from sklearn_mtm._io._jsonl import json_line


@contextmanager
def corpus_writer(
    folder: str | os.PathLike[str],
) -> Iterator[Callable[[MultilingualCorpus], None]]:
    """Write a corpus of texts to a folder, for :func:`read_corpus`.

    A folder of other files is refused as the ``with`` block begins. An earlier corpus
    is replaced when the block ends without an error.

    Parameters
    ----------
    folder : path-like

    Yields
    ------
    write : callable
        ``write(corpus)`` adds its documents, with their ids, titles and labels.
    """
    with corpus_folder(folder) as scratch:

        def write(corpus: MultilingualCorpus) -> None:
            gaps = [None] * len(corpus)
            labels = gaps if corpus.labels is None else corpus.labels.tolist()
            for language, texts in corpus.items():
                titles = corpus.titles.get(language, gaps)
                rows = zip(corpus.ids.tolist(), titles, labels, texts, strict=True)
                with open(scratch / f"{language}.jsonl", "ab") as file:
                    for row in rows:
                        fields = zip(("id", "title", "label", "text"), row, strict=True)
                        file.write(json_line(dict(fields)))

        yield write
