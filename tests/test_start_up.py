"""Importing the package loads nothing that only some of its jobs need."""

import subprocess
import sys

# psutil is not among them, because joblib imports it wherever it is installed.
ON_USE = {
    "ctranslate2",
    "dateparser",
    "filelock",
    "huggingface_hub",
    "statsmodels",
    "jinja2",
    "liblinear",
    "mwparserfromhell",
    "opencc",
    "openpyxl",
    "py3langid",
    "pycld2",
    "requests",
    "safetensors",
    "sklearn_mtm._legacy",
    "tokenizers",
    "urllib3",
}


def test_libraries_wait_until_they_are_needed():
    code = "import sys, sklearn_mtm._cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sklearn_mtm._cli" in modules
    assert not ON_USE.intersection(modules)
