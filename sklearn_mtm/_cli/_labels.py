"""Read the file of labels that ``classify`` is given."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MAX_LABELS_BYTES = 2**24


def read_labels(path: Path, least: int) -> dict[str, Any] | list[str]:
    """Return a JSON file's descriptions by label, or its list of names."""
    with open(path, "rb") as file:
        content = file.read(_MAX_LABELS_BYTES + 1)
    if len(content) > _MAX_LABELS_BYTES:
        raise ValueError(f"{path} is over the limit of {_MAX_LABELS_BYTES:,} bytes.")
    try:
        labels = json.loads(content, object_pairs_hook=_unique_labels)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}: column "
            f"{error.colno})."
        ) from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    is_collection = isinstance(labels, dict | list)
    is_tree = isinstance(labels, dict) and dict in map(type, labels.values())
    if not is_collection or (len(labels) < least and not is_tree) or "" in labels:
        raise ValueError(
            f"{path} must hold an object with two or more named labels, such as "
            '{"health": "disease doctor", "sports": "team match"}, or a list of names. '
            "With --other, one is enough."
        )
    return labels


def strings_of(labels: Any) -> Iterator[str]:
    """Yield every name, description and example."""
    if isinstance(labels, str):
        yield labels
    elif isinstance(labels, dict | list | tuple):
        for part in labels.items() if isinstance(labels, dict) else labels:
            yield from strings_of(part)


def _unique_labels(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, n_uses in Counter(name for name, _ in pairs).most_common(1):
        if n_uses > 1:
            raise ValueError(f"the label {name!r} appears twice.")
    return dict(pairs)
