"""Keep what is only repeated from shaping the topics: signatures, reposts, non-answers.

Texts and passages are remembered as hashes, so a saved model does not spell them out.
"""

import json
import re
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._repeats import text_key
from sklearn_mtm._data._texts import check_texts

_WIDE = "\u3040-\u30ff\u3400-\u9fff"  # scripts whose every character is a token
_TOKEN = re.compile(rf"[{_WIDE}]|\w[^\s{_WIDE}]*+")
_SHINGLE = 4  # tokens
_SAMPLE_TEXTS, _SAMPLE_TOKENS = 2000, 200  # the first and the last tokens are read
_POOL_TEXTS = 8000  # among which the distinct ones are found
# A run of shingles is boilerplate if it is long and in one share of the distinct texts,
# or if it ends a larger share of them.
_LEAST_TEXTS, _LONG_SHARE, _LONG_BYTES, _ENDING_SHARE = 5, 0.01, 50, 0.05
_ANSWER_SHARE = 0.25  # of a passage's uses: if so many stand alone, it is a subject

# A repeated text of up to this many bytes is an answer that many people gave, and not a
# repost. It has its full weight from a share of the table, and far less below that.
_ANSWER_BYTES, _FULL_SHARE = 80, 0.15
_LEAST_LIMIT, _LIMIT_FACTOR = 1000, 2  # on a text's length, by the 95th percentile


class Boilerplate(NamedTuple):
    """The passages that many different texts of a table carry."""

    common: set[int]  # shingles
    endings: set[int]

    @classmethod
    def learn(cls, texts: list[str]) -> Self:
        if len(texts) > _POOL_TEXTS:  # copies of a text stay together
            pool = set(sorted(set(texts), key=fingerprint)[:_POOL_TEXTS])
            texts = [text for text in texts if text in pool]
        keys = list(map(text_key, texts))
        copies, distinct = Counter(keys), dict(zip(keys, texts, strict=True))
        distinct.pop("", None)
        chosen = sorted(distinct, key=fingerprint)[:_SAMPLE_TEXTS]
        shingles = [_shingles(_TOKEN.findall(distinct[key])) for key in chosen]
        edges = [{*one[:_SAMPLE_TOKENS], *one[-_SAMPLE_TOKENS:]} for one in shingles]
        uses = Counter(shingle for one in edges for shingle in one)
        least = max(_LEAST_TEXTS, _LONG_SHARE * len(chosen))
        common = {shingle for shingle, n in uses.items() if n >= least}
        alone: Counter[int] = Counter()
        for key, own in zip(chosen, edges, strict=True):
            if own <= common:
                alone.update(dict.fromkeys(own, copies[key]))
        common = {one for one in common if alone[one] < _ANSWER_SHARE * uses[one]}
        last = Counter(one[-1] for one in shingles if one and one[-1] in common)
        least = max(_LEAST_TEXTS, _ENDING_SHARE * len(chosen))
        found = cls(common, {shingle for shingle, n in last.items() if n >= least})
        # Common phrases that are part of no passage would only cost time.
        used = {
            shingle
            for key, own in zip(chosen, shingles, strict=True)
            if not common.isdisjoint(own)
            for first, stop, _, _ in found._passages(distinct[key])
            for shingle in own[first:stop]
        }
        return found._replace(common=used)

    def strip(self, text: str) -> str:
        """Return a text without those passages."""
        for _, _, start, end in reversed(self._passages(text)) if self.common else ():
            text = f"{text[:start].rstrip()}\n{text[end:].lstrip()}".strip()
        return text

    def _passages(self, text: str) -> list[tuple[int, int, int, int]]:
        """Return the bounds of each passage, in shingles and in characters."""
        tokens = list(_TOKEN.finditer(text))
        shingles = _shingles([token[0] for token in tokens])
        is_common = [False, *map(self.common.__contains__, shingles), False]
        found: list[tuple[int, int, int, int]] = []
        for first, stop in np.flatnonzero(np.diff(is_common)).reshape(-1, 2).tolist():
            start, end = tokens[first].start(), tokens[stop + _SHINGLE - 2].end()
            is_ending = stop == len(shingles) and shingles[-1] in self.endings
            if is_ending or len(_encode(text[start:end])) >= _LONG_BYTES:
                found.append(
                    (first, stop, max(start, found[-1][3] if found else 0), end)
                )
        return found


def is_non_answer(text: str) -> bool:
    """Tell whether a text only says that its writer has nothing to say."""
    return len(text) < _ANSWER_BYTES and text_key(text) in _non_answers()


def fingerprint(key: str) -> int:
    return xxh3_64_intdigest(_encode(key))


def for_training(
    corpus: MultilingualCorpus, seen: np.ndarray
) -> tuple[MultilingualCorpus, np.ndarray]:
    """Return what a model should learn from, and the fingerprints of all it has seen.

    Rows keep their places. Surplus copies and texts that were seen before are blank,
    and a huge text is cut.
    """
    texts = {name: check_texts(part, name) for name, part in corpus.items()}
    keys = [text_key("".join(row)) for row in zip(*texts.values(), strict=True)]
    prints = np.fromiter(map(fingerprint, keys), np.uint64)
    is_kept = ~np.isin(prints, seen)
    copies, met = Counter(filter(None, keys)), Counter[str]()
    for row, key in enumerate(keys):
        met[key] += 1
        if met[key] > 1 and key:
            is_answer = len(_encode(key)) <= _ANSWER_BYTES
            n, share = copies[key], min(copies[key] / len(keys) / _FULL_SHARE, 1)
            is_kept[row] &= is_answer and met[key] <= max(n**0.5, n * share**2)
    lengths = [len(text) for part in texts.values() for text in part if text] or [0]
    usual = np.percentile(lengths, 95, method="lower")
    limit = int(max(_LEAST_LIMIT, _LIMIT_FACTOR * usual))
    limits = (limit * is_kept).tolist()
    parts = {
        language: [text and text[:n] for text, n in zip(part, limits, strict=True)]
        for language, part in texts.items()
    }
    return corpus._with_parts(parts), np.union1d(seen, prints)


def _shingles(tokens: list[str]) -> list[int]:
    words = [re.sub(r"\d+|\W+$", "", token).lower() for token in tokens]
    starts = range(len(words) - _SHINGLE + 1)
    return [fingerprint(" ".join(words[at : at + _SHINGLE])) for at in starts]


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


@cache
def _non_answers() -> frozenset[str]:
    listed = json.loads((files(__package__) / "non_answers.json").read_bytes())
    return frozenset(text_key(one) for some in listed.values() for one in some)
