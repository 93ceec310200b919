"""Turn downloaded data sets into the files that the benchmarks read.

Each command fills one part of the data folder, and downloads nothing. README.md, beside
this script, says where the sources are published.
"""

import argparse
import csv
import gzip
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.model_selection import train_test_split

from sklearn_mtm import MultilingualVectorizer
from sklearn_mtm.datasets import read_corpus
from sklearn_mtm.metrics import split_tokens

# For each folder, our language codes and the publishers' names for those languages.
SIB200 = {
    "sib200": {
        "ar": "arb_Arab",
        "en": "eng_Latn",
        "es": "spa_Latn",
        "fr": "fra_Latn",
        "ja": "jpn_Jpan",
        "ko": "kor_Hang",
        "sk": "slk_Latn",
    },
    "low-resource/sib200": {
        "ak": "twi_Latn",
        "bm": "bam_Latn",
        "ee": "ewe_Latn",
        "fj": "fij_Latn",
        "gn": "grn_Latn",
        "ln": "lin_Latn",
        "lus": "lus_Latn",
        "sg": "sag_Latn",
        "ts": "tso_Latn",
        "tum": "tum_Latn",
    },
}
NEWS = {
    "news": {"en": "eng", "fr": "fra"},
    "low-resource/news": {"ha": "hau", "om": "orm", "sw": "swa", "yo": "yor"},
}
# Model-written. The manual's figures were measured with other descriptions.
DESCRIPTIONS = {
    "business": "business trade industry bank profit",
    "entertainment": "entertainment cinema singer actor concert",
    "geography": "geography continent sea lake climate",
    "health": "health hospital illness treatment virus",
    "politics": "politics minister party vote law",
    "religion": "religion faith worship priest islam",
    "science/technology": "science technology experiment chemistry engineering",
    "sports": "sports football athlete tournament coach",
    "technology": "technology digital device online electronics",
    "travel": "travel journey passenger airport holiday",
}
LEFT_OUT = {
    "sib200": {"business", "religion", "technology"},
    "news": {"geography", "religion", "science/technology", "travel"},
    "low-resource news": {"geography", "science/technology", "travel"},
}
MIN_TOKENS = 15  # in each language of a document of the count matrices


def read_lines(path: Path) -> list[str]:
    with open(path, encoding="utf-8") as file:
        return [line.strip() for line in file]


def read_table(path: Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    lines = [f"{line}\n" for line in lines]
    path.parent.mkdir(parents=True, exist_ok=True)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", encoding="utf-8") as file:
        file.writelines(lines)
    print(f"{path}: {len(lines):,} lines")


def write_records(folder: Path, language: str, records: Iterable[dict]) -> None:
    lines = (json.dumps(record, ensure_ascii=False) for record in records)
    write_lines(folder / f"{language}.jsonl.gz", lines)


def labels(output: Path) -> None:
    """Write labels.json, which describes each label in five English words."""
    sets = {
        name: {key: text for key, text in DESCRIPTIONS.items() if key not in absent}
        for name, absent in LEFT_OUT.items()
    }
    write_lines(output / "labels.json", json.dumps(sets, indent=2).splitlines())


def sib200(source: Path, output: Path) -> None:
    """Convert the training split of SIB-200, from a folder of eng_Latn and so on."""
    for folder, languages in SIB200.items():
        for language, name in languages.items():
            records = (
                {"id": row["index_id"], "label": row["category"], "text": row["text"]}
                for row in read_table(source / name / "train.tsv")
            )
            write_records(output / folder, language, records)


def news(source: Path, output: Path) -> None:
    """Convert MasakhaNEWS, from a folder of eng, fra and so on."""
    for folder, languages in NEWS.items():
        for language, name in languages.items():
            records = (
                {
                    "id": f"{split}-{number}",
                    "label": row["category"],
                    "text": f"{row['headline']}\n{row['text']}",
                }
                for split in (["dev", "test"] if language == "en" else ["test"])
                for number, row in enumerate(read_table(source / name / f"{split}.tsv"))
            )
            write_records(output / folder, language, records)


def infoctm(source: Path, dictionary: Path, output: Path) -> None:
    """Convert one of InfoCTM's English and Chinese sets, and its dictionary."""
    known = {}
    for language, name in {"en": "en", "zh": "cn"}.items():
        records = []
        for split in ("train", "test"):
            texts = read_lines(source / f"{split}_texts_{name}.txt")
            classes = read_lines(source / f"{split}_labels_{name}.txt")
            for number, (text, label) in enumerate(zip(texts, classes, strict=True)):
                key = f"{language}-{split}-{number}"
                records.append(
                    {"id": key, "split": split, "label": label, "text": text}
                )
        write_records(output, language, records)
        words = read_lines(source / f"vocab_{name}")
        write_lines(output / f"{language}.vocabulary.txt.gz", words)
        known[language] = set(words)
    pairs = [line.split() for line in read_lines(dictionary)]
    entries = (
        "\t".join(pair)
        for pair in pairs
        if len(pair) == 2 and pair[0] in known["zh"] and pair[1] in known["en"]
    )
    write_lines(output / "dictionary.tsv.gz", dict.fromkeys(entries))


def cut(source: Path, output: Path, shortest: int, longest: int) -> None:
    """Copy a corpus folder, dropping the short texts and cutting the long ones."""
    corpus = read_corpus(source)
    for language, texts in corpus.items():
        titles = corpus.titles.get(language, [""] * len(texts))
        rows = zip(corpus.ids, titles, texts, strict=True)
        records = (
            {"id": key, "title": title, "text": text[:longest]}
            for key, title, text in rows
            if text and len(text) >= shortest
        )
        write_records(output, language, records)


def counts(source: Path, output: Path, languages: list[str]) -> None:
    """Make count matrices from the articles that exist in all the languages."""
    texts = read_corpus(source, languages)
    texts = texts[np.all([list(map(bool, texts[one])) for one in languages], axis=0)]
    corpus = MultilingualVectorizer(min_df=5, max_df=0.5).fit_transform(texts)
    lengths = [np.ravel(corpus[one].sum(axis=1)) for one in languages]
    corpus = corpus[np.min(lengths, axis=0) >= MIN_TOKENS]
    seen, test = train_test_split(corpus, test_size=0.2, random_state=0)
    train, heldout = split_tokens(seen, 0.1, random_state=0)

    write_lines(output / "titles.train.txt", seen.ids)
    write_lines(output / "titles.test.txt", test.ids)
    for one in languages:
        write_lines(output / f"{one}.vocabulary.txt", corpus.feature_names[one])
        for name, split in {"train": train, "heldout": heldout, "test": test}.items():
            path = output / f"{one}.{name}.npz"
            sparse.save_npz(path, split[one].astype(np.int32))
            print(f"{path}: {split[one].sum():,} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def add(run, *paths: str) -> argparse.ArgumentParser:
        command = commands.add_parser(run.__name__, help=run.__doc__)
        for name in paths:
            command.add_argument(name, type=Path)
        command.set_defaults(run=run)
        return command

    add(labels, "output")
    add(sib200, "source", "output")
    add(news, "source", "output")
    add(infoctm, "source", "dictionary", "output")
    command = add(cut, "source", "output")
    command.add_argument("--shortest", type=int, default=100, help="in characters")
    command.add_argument("--longest", type=int, default=8000, help="in characters")
    command = add(counts, "source", "output")
    command.add_argument("--languages", nargs="+", default=["en", "ko", "sk"])
    options = vars(parser.parse_args())
    options.pop("run")(**options)


if __name__ == "__main__":
    main()
