"""All that only files of earlier format versions need. It is imported by their loading.

A state is converted once, as it is read, so that no other code has to know its age.
"""

from typing import Any

from sklearn_mtm._legacy import _matching, _rules_1, _rules_2, _words

WORD_RULES = {rules.version: rules for rules in [_rules_1.RULES, _rules_2.RULES]}


def migrate(cls: type, attributes: dict[str, Any], version: int) -> None:
    """Bring the attributes that a class stored in a version up to date, in place."""
    ours = [one for one in cls.__mro__ if one.__module__.startswith("sklearn_mtm.")]
    for migrations in (_words.MIGRATIONS, _matching.MIGRATIONS):
        for parent in ours:
            if parent.__name__ in migrations:
                migrations[parent.__name__](attributes, version)
