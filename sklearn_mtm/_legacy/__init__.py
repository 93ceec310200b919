"""All that only files of earlier format versions need. It is imported by their loading.

A state is converted once, as it is read, so that no other code has to know its age.
"""

from collections.abc import Callable
from typing import Any

from sklearn_mtm._legacy import _matching, _words

Migration = Callable[[dict[str, Any], int], None]

_MIGRATIONS: dict[str, Migration] = {**_matching.MIGRATIONS, **_words.MIGRATIONS}


def migrate(cls: type, attributes: dict[str, Any], version: int) -> None:
    """Bring the attributes that a class stored in a version up to date, in place."""
    for parent in cls.__mro__:
        is_ours = parent.__module__.startswith("sklearn_mtm.")
        if is_ours and parent.__name__ in _MIGRATIONS:
            _MIGRATIONS[parent.__name__](attributes, version)
