"""Tell the languages of texts, one by one or with the help of their whole table."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress

import langcodes
import numpy as np
from tqdm import tqdm

from sklearn_mtm._data._detectors import (
    STANDARD,
    all_codes,
    cld2,
    cld2_codes,
    detector_code,
    excerpt,
    probabilities,
)
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._threads import Threads
from sklearn_mtm.exceptions import LanguageWarning

_GUESS = 0.2  # the probability below which the likeliest of all languages is no choice
_RULED_OUT = 1e-4  # that below which a text is not in a candidate
# Nor is a sentence in a served language, if that is less likely than this.
_UNLIKELY, _SENTENCE_BYTES = 0.005, 30

# A table has a language if its rows fit that better than any other of the table's, by
# so many nats on average. One row counts for at most _MOST_GAIN, and each language
# starts with a few rows of no gain, so that strays do not make one.
_LEAST_GAIN, _MOST_GAIN, _MOST_BALLAST, _ROWS_PER_BALLAST = 1.5, 8, 10, 100
_TABLE_ROWS = 20_000
_BATCH_TEXTS = 2000

_SAMPLE_TEXTS, _SAMPLE_WORDS = 100, 500
# People often write these scripts' languages in Latin letters, which is not detected.
_ROMANISED = {"Arab", "Beng", "Deva", "Gujr", "Guru", "Knda", "Mlym", "Taml", "Telu"}
_LEAST_BYTES = 400  # of texts in other languages, for a given one to be questioned
# Languages that CLD2 takes for one another.
_CONFUSED = [
    {"bs", "hr", "sr", "sh"},
    {"cs", "sk"},
    {"da", "no"},
    {"en", "sco"},
    {"es", "gl", "pt"},
    {"hi", "bho", "mr", "ne", "sa"},
    {"id", "ms", "jv", "su"},
    {"nr", "ss", "xh", "zu"},
    {"nso", "st", "tn"},
    {"rn", "rw"},
    {"bo", "dz"},
]


class Evidence:
    """What the detectors make of some texts, to be weighed in several ways."""

    def __init__(
        self, texts: Sequence[str], n_jobs: int | None = None, verbose: int = 0
    ) -> None:
        places: dict[str, int] = {}
        rows = [places.setdefault(excerpt(text), len(places)) for text in texts]
        self._rows, excerpts = np.array(rows, np.intp), list(places)
        self._sizes = np.array([len(text.encode()) for text in excerpts])
        self._table = _read(excerpts, n_jobs, verbose)

    @cached_property
    def likeliest(self) -> list[str]:
        """Each text's likeliest language by itself, or "und"."""
        codes = [code for code in all_codes() if code not in STANDARD]
        return self._choose(codes, codes, _GUESS)

    def among(self, languages: Collection[str], is_promise: bool) -> list[str]:
        """Return the likeliest of some languages for each text, or "und" if none fits.

        Without a promise that the texts are in them, a sentence has to fit well. A
        dict gives each language's number of texts, which makes it the likelier.
        """
        if not (names := _names_by_code(list(languages))):
            return [UNNAMED] * len(self._rows)
        is_lenient = is_promise | (self._sizes < _SENTENCE_BYTES)
        least = np.where(is_lenient, _RULED_OUT, _UNLIKELY)
        weights = None
        if isinstance(languages, Mapping):
            weights = [languages[name] for name in names.values()]
        return self._choose(list(names), list(names.values()), least, weights)

    def table_languages(self, certain: Iterable[str] = ()) -> list[str]:
        """Return the few languages that explain the texts, beside some certain ones.

        The language whose texts would lose least by going elsewhere is given up, until
        every one that is left is needed.
        """
        fixed = set(map(detector_code, certain)) & all_codes().keys()
        codes = np.array([k for k in all_codes() if k not in STANDARD or k in fixed])
        step = 1 + len(self._table) // _TABLE_ROWS
        table = self._of(codes.tolist(), slice(None, None, step))
        scores = np.log(table[table.any(axis=1)] + 1e-12)
        is_fixed = np.isin(codes, [*fixed, UNNAMED])
        kept = np.union1d(scores.argmax(axis=1), np.flatnonzero(is_fixed))
        ballast = min(len(scores) / _ROWS_PER_BALLAST, _MOST_BALLAST)
        while len(kept) > 1:
            own = scores[:, kept]
            best, (second, first) = own.argmax(axis=1), np.partition(own, -2).T[-2:]
            totals = np.bincount(
                best, np.minimum(first - second, _MOST_GAIN), len(kept)
            )
            gains = totals / (np.bincount(best, minlength=len(kept)) + ballast + 1e-9)
            gains[is_fixed[kept]] = np.inf
            if gains.min() >= _LEAST_GAIN:
                break
            kept = np.delete(kept, gains.argmin())
        return codes[kept[~is_fixed[kept]]].tolist()

    def _of(self, codes: list[str], rows: slice) -> np.ndarray:
        """Return some languages' probabilities, with those of their varieties."""
        columns = all_codes()
        table = self._table[rows, [columns[code] for code in codes]]
        for variety, standard in STANDARD.items():
            if standard in codes and variety not in codes:
                table[:, codes.index(standard)] += self._table[rows, columns[variety]]
        return table

    def _choose(
        self,
        codes: list[str],
        names: list[str],
        least: float | np.ndarray,
        weights: list[float] | None = None,
    ) -> list[str]:
        """Name each text's likeliest code, if any has the least probability."""
        highest = np.empty(len(self._table), np.float32)
        best = np.empty(len(self._table), np.intp)
        for rows in batches(len(self._table), _BATCH_TEXTS):
            table = self._of(codes, rows)
            highest[rows] = table.max(axis=1)
            if weights is not None:
                table *= weights
            best[rows] = table.argmax(axis=1)
        choices = np.where(highest >= least, best, len(names))
        return np.array([*names, UNNAMED], object)[choices[self._rows]].tolist()


def _read(excerpts: list[str], n_jobs: int | None, verbose: int) -> np.ndarray:
    """Return the probabilities, of shape (n_excerpts, n_languages)."""
    table = np.empty((len(excerpts), len(all_codes())), np.float32)
    is_quiet = not verbose or len(excerpts) <= _BATCH_TEXTS

    def read(rows: slice) -> None:
        table[rows] = probabilities(excerpts[rows])
        with bar.get_lock():
            bar.update(rows.stop - rows.start)

    bar = tqdm(None, "detecting languages", len(table), unit=" texts", disable=is_quiet)
    with bar, Threads(n_jobs) as threads:
        threads.run(read, batches(len(table), _BATCH_TEXTS))
    return table


def detect(
    texts: Sequence[str], candidates: Collection[str] | None = None
) -> list[str]:
    """Return each text's language, which does not depend on the other texts.

    It is spelled as among the ``candidates``, if there are any, and is "und" for a
    text that cannot be placed. ``warn_of_unplaced`` reports those.
    """
    evidence = Evidence(texts)
    if candidates is None:
        return evidence.likeliest
    return evidence.among(candidates, is_promise=True)


def warn_of_unplaced(rows: Sequence[int], n_texts: int) -> None:
    """Report the rows whose language was not found, if there are any."""
    if rows:
        shown = ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)
        warnings.warn(
            f"The language of {len(rows):,} of {n_texts:,} texts could not be told "
            f"(row{'s' * (len(rows) > 1)} {shown}). They are too short, or in a "
            "language that is not detected or not a candidate. They are kept under "
            f"{UNNAMED!r}, where models find no words: give their languages.",
            LanguageWarning,
            stacklevel=4,
        )


def warn_of_other_language(texts: Sequence[str], language: str) -> None:
    """Warn if texts that were given as one language are clearly in another."""
    if found := other_language(texts, language):
        warnings.warn(
            f"Most of the texts given as {language!r} seem to be in another language, "
            f"such as {found!r}. Check `language`, or give each text its own.",
            LanguageWarning,
            stacklevel=3,
        )


def other_language(
    texts: Sequence[str], language: str, share: float = 0.5
) -> str | None:
    """Return the commonest other language, if such a share of a sample is in others."""
    code = detector_code(language)
    if code not in cld2_codes():
        return None
    present = [text for text in texts if text and not text.isspace()]
    # An even step would miss the languages of a table in which they take turns.
    rows = np.random.default_rng(0).permutation(len(present))[:_SAMPLE_TEXTS]
    sample = [excerpt(present[row]) for row in rows]
    alike = {code, UNNAMED}.union(*(group for group in _CONFUSED if code in group))
    if langcodes.Language.get(code).maximize().script in _ROMANISED:
        sample = ["" if text.isascii() else text for text in sample]
    found = list(map(cld2, sample))
    is_other = [one not in alike for one in found]
    if sum(len(text.encode()) for text in compress(sample, is_other)) < _LEAST_BYTES:
        return None
    others = Counter(compress(found, is_other))
    return others.most_common(1)[0][0] if others.total() > share * len(sample) else None


def language_of_words(words: Sequence[str]) -> str | None:
    """Return the language of most of a list of words, if that is beyond doubt."""
    text = " ".join(filter(str.isprintable, words[:: len(words) // _SAMPLE_WORDS + 1]))
    found = cld2(text, least_percent=80) if len(words) >= 10 else UNNAMED
    return None if found == UNNAMED else found


def are_detectable(candidates: Sequence[str]) -> bool:
    """Tell whether each of some languages can be detected, and told from the rest."""
    codes = {detector_code(name) for name in candidates if isinstance(name, str)}
    known = {code for code in codes if code in all_codes() and code != UNNAMED}
    return len(known) == len(candidates)


def _names_by_code(candidates: Iterable[str]) -> dict[str, str]:
    """Return the candidates that can be detected, and warn of the others."""
    given = list(candidates)
    if not given or not all(isinstance(name, str) for name in given):
        raise ValueError(f"candidates must be a list of language codes; got {given}.")
    names: dict[str, str] = {}
    for name in given:
        if (code := detector_code(name)) in all_codes() and code != UNNAMED:
            names.setdefault(code, name)
    if lost := [name for name in given if name not in names.values()]:
        warnings.warn(
            f"The candidates {lost} cannot be detected, or not told from another "
            "candidate. Their texts will be left unplaced or taken for a similar "
            "language, so give the language of those texts.",
            LanguageWarning,
            stacklevel=5,
        )
    return names
