"""Settings for the site: ``sphinx-build -W docs build/site``."""

import skgraphembed

project = html_title = "skgraphembed"
release = skgraphembed.__version__
extensions = ["myst_parser", "sphinx.ext.autosummary", "numpydoc"]

myst_heading_anchors = 4  # so that links to sections work as they do in Markdown
default_role = "py:obj"  # `Name` in a docstring links to its page, if it has one
smartquotes = False  # quotes in docstrings are Python's

templates_path = exclude_patterns = ["_templates"]
autodoc_default_options = {"members": True, "inherited-members": True}
autodoc_member_order = "groupwise"
autodoc_typehints = "none"  # the docstrings give the types, in words
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"
add_module_names = False

html_theme = "furo"
html_copy_source = html_show_copyright = False


def skip_scikit_learn(app, what, name, member, skip, options):
    """Leave out the methods that every estimator inherits, such as `get_params`."""
    return str(getattr(member, "__module__", "")).startswith("sklearn.") or None


def setup(app):
    app.connect("autodoc-skip-member", skip_scikit_learn)
