"""Make any transformer of texts serve the encoder protocol."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import normalize

from sklearn_mtm._data._corpus import MultilingualCorpus
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._io._stored import public_parent
from sklearn_mtm._protocols import EncoderMixin, Request, Vectors
from sklearn_mtm._utils._wrappers import first_step, leaves, replace_leaves, unfreeze


class Adapter:
    """One transformer, with whatever it wraps, as an ``Encoder``."""

    def __init__(self, transformer: Any) -> None:
        if not hasattr(transformer, "transform"):
            raise TypeError(
                "encoder must have a transform method, and a "
                f"{type(transformer).__name__} has none. For a concept space, pass "
                "CLESA(space)."
            )
        inner = unfreeze(transformer)
        self._is_unit = (
            isinstance(inner, EncoderMixin)
            and inner._gives_unit_rows
            and type(inner) is public_parent(inner)  # a subclass promises nothing
        )
        self._transformer, self._steps = transformer, leaves(transformer)
        self._hooked = [one for one in self._steps if isinstance(one, EncoderMixin)]
        self._takes_lists = False

    @property
    def default_language(self) -> str | None:
        found = (
            one._default_language()
            if isinstance(one, EncoderMixin)
            else getattr(one, "language", None)
            for one in self._steps
        )
        return next((one for one in found if isinstance(one, str)), None)

    @property
    def languages(self) -> list[str] | None:
        steps = leaves(self._transformer)
        fitted = [getattr(one, "languages_", None) for one in steps]
        stated = [
            one._languages_read() if isinstance(one, EncoderMixin) else own
            for one, own in zip(steps, fitted, strict=True)
        ]
        # A vectorizer passes any language on, which helps only if a later step says so.
        named = [list(one) for one in (stated if any(stated) else fitted) if one]
        return in_common([self.partners, *(one for one in named if one != [UNNAMED])])

    @property
    def partners(self) -> list[str] | None:
        return in_common([one._partners() for one in self._hooked])

    def encode_texts(self, texts: list[str], request: Request) -> Vectors:
        transformer = self._for_request(request)
        if self._is_unit:
            return _transform(transformer, {request.language: texts})
        # Blank texts are not passed on, but for one that shows what "unknown" is.
        rows = np.flatnonzero([bool(text.strip()) for text in texts])
        given = [*(texts[row] for row in rows), ""]
        vectors = _zero_unknown(self._transform_texts(transformer, given, request))
        places = np.full(len(texts), len(rows))
        places[rows] = np.arange(len(rows))
        return vectors[places]

    def encode_unit(self, texts: list[str], request: Request) -> Vectors:
        vectors = self.encode_texts(texts, request)
        return vectors if self._is_unit else normalize(vectors)

    def encode_counts(
        self, counts: Any, language: str, names: np.ndarray | None
    ) -> Vectors:
        blank = sparse.csr_array((1, counts.shape[1]), dtype=counts.dtype)
        if sparse.issparse(counts):
            padded = sparse.vstack([counts, blank], format="csr")
        else:
            padded = np.vstack([counts, blank.toarray()])
        named = None if names is None else {language: names}
        corpus = MultilingualCorpus({language: padded}, feature_names=named)
        return _zero_unknown(_transform(self._transformer, corpus))[:-1]

    def feature_names(self, language: str) -> np.ndarray | None:
        transformer = self._for_request(Request(language, language))
        # A step that only prepares the texts has no names, and need not be asked.
        tails = [transformer]
        if isinstance(transformer, Pipeline):
            tails += [transformer[start:] for start in range(1, len(transformer))]
        for tail in tails:
            with suppress(AttributeError):
                return np.asarray(tail.get_feature_names_out())
        return None

    def count_terms(self, texts: list[str], language: str) -> Any:
        found = (one._count_terms(texts, language) for one in self._hooked)
        return next((terms for terms in found if terms is not None), None)

    def translations(self, words: list[str], language: str) -> list[list[str]] | None:
        found = (one._translations(words, language) for one in self._hooked)
        return next((lists for lists in found if lists is not None), None)

    def _for_request(self, request: Request) -> Any:
        if not self._hooked:
            return self._transformer
        last = set(map(id, _last_steps(self._transformer)))

        def serve(step: Any) -> Any:
            if not isinstance(step, EncoderMixin):
                return step
            served = step._for_request(request)
            return served._as_last_step() if id(step) in last else served

        return replace_leaves(self._transformer, serve)

    def _transform_texts(
        self, transformer: Any, texts: list[str], request: Request
    ) -> Vectors:
        """Pass texts by language if the transformer takes that, and else as a list."""

        def attempt(wrap: Callable[[list[str]], Any], given: list[str]) -> Vectors:
            vectors = _transform(transformer, wrap(given))
            if vectors.ndim != 2 or vectors.shape[0] != len(given):
                raise ValueError(
                    f"The encoder must return a row for each text. For {len(given)} "
                    f"texts, its result has the shape {vectors.shape}."
                )
            return vectors

        def knows_partner() -> bool:
            try:
                attempt(lambda given: {request.partner: given}, ["", ""])
            except Exception:
                return False
            return True

        if self._takes_lists:
            return attempt(list, texts)
        try:
            return attempt(lambda given: {request.language: given}, texts)
        except NotFittedError:
            raise
        except Exception as error:
            # To one that reads languages, a list would be texts of the wrong one.
            if public_parent(first_step(transformer)) or knows_partner():
                raise
            try:
                vectors = attempt(list, texts)
            except Exception as other:
                error.add_note(
                    "The encoder was given {language: texts}. Given a list of texts, "
                    f"it failed too, with {other!r}."
                )
                raise error from None
        self._takes_lists = True
        return vectors


def in_common(served: list[list[str] | None]) -> list[str] | None:
    """Return the languages that all lists have, where None has every language."""
    lists = [one for one in served if one is not None]
    if not lists:
        return None
    return [name for name in lists[0] if all(name in other for other in lists)]


def _last_steps(transformer: Any) -> list[Any]:
    """Return the steps whose output no other step reads."""
    inner = unfreeze(transformer)
    if isinstance(inner, Pipeline):
        steps = [one for _, one in inner.steps if one not in (None, "passthrough")][-1:]
    elif isinstance(inner, FeatureUnion):
        steps = [one for _, one in inner.transformer_list]
    else:
        return [inner]
    return [last for step in steps for last in _last_steps(step)]


def _zero_unknown(vectors: Vectors) -> Vectors:
    """Zero the last row, which is an empty document's, and the rows like it.

    A document with no known word gets what an empty one gets, such as a model's prior.
    """
    if sparse.issparse(vectors):
        blank = vectors[np.full(vectors.shape[0], vectors.shape[0] - 1)]
        known = abs(vectors - blank).sum(axis=1) != 0
        vectors = sparse.csr_array(vectors * known[:, np.newaxis])
    else:
        alike = np.isclose(vectors, vectors[-1], rtol=1e-6, atol=0, equal_nan=True)
        vectors = np.where(alike.all(axis=1, keepdims=True), 0, vectors)
    if not np.isfinite(vectors.data if sparse.issparse(vectors) else vectors).all():
        raise ValueError("The encoder returned NaN or infinite values.")
    return vectors


def _transform(transformer: Any, X: Any) -> Vectors:
    try:
        with config_context(transform_output="default"):
            vectors = transformer.transform(X)
    except NotFittedError as error:
        raise NotFittedError(
            "The encoder is not fitted, and it is never fitted here. Fit it first, and "
            "wrap it in sklearn.frozen.FrozenEstimator so that cloning keeps its fit."
        ) from error
    return (
        sparse.csr_array(vectors) if sparse.issparse(vectors) else np.asarray(vectors)
    )
