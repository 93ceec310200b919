"""Cross-lingual explicit semantic analysis."""

import copy
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from sklearn_mtm._data._detection import warn_of_other_language
from sklearn_mtm._data._languages import check_language
from sklearn_mtm._data._texts import texts_by_language
from sklearn_mtm._encoders._base import TextEncoder, unit_sum
from sklearn_mtm._encoders._translating import best_translations, translated_queries
from sklearn_mtm._encoders.space._space import ConceptSpace
from sklearn_mtm._lexicon import Lexicon, check_lexicon
from sklearn_mtm._protocols import EncoderMixin, Request
from sklearn_mtm._sampler.concepts import top_products
from sklearn_mtm._text._terms import TermCounts
from sklearn_mtm._utils._batches import batches
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm._utils._threads import Threads

_BATCH_TEXTS = 2048
_TASK_TEXTS = 32
_EXPANSION_TERMS = 2000
# With top_k="auto", a text keeps one in this many of the concepts, within limits.
_TEXT_SHARE, _FEWEST, _MOST = 10, 1000, 20_000
# A label keeps more, as two short lists of a large space's concepts would seldom meet.
_LABEL_SHARE, _MOST_IN_ALL_LABELS = 4, 2**23


class CLESA(EncoderMixin, TextEncoder):
    """Describe texts in any language of a concept space by their closest concepts.

    A text's vector is the sum of its words' vectors, weighted by TF-IDF, cut to the top
    concepts and scaled to unit length. With one language this is plain ESA. There is
    nothing to fit.

    Parameters
    ----------
    space : ConceptSpace
    language : str, default=None
        The language of texts that come as a plain list. It can be left out if the
        space has only one.
    shared_with : str or list of str, default=None
        Use only concepts that these languages have too. To compare texts of two
        languages, give each the other. :class:`DatalessClassifier` does so itself.
    top_k : int, "auto" or None, default="auto"
        How many concepts a text keeps. None keeps all. "auto" is a tenth of them, from
        1,000 to 20,000, and a quarter for a classifier's labels.
    lexicon : Lexicon, default=None
        Word translations into a language of the space. Its other languages are then
        read through them, and where the space has such a language too, both count.
    n_jobs : int, default=None
        The number of threads that look for concepts.

    References
    ----------
    Y. Song, S. Upadhyay, H. Peng and D. Roth, "Cross-lingual Dataless Classification
    for Many Languages", IJCAI 2016.

    Examples
    --------
    >>> from sklearn_mtm import CLESA, ConceptSpace
    >>> from sklearn_mtm.datasets import load_sample
    >>> space = ConceptSpace.build(load_sample())
    >>> vectors = CLESA(space, language="es").transform(["un telescopio"])
    >>> space.titles("en")[vectors.argmax()]
    'Telescope'
    """

    _gives_unit_rows = True
    _request: Request | None = None  # set only on the copies that serve one

    def __init__(
        self,
        space: ConceptSpace,
        *,
        language: str | None = None,
        shared_with: str | Sequence[str] | None = None,
        top_k: int | str | None = "auto",
        lexicon: Lexicon | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.space = space
        self.language = language
        self.shared_with = shared_with
        self.top_k = top_k
        self.lexicon = lexicon
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters. ``X`` and ``y`` are ignored."""
        self._check_parameters()
        return self

    def transform(self, X: Any) -> sparse.csr_array:
        """Return the texts' concept vectors.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            Texts in ``language``, or texts by language. To mix languages, give a
            frame with the columns ``text`` and ``language``. A row with several
            parts gets the normalised sum of their vectors.

        Returns
        -------
        vectors : csr_array of shape (n_texts, n_concepts), float32
            A text with no known word is a row of zeros.
        """
        self._check_parameters()
        parts = texts_by_language(X, self._default_language(), self._partners())
        if self._request is None or not self._request.is_label:
            for language, texts in parts.items():
                warn_of_other_language(texts, language)
        return unit_sum([self._serve(*part) for part in parts.items()])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the concepts' titles, in ``language`` as far as it has them."""
        is_own = self.language in self.space.languages
        return self.space.titles(self.language if is_own else None)

    def _check_parameters(self) -> None:
        if not isinstance(self.space, ConceptSpace):
            raise TypeError(
                f"space must be a ConceptSpace, not a {type(self.space).__name__}. "
                "Get one from ConceptSpace.build or ConceptSpace.load."
            )
        if self.top_k not in (None, "auto"):
            check_scalar(self.top_k, "top_k", Integral, min_val=1)
        if self.lexicon is not None:
            check_lexicon(self.lexicon)
            self._target()
        self._allowed(*([] if self.language is None else self._routes(self.language)))

    def _target(self) -> str:
        """Return the space's name for the language that the lexicon translates into."""
        assert self.lexicon is not None
        for language in self.space.languages:
            if self.lexicon._is_target(language):
                return language
        raise ValueError(
            f"The lexicon translates into {self.lexicon.target!r}, but the space has "
            f"only {self.space.languages}."
        )

    def _routes(self, language: str) -> list[str]:
        """Return the languages of the space through which a language is read."""
        if self.lexicon is None:
            return [language]
        routes = [language] if language in self.space.languages else []
        if self._is_translated(language):
            routes.append(self._target())
        if not routes:
            check_language(language, self._partners(), "the space and lexicon have")
        return routes

    def _is_translated(self, language: str) -> bool:
        lexicon = self.lexicon
        return bool(
            lexicon is not None
            and lexicon._name(language)
            and not lexicon._is_target(language)
        )

    def _default_language(self) -> str | None:
        self._check_parameters()
        languages = self._partners()
        return self.language or (languages[0] if len(languages) == 1 else None)

    def _partners(self) -> list[str]:
        if not isinstance(self.space, ConceptSpace) or not isinstance(
            self.lexicon, Lexicon | None
        ):
            self._check_parameters()
        own = self.space.languages
        if self.lexicon is None:
            return own
        covered = set(map(self.lexicon._name, own))
        return [*own, *(one for one in self.lexicon.languages if one not in covered)]

    def _count_terms(self, texts: list[str], language: str) -> TermCounts | None:
        if self.lexicon is not None and language not in self.space.languages:
            return None
        return self.space._index(language).settings.count(texts)

    def _translations(self, words: list[str], language: str) -> list[list[str]] | None:
        if self.lexicon is None or not self._is_translated(language):
            return None
        index = self.space._index(self._target())
        return best_translations(words, language, self.lexicon, index)

    def _for_request(self, request: Request) -> Self:
        serving = copy.copy(self)
        serving.language, serving._request = request.language, request
        serving._sklearn_output_config = {}  # a frame cannot hold sparse vectors
        return serving

    def _serve(self, language: str, texts: list[str]) -> sparse.csr_array:
        if (request := self._request) is None:
            return self._encode(language, texts)
        if request.is_label:
            return self._encode_descriptions(language, texts, request)
        vectors = self._encode(language, texts, request.partner)
        if request.exponent is None:
            return vectors
        return normalize(vectors**request.exponent)

    def _allowed(self, *languages: str) -> np.ndarray:
        """Return the concepts that the languages and ``shared_with`` all have."""
        others = self.shared_with or []
        others = [others] if isinstance(others, str) else others
        return self.space.shared(*languages, *(self._routes(x)[-1] for x in others))

    def _encode(
        self, language: str, texts: list[str], *partners: str
    ) -> sparse.csr_array:
        partners = tuple(self._routes(one)[-1] for one in partners)
        by_route = []
        for route in self._routes(language):
            allowed = self._allowed(route, *partners)
            if not allowed.any():
                raise ValueError(
                    f"{language!r} shares no concept with those it is compared with."
                )
            k = self._size(allowed, _TEXT_SHARE, _MOST)
            queries = self._queries(language, texts, route)
            vectors = [self._top(route, one, allowed, k) for one in queries]
            by_route.append(normalize(sparse.vstack(vectors, format="csr")))
        return unit_sum(by_route)

    def _queries(
        self, language: str, texts: list[str], route: str
    ) -> Iterator[sparse.csr_array]:
        """Yield batches of the texts' weights over the terms of a space's language."""
        index = self.space._index(route)
        analyzer = index.settings.analyzer()
        for rows in batches(len(texts), _BATCH_TEXTS):
            if route == language or self.lexicon is None:
                yield index.query(index.count_query(texts[rows], analyzer))
            else:
                yield translated_queries(texts[rows], language, self.lexicon, index)

    def _size(self, allowed: np.ndarray, share: int, most: int) -> int | None:
        if not isinstance(self.top_k, str):
            return self.top_k
        return max(min(int(allowed.sum()) // share, most), _FEWEST)

    def _encode_descriptions(
        self, language: str, texts: list[str], request: Request
    ) -> sparse.csr_array:
        """Return the vectors of short texts, which may first be expanded.

        Expansion adds the main terms of a text's closest articles to it.
        """
        own = self._routes(language)[0]
        key = (id(self.space), id(self.lexicon), language, *texts)
        if key not in request.memo:
            queries = sparse.vstack(list(self._queries(language, texts, own)), "csr")
            if request.label_expansion:
                queries = self._expand(own, queries, request.label_expansion)
            request.memo[key] = queries
        by_route = []
        for route in self._routes(request.partner):
            allowed = self._allowed(own, route)
            k = self._size(allowed, _LABEL_SHARE, _MOST_IN_ALL_LABELS // len(texts))
            by_route.append(normalize(self._top(own, request.memo[key], allowed, k)))
        return unit_sum(by_route)

    def _expand(
        self, language: str, queries: sparse.csr_array, n_feedback: int
    ) -> sparse.csr_array:
        index = self.space._index(language)
        matrix = index.matrix()
        closest = self._top(language, queries, index.present, n_feedback)
        gained = sparse.csr_array((matrix @ closest.T).T)
        for row in np.split(gained.data, gained.indptr[1:-1]):
            if len(row) > _EXPANSION_TERMS:
                row[row < np.partition(row, -_EXPANSION_TERMS)[-_EXPANSION_TERMS]] = 0
        gained.eliminate_zeros()

        def balance(terms: sparse.csr_array) -> sparse.csr_array:
            """Scale terms to give concept vectors of unit length."""
            lengths = sparse.linalg.norm(terms @ matrix, axis=1)
            return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ terms

        expanded = sparse.csr_array(
            balance(queries) + balance(gained), dtype=np.float32
        )
        expanded.sort_indices()
        return expanded

    def _top(
        self,
        language: str,
        queries: sparse.csr_array,
        allowed: np.ndarray,
        k: int | None,
    ) -> sparse.csr_array:
        """Return the k highest products of each query with the allowed concepts."""
        index, n_concepts = self.space._index(language), len(self.space)
        size = min(k or n_concepts, n_concepts)
        postings = (index.starts, index.concepts, index.weights)
        tasks = batches(queries.shape[0], _TASK_TEXTS)
        blocks = {}

        def multiply(rows: slice) -> None:
            scores, concepts = top_products(
                queries[rows],
                *postings,
                allowed.view(np.uint8),
                self.space._ranks,
                size,
            )
            starts = np.arange(len(scores) + 1, dtype=np.int32) * size
            block = sparse.csr_array(
                (scores.ravel(), concepts.ravel(), starts), (len(scores), n_concepts)
            )
            block.eliminate_zeros()
            blocks[rows.start] = block

        with Threads(self.n_jobs) as threads:
            threads.run(multiply, tasks)
        return sparse.vstack([blocks[rows.start] for rows in tasks], format="csr")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
