"""Find a model's compact copy, or make it from files on this machine or on the Hub."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from sklearn_mtm._io._atomic import locked, replacing, scratch_path
from sklearn_mtm._pretrained._compact import is_copy, is_intact, write_copy
from sklearn_mtm._pretrained._records import File, Record
from sklearn_mtm._utils._progress import say

GIVEN, KEPT = "SKLEARN_MTM_MODELS", "SKLEARN_MTM_MODEL_CACHE"
_SECONDS_TO_ANSWER = 10


def is_on_disk(record: Record) -> bool:
    """Tell quickly whether there seem to be a copy, or the files to make one."""
    return any(map(is_copy, _copies(record))) or all(
        any(_candidates(record, file)) for file in record.files
    )


def compact_copy(record: Record, verbose: int = 0) -> Path:
    """Return the folder of an intact copy, which is made if there is none."""
    copies = _copies(record)
    for folder in copies:
        if is_intact(record, folder):
            return folder
    kept = copies[-1]
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with locked(kept.with_name(f".{kept.name}.making")):
            if not is_intact(record, kept):  # or another process has just made it
                for folder in filter(Path.exists, copies):
                    say(f"The copy of {record.name} in {folder} is damaged.")
                _make(record, kept, verbose)
    except ConnectionError:
        raise
    except OSError as error:
        raise OSError(
            f"The model {record.name} could not be put in {kept.parent}: {error}. It "
            f"needs {_megabytes(record.size * 1.3)} at first, and then a fifth. "
            f"Make room, set {KEPT} to another folder, or do without a model by "
            "`bridge='spelling'`."
        ) from error
    return kept


def _given() -> list[Path]:
    """Return the folder of models that the user names, if any."""
    if not (name := os.environ.get(GIVEN)):
        return []
    if not (folder := Path(name).expanduser()).is_dir():
        raise ValueError(f"{GIVEN} names {folder}, which is not a folder.")
    return [folder]


def kept_folder() -> Path:
    """Return the folder in which new copies are kept."""
    data_home = os.environ.get("SCIKIT_LEARN_DATA", "~/scikit_learn_data")
    kept = Path(os.environ.get(KEPT) or Path(data_home, "sklearn_mtm", "models"))
    return kept.expanduser()


def _copies(record: Record) -> list[Path]:
    """Return where a copy may be. The last place is where a new one is kept."""
    name = f"{Path(record.name).name}-{record.revision[:8]}-int8"
    return [folder.absolute() / name for folder in (*_given(), kept_folder())]


def _candidates(record: Record, file: File) -> Iterator[Path]:
    """Yield the files of the right size in the user's folder and in the Hub's cache."""
    from huggingface_hub import try_to_load_from_cache

    places = [
        folder / inner / file.name
        for folder in _given()
        for inner in (record.name, Path(record.name).name, "")
    ]
    cached = try_to_load_from_cache(record.name, file.name, revision=record.revision)
    for path in [*places, Path(cached)] if isinstance(cached, str) else places:
        if path.is_file() and path.stat().st_size == file.size:
            yield path


def _is_published(path: Path, file: File) -> bool:
    with open(path, "rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest() == file.sha256


def _make(record: Record, kept: Path, verbose: int) -> None:
    sources = {}
    for file in record.files:
        found = (p for p in _candidates(record, file) if _is_published(p, file))
        if path := next(found, None):
            sources[file.name] = path
    with scratch_path(kept.parent, f".{kept.name}.download.") as scratch:
        if missing := [file for file in record.files if file.name not in sources]:
            sources |= _download(record, missing, scratch, kept)
        say(f"Making a compact copy of {record.name} in {kept}.", verbose)
        with replacing(kept) as partial:
            write_copy(record, sources, partial)


def _download(
    record: Record, files: list[File], scratch: Path, kept: Path
) -> dict[str, Path]:
    import huggingface_hub as hub

    size = _megabytes(sum(file.size for file in files))
    try:
        # A download tries again for a long time, so first see that the Hub answers.
        url = hub.hf_hub_url(record.name, files[0].name, revision=record.revision)
        hub.get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER)
        say(
            f"Downloading the model {record.name} ({size}) from the Hugging Face Hub, "
            f"once. A compact copy is kept in {kept}."
        )
        for file in files:
            hub.hf_hub_download(
                record.name,
                file.name,
                revision=record.revision,
                local_dir=scratch,
                force_download=True,  # or a damaged file in the Hub's cache is copied
            )
            if not _is_published(scratch / file.name, file):
                raise ValueError(f"{file.name} arrived damaged")
    except Exception as error:  # the client's errors have no base class of their own
        if type(error) in (OSError, PermissionError) and getattr(error, "errno", None):
            raise  # from the disk
        reason = (str(error) or repr(error)).strip().partition("\n")[0].rstrip(".")
        for folder in _given():
            names = ", ".join(file.name for file in files)
            reason += f". The folder {folder} lacks the published {names}"
        raise ConnectionError(
            f"The model {record.name} ({size}) is not on this machine, and could not "
            f"be downloaded: {reason}. Try again online, set "
            f"{GIVEN} to a folder that holds its files (revision {record.revision}) or "
            f"its copy {kept.name} from another machine, or do without a model by "
            "`bridge='spelling'`."
        ) from error
    return {file.name: scratch / file.name for file in files}


def _megabytes(n_bytes: float) -> str:
    return f"{max(n_bytes / 1e6, 1):,.0f} MB"
