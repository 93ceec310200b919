"""The half of the vectorizer that turns each language's texts into words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn_mtm._text import _rules
from sklearn_mtm._text._counting import Batch, count_words
from sklearn_mtm._text._options import Options, has_tokens
from sklearn_mtm._text._words import WordAnalyzer


class WordReaderMixin:
    """Analyzers and stop words, as the parameters ask or as a fit has fixed them."""

    n_jobs: int | None
    vocabulary_: dict[str, dict[str, int]]
    _word_rules: _rules.WordRules = _rules.RULES
    _stop_words: dict[str, list[str]]
    _keys: dict[str, dict[str, int]]  # each key's column, in order

    def build_analyzer(self, language: str) -> Callable[[str], list[str]]:
        """Return the function that turns one language's text into words.

        Parameters
        ----------
        language : str
            The language. The vectorizer need not be fitted.

        Returns
        -------
        analyzer : callable
            Takes a text and returns its words in order, without the stop words, and
            then its phrases. Those in `vocabulary_` are spelled as they are there.
            Any other is given as its key, which all its spellings share.
        """
        analyzer = self._analyzer(language)
        if not self._is_fitted_on(language):
            return analyzer
        pairs = zip(self._keys[language], self.vocabulary_[language], strict=True)
        return replace(analyzer, names={k: word for k, word in pairs if k != word})

    def get_stop_words(self, language: str) -> frozenset[str]:
        """Return the words that are dropped from one language's texts.

        Parameters
        ----------
        language : str
            The language. The vectorizer need not be fitted.

        Returns
        -------
        stop_words : frozenset of str
            After `fit`, those that it used, including any that it learned.
        """
        if self._is_fitted_on(language) and language in self._stop_words:
            return frozenset(self._stop_words[language])
        options = Options.of(self, language)
        rules = self._word_rules
        return rules.stop_words(options.stop_words, language, options.tokenizer)

    def _is_fitted_on(self, language: str) -> bool:
        return language in getattr(self, "languages_", ())

    def _analyzer(self, language: str) -> WordAnalyzer:
        options = Options.of(self, language)
        return options.analyzer(self._word_rules, self.get_stop_words(language))

    def _find_stop_words(self, options: Options, part: list[Any]) -> frozenset[str]:
        language, given = options.language, options.stop_words
        tokenizer = None if has_tokens(part) else options.tokenizer
        words = _rules.resolve_stop_words(given, language, tokenizer)
        if _rules.needs_learning(given, language, tokenizer):
            reader = WordAnalyzer(language, preprocessor=options.preprocessor)
            words |= _rules.learn_from_texts(part, reader)
        return words

    def _count(
        self, texts: dict[str, list[Any]], analyzers: dict[str, WordAnalyzer]
    ) -> dict[str, list[Batch]]:
        """Count each spelling."""
        functions = {language: one.spellings for language, one in analyzers.items()}
        return count_words(texts, functions, self.n_jobs)
