"""What is kept of the rows as they pass: a few numbers each, and a few texts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import xxhash

from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._repeats import text_key

NO_LABEL, BLANK = -1, -2  # in place of a label's code
N_TYPICAL, N_DOUBTFUL = 5, 20

_FIRST_ROW = 2  # of a spreadsheet, under its header
_SHOWN_ROWS = 5
_MAX_LANGUAGES = 200  # a column that was taken for languages may hold anything
_HEAD = 1000  # characters: an excerpt, and the rest of any address that it cuts


class Quote(NamedTuple):
    """A text that the page may show."""

    score: float
    row: int
    key: int  # which its repeats share
    text: str
    language: str
    label: Any
    runner_up: Any


class Results:
    """The rows' labels and languages as codes, and the texts that are worth showing."""

    def __init__(self, has_excerpts: bool) -> None:
        self.has_excerpts = has_excerpts
        self.labels: dict[Any, int] = {}
        self.languages: dict[str, int] = {UNNAMED: 0}
        self.label_codes, self.language_codes = array("i"), array("B")
        self.keys = array("Q")
        self.corrected: Counter[Any] = Counter()  # by label
        self.unlabelled: Counter[str] = Counter()  # by status
        self.unlabelled_rows: defaultdict[str, list[int]] = defaultdict(list)
        self.typical: defaultdict[tuple[Any, str], list[Quote]] = defaultdict(list)
        self.doubtful: list[Quote] = []

    def __len__(self) -> int:
        return len(self.keys)

    def add(
        self,
        texts: Sequence[str],
        is_blank: Sequence[bool],
        rows: Mapping[str, Sequence[Any]],
    ) -> None:
        corrections = rows.get("correction", [None] * len(texts))
        for place, text in enumerate(texts):
            row, status = _FIRST_ROW + len(self), rows["status"][place]
            if is_blank[place]:
                self._append(BLANK)
                continue
            if status != "ok":
                self._append(NO_LABEL)
                self.unlabelled[status] += 1
                if self.unlabelled[status] <= _SHOWN_ROWS:
                    self.unlabelled_rows[status].append(row)
                continue
            label, language = rows["label"][place], rows["language"][place] or UNNAMED
            if language not in self.languages and len(self.languages) > _MAX_LANGUAGES:
                language = UNNAMED
            words = (text_key(text) or text).encode(errors="surrogatepass")
            self._append(
                self.labels.setdefault(label, len(self.labels)),
                self.languages.setdefault(language, len(self.languages)),
                key := xxhash.xxh3_64_intdigest(words),
            )
            if corrections[place] is not None:  # its certainty is not the classifier's
                self.corrected[label] += 1
                continue
            head = text.strip()[:_HEAD] if self.has_excerpts else ""
            rest = row, key, head, language, label, rows["runner_up"][place]
            _offer(self.doubtful, Quote(rows["doubt"][place], *rest), N_DOUBTFUL)
            if self.has_excerpts:
                quote = Quote(rows["probability"][place], *rest)
                _offer(self.typical[label, language], quote, N_TYPICAL)

    def _append(self, label: int, language: int = 0, key: int = 0) -> None:
        self.label_codes.append(label)
        self.language_codes.append(language)
        self.keys.append(key)


def _offer(best: list[Quote], quote: Quote, size: int) -> None:
    """Keep the different texts with the highest scores, the highest first."""
    if len(best) == size and quote.score <= best[-1].score:
        return
    if all(one.key != quote.key for one in best):
        best.append(quote)
        best.sort(key=lambda one: -one.score)
        del best[size:]
