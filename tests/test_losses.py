"""No result takes the place of something that the user would miss."""

import json
import os
import re
import shlex
import shutil
import stat
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import sklearn_mtm as mtm
from sklearn_mtm._cli import main
from sklearn_mtm._io._atomic import atomic_write
from sklearn_mtm._workflow import _folder
from sklearn_mtm.datasets import load_sample, sample_path
from sklearn_mtm.tables import read_table, table_writer

FILES = ["documents.csv", "model.mtm", "report.html", "topics.csv"]
TOPICS, CLASSIFY = "topics texts.csv -q", "classify space labels.json texts.csv -q"
pytestmark = pytest.mark.usefixtures("sample_models")
needs_modes = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, sample_models):
    folder = tmp_path_factory.mktemp("inputs")
    table = pd.read_csv(sample_path("texts.csv")).query("language == 'en'")
    table[["text", "language"]].to_csv(folder / "texts.csv", index=False)
    (folder / "labels.json").write_text(json.dumps(["sport", "music"]))
    mtm.ConceptSpace.build(load_sample()[["en"]]).save(folder / "space")
    texts, out = str(folder / "texts.csv"), str(folder / "out")
    assert main(["topics", texts, "-qt", "3", "-o", out]) == 0
    return folder


@pytest.fixture
def run(inputs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))

    def run(command, status=0):
        capsys.readouterr()
        assert main(shlex.split(command)) == status
        return capsys.readouterr().err

    return run


def contents(folder="."):
    return {x: x.read_bytes() for x in Path(folder).rglob("*") if x.is_file()}


@pytest.fixture
def refused(run, monkeypatch):
    def refused(command):
        before = contents()
        with monkeypatch.context() as patch:
            for estimator in (mtm.TopicFinder, mtm.DatalessClassifier):
                patch.setattr(estimator, "fit", lambda *_: pytest.fail("Work began."))
            said = run(command, 1)
        assert "--overwrite" in said
        assert contents() == before
        run(f"{command} --overwrite")
        assert contents() != before
        run(command)  # since the output is now our own
        return said

    return refused


@pytest.mark.parametrize("name", ["topics.csv", "report.html"])
def test_a_file_of_the_users_is_not_replaced(refused, name):
    Path(name).write_text("topic,topic_name\n0,Mine\n")
    assert name in refused(f"{TOPICS} -t 2 -o .")


@pytest.mark.parametrize("name", ["topics.csv", "documents.csv"])
def test_an_edited_result_is_not_replaced(refused, name):
    status = (path := Path("out", name)).stat()
    path.write_bytes(path.read_bytes().replace(b"topic", b"theme"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert name in refused(f"{TOPICS} -t 2 -o out")


def test_what_is_left_of_our_own_results_is_replaced(run):
    Path("out/report.html").unlink()
    run(f"{TOPICS} -t 2 -o out")
    assert (sorted(os.listdir("out")), len(pd.read_csv("out/topics.csv"))) == (FILES, 2)


@pytest.mark.parametrize(
    ("edit", "source"), [("--name 0 Sport", "-t 2"), ("--merge 0 1", "--model out")]
)
def test_edited_topics_give_way_only_to_edited_topics(run, refused, edit, source):
    for _ in range(2):
        run(f"{TOPICS} --model out {edit} -o named")
    assert "were named" in refused(f"{TOPICS} {source} -o named")


def test_classify_keeps_a_workbook_with_other_sheets(refused):
    book = openpyxl.Workbook()
    book.create_sheet("Budget").append([1, 2])
    book.save("book.xlsx")
    refused(f"{CLASSIFY} -o book.xlsx")


def test_classify_keeps_labels_that_were_corrected(run, refused):
    run(f"{CLASSIFY} -o labelled.csv")
    pd.read_csv("labelled.csv").assign(label="mine").to_csv("labelled.csv")
    refused(f"{CLASSIFY} -o labelled.csv")


def test_the_library_refuses_alike(run):
    Path("topics.csv").write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        mtm.ResultsFolder(".", read_table("texts.csv"))
    with table_writer("topics.csv", overwrite=True):
        pass  # nothing is written, so the file is still the user's
    with pytest.raises(FileExistsError, match="overwrite"), table_writer("topics.csv"):
        pass


@needs_modes
@pytest.mark.parametrize("mode", [0o600, 0o440, 0o664])
def test_a_rerun_keeps_the_modes(run, mode):
    run(f"{CLASSIFY} -o labelled.csv")
    mtm.save(mtm.LDA(2), "saved.mtm")
    paths = [*Path("out").iterdir(), Path("labelled.csv"), Path("saved.mtm")]
    for path in paths:
        path.chmod(mode)
    run(f"{TOPICS} -t 2 -o out")
    run(f"{CLASSIFY} -o labelled.csv")
    mtm.save(mtm.LDA(3), "saved.mtm")
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {mode}


@needs_modes
def test_a_private_file_is_private_while_it_is_written(tmp_path):
    (tmp_path / "file").touch(0o600)
    with atomic_write(tmp_path / "file") as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600


def kept_in(said):
    return Path(re.search(r"kept in (.*)\)", said)[1])


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("name", ["documents.csv", "model.mtm"])
def test_a_file_that_is_open_leaves_all_four_and_the_fit(
    run, monkeypatch, name, has_links
):
    def replace(source, target, replace=os.replace):
        if Path(target) == Path("out", name):
            raise PermissionError(13, "The file is in use", str(target))
        replace(source, target)

    def link(*_):
        raise OSError("There are no links here.")

    Path("out/report.html").unlink()
    before = contents("out")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        patch.setattr(os, "link", os.link if has_links else link)
        said = run(f"{TOPICS} -t 2 -o out", 1)
    assert f"{name}: The file is in use" in said
    assert contents("out") == before
    assert sorted(os.listdir(kept_in(said))) == FILES
    assert mtm.load(kept_in(said) / "model.mtm").n_components_ == 2
    run(f"{TOPICS} --model '{kept_in(said)}' -o out")


def test_an_edit_during_the_fit_is_kept_and_so_is_the_fit(run, monkeypatch):
    def save(*arguments):
        Path("out/topics.csv").write_text("mine")
        mtm.save(*arguments)

    monkeypatch.setattr(_folder, "save", save)
    said = run(f"{TOPICS} -t 2 -o out", 1)
    assert Path("out/topics.csv").read_text() == "mine"
    assert len(pd.read_csv(kept_in(said) / "topics.csv")) == 2
