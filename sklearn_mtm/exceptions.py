"""The package's own warnings."""

__all__ = [
    "AlignmentWarning",
    "LanguageWarning",
    "SkippedRowsWarning",
    "UnknownTextWarning",
]


class UnknownTextWarning(UserWarning):
    """A model does not know some words, or any word of some texts."""


class LanguageWarning(UnknownTextWarning):
    """The language of some texts could not be detected, or a model lacks it."""


class SkippedRowsWarning(LanguageWarning):
    """Some rows of a table get no topic. ``describe_rows`` says which, and why."""


class AlignmentWarning(UserWarning):
    """Nothing links a language to the others, so its topics will not line up."""
