"""Sphinx configuration.

The source directory is the repository root, so that relative links between the README
and the other pages work both here and on a code host.
"""

import pkgutil
import re
import shutil
from importlib.metadata import version as get_installed_version
from typing import Any

from sphinx.application import Sphinx

import adaboost_fast

API_PAGE = "docs/reference/api"
# Sidebar caption -> prefixes of the page names listed under it.
SIDEBAR_SECTIONS = {
    "User guide": ("docs/user_guide/",),
    "Performance": ("docs/performance", "bench/results/"),
    "Reference": ("docs/reference/", "CHANGELOG"),
    "Development": ("CONTRIBUTING", "docs/developer/"),
}

project = "adaboost_fast"
release = get_installed_version(project)
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "bench/results/README.md"]
exclude_patterns = [".*", "build", "site"]
myst_heading_anchors = 4
html_theme = "furo"
html_show_copyright = False

default_role = "py:obj"
add_module_names = False
toc_object_entries_show_parents = "hide"
autodoc_typehints = "none"
autodoc_default_options = dict.fromkeys(
    ["members", "undoc-members", "inherited-members"], True
)
napoleon_use_ivar = True


def append_toctrees(app: Sphinx, page: str, source: list[str]) -> None:
    """Append one hidden toctree per sidebar section to the README."""
    if page != root_doc:
        return
    readme = source[0]
    # The README's last link to a page is in its table of pages, which sets the order.
    positions = {name: readme.rfind(f"({name}.md") for name in app.env.found_docs}
    names = sorted(
        positions, key=lambda name: (positions[name] < 0, positions[name], name)
    )
    for caption, prefixes in SIDEBAR_SECTIONS.items():
        entries = "\n".join(name for name in names if name.startswith(prefixes))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n"
        source[0] += f"{entries}\n```\n"


def append_public_modules(app: Sphinx, page: str, source: list[str]) -> None:
    """Append an automodule directive for each public module to the API page."""
    if page != API_PAGE:
        return
    submodules = [
        f"{project}.{module.name}"
        for module in pkgutil.iter_modules(adaboost_fast.__path__)
        if not module.name.startswith("_")
    ]
    for module in [project, *sorted(submodules)]:
        source[0] += f"\n## {module}\n"
        source[0] += f"```{{eval-rst}}\n.. automodule:: {module}\n```\n"


def should_skip_member(
    app: Sphinx, parent_type: str, name: str, member: Any, skip: bool, options: Any
) -> bool:
    """Skip attributes, which class docstrings list, and metadata routing methods."""
    is_attribute = parent_type == "class" and (
        isinstance(member, property) or not callable(member)
    )
    return skip or is_attribute or name.endswith(("_request", "_routing"))


def remove_sklearn_references(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Replace `:ref:` roles that only resolve in scikit-learn's manual with text."""
    if getattr(member, "__module__", "").startswith("sklearn."):
        lines[:] = [re.sub(r":ref:`(.*?) <.*?>`", r"\1", line) for line in lines]


def write_index_page(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", append_toctrees)
    app.connect("source-read", append_public_modules)
    app.connect("autodoc-skip-member", should_skip_member)
    app.connect("autodoc-process-docstring", remove_sklearn_references)
    app.connect("build-finished", write_index_page)
