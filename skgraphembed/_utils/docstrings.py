"""The part of the documentation that is the same for every node method."""

import inspect

_REFERRAL = """\
handle_unknown, random_state, memory, verbose
    The same for every node method: see "Shared parameters" in the manual."""

_IN_FULL = """\
handle_unknown : {"error", "zeros"}, default="error"
    What an id that is not in the graph gets.
random_state : int, NumPy generator or None, default=0
    With an integer, an equal fit is computed once and then reused.
memory : path or joblib.Memory, optional
    A folder in which processes share their fits.
verbose : bool, default=False
    Show progress bars.

Attributes
----------
nodes_ : ndarray of shape (n_nodes,)
    The ids, in the graph's order.
embedding_ : ndarray of shape (n_nodes, n_components)
    Their vectors.
graph_ : Graph
    The embedded graph."""


def with_shared_parameters(docstring: str) -> str:
    """Return a method's docstring as `help` and the reference show it."""
    return inspect.cleandoc(docstring).replace(_REFERRAL, _IN_FULL)
