"""The answers that both classifiers give, from the scores that each works out."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.validation import check_is_fitted

from sklearn_mtm._classify import _explanations
from sklearn_mtm._classify._routing import Rows, Texts, take
from sklearn_mtm._classify._scorer import Group, Verdict, join
from sklearn_mtm._classify._targets import as_decision, mark_unknown, spare_label
from sklearn_mtm._data._languages import UNNAMED
from sklearn_mtm._data._row_languages import OK, UNKNOWN_WORDS
from sklearn_mtm._utils._checks import check_scalar
from sklearn_mtm.exceptions import UnknownTextWarning

_HAIR = 1e-9


class DecisionMixin:
    """Predictions, rankings and probabilities that always agree with each other."""

    classes_: np.ndarray
    labels_: np.ndarray
    _numbered = False  # whether y may have come from an ensemble
    _marks_ties = True  # whether a text that favours no label counts as unknown

    def _judge(self, X: Any, warn: bool) -> tuple[Rows | None, list[Group]]:
        """Return the batch as it was read, if by a scorer, and the verdicts."""
        raise NotImplementedError

    def _is_multilabel(self) -> bool:
        raise NotImplementedError

    def _setting(self, name: str) -> Any:
        """Return a parameter of the dataless classifier, or None if there is none."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> np.ndarray:
        """Return each text's score for each label.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
            Texts, or texts by language. A row with several parts gets the mean of
            their scores.

        Returns
        -------
        scores : ndarray of shape (n_texts, n_labels), or (n_texts,) for two classes
            With ``multilabel`` a score of 0 or more is a yes. For two classes it is
            the second's lead over the first.
        """
        scores = self._verdict(X).scores
        return scores if self._is_multilabel() else as_decision(scores)

    def predict(self, X: Any) -> np.ndarray:
        """Return each text's label or, with ``multilabel``, a row of zeros and ones."""
        return self._decide(self._verdict(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each label for each text.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame

        Returns
        -------
        probabilities : ndarray of shape (n_texts, n_labels)
            The columns follow ``classes_``. A row adds up to 1, and is even for a text
            with no known word. With ``multilabel`` each entry is the probability of a
            yes, which is 0 for such a text.
        """
        return self._probabilities(self._verdict(X))

    def predict_top_k(self, X: Any, top_k: int = 3) -> np.ndarray:
        """Return each text's best labels, best first, of shape (n_texts, top_k)."""
        check_is_fitted(self, "classes_")
        check_scalar(top_k, "top_k", Integral, min_val=1, max_val=len(self.labels_))
        verdict = self._verdict(X)
        order = np.argsort(-verdict.scores, axis=1, kind="stable")[:, :top_k]
        return self._mark(self.labels_[order], verdict)

    def is_known(self, X: Any) -> np.ndarray:
        """Tell which texts have a word that the encoder knows."""
        return self._verdict(X, warn=False).known

    def describe_rows(self, X: Any) -> dict[str, list[Any]]:
        """Return each text's label, or the reason why it gets none, with no warning.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame

        Returns
        -------
        columns : dict of lists
            "label" and its "probability" are None unless the status is "ok". With
            ``multilabel`` they are lists, for the labels that get a yes. "language" is
            None if it is not known. "status" is "ok", "empty", "unknown_language",
            "unserved_language" or, if no word bears on a label, "unknown_words".
            "runner_up" is the next best label. "doubt" runs from 0 to 1, and is highest
            for the rows whose correction would teach most.
        """
        X = list(X) if isinstance(X, Iterator) else X
        rows, groups = self._groups(X, warn=False)
        rows, verdict = rows or Rows.as_given(X), self._join(groups)
        table, is_ok = self._probabilities(verdict), verdict.known
        if self._is_multilabel():
            yes = verdict.scores >= 0
            labels = [self.labels_[row].tolist() for row in yes]
            shares = [one[row].tolist() for one, row in zip(table, yes, strict=True)]
            seconds, doubt = [None] * len(yes), (1 - abs(2 * table - 1)).max(axis=1)
        else:
            labels = self.classes_[verdict.scores.argmax(axis=1)].tolist()
            shares, is_ok = table.max(axis=1).tolist(), is_ok & (np.ptp(table, 1) > 0)
            order = np.argsort(-verdict.scores, axis=1, kind="stable")
            seconds, doubt = self.classes_[order[:, 1]].tolist(), 1 - table.max(axis=1)
        if (priority := verdict.priority) is not None:  # these come before all others
            doubt = np.where(priority > 0, 1 + priority, doubt) / 2
        doubts = doubt.tolist()
        status = np.where((rows.status == OK) & ~is_ok, UNKNOWN_WORDS, rows.status)
        for row in np.flatnonzero(status != OK):
            labels[row] = shares[row] = seconds[row] = doubts[row] = None
        return {
            "label": labels,
            "probability": shares,
            "language": [None if one == UNNAMED else one for one in rows.languages],
            "runner_up": seconds,
            "doubt": doubts,
            "status": status.tolist(),
        }

    def explain(
        self, X: Any, n_concepts: int = 5, *, label: Any = None, by: str = "auto"
    ) -> list[list[tuple[str, float]]]:
        """List the concepts or the words that did most for each text's label.

        Parameters
        ----------
        X : list of str, MultilingualCorpus, dict or data frame
        n_concepts : int, default=5
            How many to list, at most.
        label : object, default=None
            The label to explain. By default, each text's best.
        by : {"auto", "concepts", "words"}, default="auto"
            "auto" is "words", unless CLESA alone reads the text, with no lexicon.

        Returns
        -------
        explanations : list of lists of (str, float)
            Concept titles, in the labels' language, with their parts of the cosine; for
            an encoder other than CLESA, its feature names or column numbers. Or words,
            as in "mpira → ball, football", with the label's lead for each word alone.
            After bootstrapping, words are scored by the seed and the learner together.
        """
        _, groups = self._groups(X, warn=True)
        found: dict[int, _explanations.Explanation] = {}
        for group in groups:
            group = group._replace(verdict=group.verdict.with_other(self._other_column))
            some = _explanations.explain(group, self.labels_, n_concepts, label, by)
            found.update(zip(group.rows.tolist(), some, strict=True))
        return [found[row] for row in sorted(found)]

    def _groups(self, X: Any, warn: bool) -> tuple[Rows | None, list[Group]]:
        check_is_fitted(self, "classes_")
        rows, groups = self._judge(X, warn)
        if warn and rows is not None:
            self._warn_of_unknown(rows.texts, join(groups).known)
        return rows, groups

    def _verdict(self, X: Any, warn: bool = True) -> Verdict:
        return self._join(self._groups(X, warn)[1])

    def _join(self, groups: list[Group]) -> Verdict:
        return join(groups).with_other(self._other_column)

    @property
    def _other_column(self) -> int | None:
        other = self._setting("other_label")
        return None if other is None else self.labels_.tolist().index(other)

    def _warn_of_unknown(self, texts: Texts, known: np.ndarray) -> None:
        is_chosen = self._setting("unknown_label") not in (None, "auto")
        if not is_chosen and len(lost := np.flatnonzero(~known)):
            parts = take(texts, lost).items()
            languages = [name for name, part in parts if any(part)]
            where = f" in {languages}" if languages else ""
            result = "their labels mean nothing"
            if self._is_multilabel() or self._unknown_label() is not None:
                result = "they get none of the labels"
            warnings.warn(
                f"{len(lost)} of {len(known)} texts have no word that the encoder "
                f"knows{where}, so {result} (the first is row {lost[0]}). They may be "
                "empty or in another language. Find them with is_known, or set "
                "unknown_label.",
                UnknownTextWarning,
                stacklevel=5,
            )

    def _probabilities(self, verdict: Verdict) -> np.ndarray:
        logits, known = verdict.logits, verdict.known[:, np.newaxis]
        if self._is_multilabel():
            return expit(logits) * known
        # The labels of an unknown text are all but equally likely, in the same order.
        return softmax(np.where(known, logits, logits * _HAIR), axis=1)

    def _decide(self, verdict: Verdict) -> np.ndarray:
        if self._is_multilabel():
            return (verdict.scores >= 0).astype(int)
        best = self.classes_[verdict.scores.argmax(axis=1)]
        if not np.array_equal(self.classes_, self.labels_):
            return best  # an ensemble can count only the numbers of its classes
        return self._mark(best, verdict)

    def _mark(self, labels: np.ndarray, verdict: Verdict) -> np.ndarray:
        known = verdict.known
        if self._marks_ties and not self._is_multilabel():
            known = known & (np.ptp(verdict.logits, axis=1) > 0)
        return mark_unknown(labels, known, self._unknown_label())

    def _unknown_label(self) -> Any:
        """Return what an unknown text is given, or None for its best class."""
        if (label := self._setting("unknown_label")) != "auto":
            return label
        if self._numbered or self._setting("other_label") is not None:
            return None
        return spare_label(self.labels_)
