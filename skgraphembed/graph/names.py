"""What the name of a column says about the ids in it."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .._utils.errors import OptionError

#: Names, or parts of names, that say "the two ends of an edge" and not what they are.
_USUAL_PAIRS = re.findall(
    r"(\w+)/(\w+)",
    """source/target source/destination source/dest source/sink src/dst src/dest src/tgt
    src/trg src/target from/to origin/destination origin/dest start/end head/tail
    first/second left/right parent/child sender/receiver sender/recipient citing/cited
    follower/followee follower/followed follower/following u/v i/j a/b x/y""",
)
#: What may follow the name of a thing, as in "CustomerNo".
_ENDING = "s?(id|name|no|nr|number|code|key)?"

is_id_name = re.compile(
    r"(?i:(node|vertex)?[\W_]?id|node|vertex|.*[\W_]id)|.*[a-z]I[dD]"
).fullmatch


def bare(name: Any) -> str:
    """Return a name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def is_named_as(name: Any, kind: Any) -> bool:
    """Whether a column's name is a type's, as "User ID" is "user"."""
    texts = isinstance(name, str) and isinstance(kind, str)
    return texts and bool(re.fullmatch(bare(kind) + _ENDING, bare(name)))


def named_as_types(names: Sequence, types: Any) -> list:
    """Return the one column that is named as each of two types, or none."""
    found = [
        [kind] if kind in names else [n for n in names if is_named_as(n, kind)]
        for kind in types or ()
    ]
    clear = list(map(len, found)) == [1, 1] and found[0] != found[1]
    return found[0] + found[1] if clear else []


def check_order(names: Sequence, types: Sequence) -> None:
    """Raise if the names of two columns say that their types are swapped."""

    def n_named(kinds: Iterable) -> int:
        return sum(map(is_named_as, names, kinds))

    if n_named(reversed(types)) > n_named(types):
        raise OptionError(
            f"The types are in the opposite order of {names[0]!r} and {names[1]!r}.",
            "Pass {}.",
            ("types", (types[1], types[0])),
        )


def may_name_two_types(source: Any, target: Any) -> bool:
    """Whether both ends are named, and not as usual ends are."""
    if not (isinstance(source, str) and isinstance(target, str)):
        return False
    first, second = (re.sub(r"\d", "", bare(name)) for name in (source, target))
    return first != second and not any(
        one[:at] + other + one[at + len(word) :] == two
        for one, two in [(first, second), (second, first)]
        for word, other in _USUAL_PAIRS
        for at in range(len(one))
        if one.startswith(word, at)
    )
