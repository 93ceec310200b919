"""Sphinx settings. Build with: sphinx-build -W docs docs/_build"""

import logging

from sphinx.util.logging import get_node_location

import sklearn_mtm

project = "sklearn-mtm"
release = sklearn_mtm.__version__
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
html_theme = "furo"
html_title = project
html_show_copyright = False
myst_heading_anchors = 3
autodoc_typehints = "none"
numpydoc_show_class_members = False
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "examples",
    "filename_pattern": r"\.py",
    "ignore_pattern": "benchmarks",
    "nested_sections": False,
    "download_all_examples": False,
    "write_computation_times": False,
    "within_subsection_order": "NumberOfCodeLinesSortKey",
}

logging.getLogger("gensim").setLevel(logging.WARNING)  # the theme turns on INFO for all


def unlink_inherited(app, env, node, text):
    """Show links to scikit-learn's pages, in docstrings from there, as plain text."""
    return text if "docstring of sklearn." in str(get_node_location(node)) else None


def ignore_markdown_headers(app, config):
    """Keep the benchmarks' README.md from making its folder a part of the gallery."""
    config.sphinx_gallery_conf["source_suffix"] = {".rst": "restructuredtext"}


def setup(app):
    app.connect("config-inited", ignore_markdown_headers)
    app.connect("missing-reference", unlink_inherited)
