"""The command, from dumps to labels, and what it leaves behind when it fails."""

import gzip
import json
import multiprocessing
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from small_dumps import write_sql, write_xml

from sklearn_mtm import ConceptSpace
from sklearn_mtm._cli import _classify, main
from sklearn_mtm.datasets import load_sample, read_corpus

ALIGN = (
    "align --articles en en.xml --articles es es.xml --langlinks es es.sql -o corpus"
)
BUILD = "build corpus -o space"
CLASSIFY = "classify space labels.json texts.txt -l es"
LABELS = {"health": "disease doctor patient", "sports": ["team player", "match"]}
TEXTS = ["La vacuna protege a los niños.", "El portero paró el penalti."]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and rlimits")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder, sample = tmp_path_factory.mktemp("command"), load_sample()
    for language, first in ("en", 1), ("es", 500):
        ids = range(first, first + len(sample))
        texts = [f"{{{{Infobox|a=b}}}}{text}<ref>x</ref>" for text in sample[language]]
        pages = zip(ids, sample.titles[language], texts, strict=True)
        write_xml(folder / f"{language}.xml", sorted(pages, key=lambda page: page[1]))
    links = [(n, "en", title) for n, title in enumerate(sample.titles["en"], 500)]
    write_sql(folder / "es.sql", "langlinks", links)
    (folder / "labels.json").write_text(json.dumps(LABELS))
    (folder / "texts.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(ALIGN.split()) == main(BUILD.split()) == 0
    return folder


@pytest.fixture
def run(prepared, tmp_path, monkeypatch, capsys):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        capsys.readouterr()
        assert main(command.split()) == status
        return capsys.readouterr()

    return run


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


def test_from_two_dumps_to_the_right_labels(run):
    aligned = run(ALIGN)
    assert aligned.out.startswith("120 concepts\nen: kept 120")
    assert "es: text" in aligned.err
    assert "120 concepts" in run(BUILD).out
    result = run(CLASSIFY + " -q")
    found = rows(result.out)
    assert all(0.5 < row.pop("probability") <= 1 for row in found)
    assert all(0 <= row.pop("doubt") <= 1 for row in found)
    assert [row.pop("runner_up") for row in found] == ["sports", "health"]
    assert [row.pop("suggested_label") for row in found] == ["health", "sports"]
    assert found == [
        {"line": 1, "label": "health", "language": "es", "correction": None},
        {"line": 2, "label": "sports", "language": "es", "correction": None},
    ]
    assert not result.err


def test_lines_keep_their_numbers_across_chunks(run, monkeypatch):
    monkeypatch.setattr(_classify, "_BATCH_TEXTS", 2)
    text = f"\ufeff{TEXTS[0]}\r\n\r\n \r\nқққ\r\nEl portero\u2028paró el penalti\r\n"
    Path("texts.txt").write_bytes(text.encode())
    Path("labels.json").write_text(json.dumps(LABELS), encoding="utf-8-sig")
    assert "1 of 3 texts have no word" in run(CLASSIFY + " -o out.jsonl.gz").err
    found = rows(gzip.decompress(Path("out.jsonl.gz").read_bytes()))
    assert [(row["line"], row["label"]) for row in found] == [
        (1, "health"),
        (4, None),
        (5, "sports"),
    ]


def test_json_lines_keep_their_ids(run):
    ids, texts = [7, '=1+1\n"猫\ud800', "x"], [*TEXTS, None]
    records = ({"id": i, "text": text} for i, text in zip(ids, texts, strict=True))
    Path("texts.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = rows(run(CLASSIFY.replace(".txt", ".jsonl")).out)
    assert [row["id"] for row in found] == ["7", ids[1], "x"]
    assert [row["label"] for row in found] == ["health", "sports", None]


def test_bootstrap_samples_a_sorted_file_evenly(run, monkeypatch):
    monkeypatch.setattr(_classify, "_SAMPLE_TEXTS", 20)
    lines = [TEXTS[0]] * 30 + [TEXTS[1]] * 30 + ["қққ"]
    Path("texts.txt").write_text("\n".join(lines), encoding="utf-8")
    found = [row["label"] for row in rows(run(CLASSIFY + " --bootstrap").out)]
    assert found == ["health"] * 30 + ["sports"] * 30 + [None]


@pytest.mark.parametrize(
    ("command", "name", "content", "message"),
    [
        (CLASSIFY, "texts.txt", b"gol\nni\xf1o", "texts.txt, line 2: not UTF-8"),
        (CLASSIFY, "texts.txt", "gol".encode("utf-16-le"), "not UTF-8"),
        (CLASSIFY, "texts.txt", b"\n", "has no texts"),
        (CLASSIFY, "texts.txt", b'{"text": "gol"}', "--format jsonl"),
        (CLASSIFY + " --format jsonl", "texts.txt", b'{"text": "a"}\n{', "line 2"),
        (CLASSIFY.replace("txt", "csv"), "texts.csv", b"id,text", "has no texts"),
        (CLASSIFY.replace("texts", "absent"), "x", b"", "absent.txt: No such file"),
        (CLASSIFY + " -l fr", "x", b"", "Unknown language 'fr'"),
        (CLASSIFY + " -o texts.txt", "x", b"", "is an input"),
        (CLASSIFY + " -o absent/out", "x", b"", "folder absent does not exist"),
        (CLASSIFY + " -o corpus", "x", b"", "corpus is a folder"),
        (CLASSIFY, "labels.json", b'{"a": "x",\n}', "labels.json, line"),
        (CLASSIFY, "labels.json", b'{"a": "x", "a": "y"}', "'a' appears twice"),
        (CLASSIFY, "labels.json", b'["a"]', "must hold an object"),
        (CLASSIFY, "labels.json", b'{"a": 1, "b": "team"}', "must be a string"),
        pytest.param(CLASSIFY, "labels.json", b"[" * 10**5, "labels.json", id="deep"),
        (CLASSIFY, "space/space.json", b"{", "damaged"),
        (BUILD, "corpus/fr.jsonl", b'{"id":1,"text":"a"}\n' * 2, "line 2: duplicate"),
        (BUILD + " -o .", "notes.txt", b"", "holds other files"),
        (ALIGN, "es.xml", b"<mediawiki><page>", "es.xml"),
        (ALIGN, "es.sql", b"INSERT INTO `langlinks` ", "es.sql is truncated"),
        (ALIGN + " --articles fr.xml", "x", b"", "lacks its language"),
    ],
)
def test_bad_input_gets_one_line(run, command, name, content, message):
    Path(name).write_bytes(content)
    before = snapshot(".")
    (line,) = run(command + " -q", status=1).err.splitlines()
    assert line.startswith("sklearn-mtm: error: ")
    assert message in line
    assert snapshot(".") == before


def test_build_refuses_a_folder_before_reading_the_corpus(run):
    assert "holds other files" in run("build absent -o corpus", status=1).err


def test_build_keeps_a_file_beside_an_earlier_space(run):
    Path("space/notes.txt").write_text("mine")
    run(BUILD + " --languages es")
    assert ConceptSpace.load("space").languages == ["es"]
    assert Path("space/notes.txt").read_text() == "mine"


def run_apart(command, preamble):
    """Run in a process that is forked from one which has imported the package."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "openpyxl", "sklearn_mtm._cli"])
    errors = Path.cwd().with_name(f"{Path.cwd().name}.errors")
    code = (
        "import os, sys, tempfile\n"
        "tempfile.tempdir = os.path.dirname(os.getcwd())\n"
        "from sklearn_mtm._cli import main\n"
        "sys.dont_write_bytecode = True\n"
        f"sys.stdout, sys.stderr = open(os.devnull, 'w'), open({str(errors)!r}, 'w')\n"
        f"{preamble}\n"
        f"sys.exit(main({[*command.split(), '-q']}))"
    )
    process = context.Process(target=exec, args=(code, {}))
    process.start()
    process.join()
    return SimpleNamespace(returncode=process.exitcode, stderr=errors.read_text())


def kill_on_opening(fragment):
    return (
        "tempfile.tempdir = os.getcwd()\n"
        "sys.addaudithook(lambda event, details: event == 'open' and "
        f"{fragment!r} in str(details[0]) and os.kill(os.getpid(), 9))"
    )


@posix
@pytest.mark.parametrize(
    ("command", "moment", "output", "load"),
    [
        (ALIGN, ".partial/.es", "corpus", read_corpus),  # one language is written
        (BUILD, ".1-weights.npy", "space", ConceptSpace.load),  # most arrays are
    ],
    ids=["align", "build"],
)
def test_a_kill_half_way_harms_nothing(run, command, moment, output, load):
    before = snapshot(output)
    assert run_apart(command, kill_on_opening(moment)).returncode == -signal.SIGKILL
    assert before.items() <= snapshot(output).items()
    assert len(load(output)) == 120

    shutil.rmtree(output)
    assert run_apart(command, kill_on_opening(moment)).returncode == -signal.SIGKILL
    for path in [output, *filter(Path.is_dir, Path().glob(".*"))]:
        with pytest.raises(FileNotFoundError):
            load(path)
    run(command)
    assert len(load(output)) == 120
    assert not list(Path().glob(".*"))


@posix
@pytest.mark.parametrize(
    "command",
    [ALIGN, BUILD, CLASSIFY + " --overwrite -o out.jsonl", CLASSIFY + " -o out.xlsx"],
)
def test_a_full_disk_harms_nothing(run, command):
    Path("out.jsonl").write_text("earlier")
    Path("texts.txt").write_text("El portero paró.\n" * 200, encoding="utf-8")
    before = snapshot(".")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    result = run_apart(command, limit)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    line = result.stderr.splitlines()[-1]
    assert f"while making {command.split()[-1]}" in line
    assert snapshot(".") == before
