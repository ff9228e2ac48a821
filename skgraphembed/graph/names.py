"""What the name of a column says about it, by convention."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .._utils.errors import OptionError

_SOURCES = "source|src|from|origin|sender|citing"
_TARGETS = "target|tgt|trg|dst|dest|destination|to|receiver|recipient|cited"
# Exports say "FromNodeId" or "edge_weight" as often as "from" or "weight".
_ENDING = "(node|vertex)?(id|name)?"
_STANDARD = {
    "source": f"(node|id)?({_SOURCES}|start(?=.)){_ENDING}",
    "target": f"(node|id)?({_TARGETS}|end(?=.)){_ENDING}",
    "weight": "(edge)?(weights?|wt|w)",
    "time": r"year|ts|(.*(date|time|timestamp))|created(at)?",
    "row": r"|index|unnamed\d+",
}
#: Names, or parts of names, that say "the two ends of an edge" and not what they are.
_USUAL_PAIRS = re.findall(
    r"(\w+)/(\w+)",
    """source/target source/destination source/dest source/sink src/dst src/dest src/tgt
    src/trg src/target from/to origin/destination origin/dest start/end head/tail
    subject/object first/second left/right parent/child sender/receiver sender/recipient
    citing/cited follower/followee follower/followed follower/following
    user/friend u/v i/j a/b x/y""",
)
#: What the columns of these types are often called.
_SYNONYMS = {
    "user": ["customer", "client", "buyer", "member"],
    "item": ["product", "article", "sku", "movie", "book", "song"],
}
_TRIPLES = ("head", "relation", "tail"), ("subject", "predicate", "object")
_NEO4J_END = re.compile(r".*:(START|END)_ID(?:\((.*)\))?", re.IGNORECASE)

is_id_name = re.compile(
    r"(?i:(node|vertex)?[\W_]?id|node|vertex|.*[\W_]id)|.*[a-z]I[dD]"
).fullmatch


def bare(name: Any) -> str:
    """Return a name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def untyped(name: Any) -> str:
    """Return a `bare` name without the type that Neo4j and RecBole add, as in a:int."""
    return bare(re.sub(r"(?<=\w):\w+$", "", str(name)))


def standard_role(name: Any) -> str | None:
    """Return "source", "target", "weight", "time" or "row" for a standard name."""
    if not isinstance(name, str):
        return None
    if end := _NEO4J_END.fullmatch(name):
        return "source" if end[1].upper() == "START" else "target"
    plain = untyped(name)
    return next(
        (r for r, names in _STANDARD.items() if re.fullmatch(names, plain)), None
    )


def id_space(name: Any) -> str | None:
    """Return the Person of Neo4j's ``:START_ID(Person)``."""
    end = _NEO4J_END.fullmatch(str(name))
    return end[2] if end else None


def is_named_as(name: Any, kind: Any) -> bool:
    """Whether a column's name is a type's, as "User ID" is "user"."""
    if not (isinstance(name, str) and isinstance(kind, str)):
        return False
    ending = "s?(id|uuid|idx|name|no|nr|number|code|key)?"
    return bool(re.fullmatch(bare(kind).removesuffix("s") + ending, untyped(name)))


def _words(name: Any) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return set(re.findall(r"[^\W\d_]+", spaced.casefold()))


def columns_of(kind: str, names: Sequence) -> list:
    """Return the names that come nearest to `kind`: itself, a synonym, or a part."""
    words, singular = _words(kind), bare(kind).removesuffix("s")
    synonyms = _SYNONYMS.get(singular, [])
    return (
        [name for name in names if name == kind]
        or [name for name in names if is_named_as(name, kind)]
        or [name for name in names if any(is_named_as(name, s) for s in synonyms)]
        or [name for name in names if words and words <= _words(name)]
    )


def _is_a_trait(name: Any, kind: str) -> bool:
    """Whether a name goes on past its type, as item_price does and item_id does not."""
    _, found, rest = untyped(name).rpartition(bare(kind))
    return bool(found) and not is_named_as(found + rest, kind)


def named_as_types(names: Sequence, types: Any) -> list:
    """Return the one column that is named for each of the types, or none."""
    found = [
        [name for name in columns_of(kind, names) if not _is_a_trait(name, kind)]
        for kind in types or ()
    ]
    if any(len(each) != 1 for each in found):
        return []
    columns = [each[0] for each in found]
    return columns if len(set(columns)) == len(columns) else []


def named_triple(names: Sequence) -> list:
    """Return the columns of a triple's head, relation and tail, or none."""
    for kinds in _TRIPLES:
        found = [n for kind in kinds for n in names if is_named_as(n, kind)]
        if len(found) == 3:
            return found
    return []


def named_ends(names: Sequence, types: Any) -> list:
    """Return the source and the target, if their names say so, or none."""
    if found := named_as_types(names, types) or named_triple(names)[::2]:
        return found
    if {"source", "target"} <= set(names):
        return ["source", "target"]
    ends = [[n for n in names if standard_role(n) == e] for e in ("source", "target")]
    if all(ends):
        return ends[0] + ends[1] if len(ends[0]) == len(ends[1]) == 1 else []
    first, *rest = [name for name in names if isinstance(name, str)] or [""]
    # Only at the front, since a later valid_from and valid_to are no ends.
    if (
        rest
        and not may_name_two_types(first, rest[0])
        and standard_role(first) != "time"
    ):
        return in_order(first, rest[0], types)
    if twins := [name for name in rest if are_twins(first, name)]:
        return [first, twins[0]]
    found = [n for kind in ("user", "item") for n in names if is_named_as(n, kind)]
    return in_order(found[0], found[1], types) if len(names) > len(found) == 2 else []


def is_usual_pair(names: Sequence) -> bool:
    """Whether names begin with words such as follower and followee. Letters are ids."""
    pair = tuple(map(bare, names[:2]))
    return (pair in _USUAL_PAIRS or pair[::-1] in _USUAL_PAIRS) and len(pair[0]) > 1


def are_twins(first: str, second: str) -> bool:
    """Whether two names differ as node1 and node2 do."""
    return "1" in first[1:] and bare(first).replace("1", "2") == bare(second)


def in_order(first: Any, second: Any, types: Any) -> list:
    """Return two columns as they come, unless their names say the opposite."""

    def fit(source: Any, target: Any) -> tuple[int, int]:
        typed = zip(types or (), [source, target], strict=False)
        usual = (source, _SOURCES), (target, _TARGETS)
        return (
            sum(bool(columns_of(kind, [name])) for kind, name in typed),
            sum(not _words(name).isdisjoint(its.split("|")) for name, its in usual),
        )

    return (
        [second, first] if fit(second, first) > fit(first, second) else [first, second]
    )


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
    if {standard_role(source), standard_role(target)} == {"source", "target"}:
        return False
    first, second = (re.sub(r"\d", "", bare(name)) for name in (source, target))
    return first != second and not any(
        one[:at] + other + one[at + len(word) :] == two
        for one, two in [(first, second), (second, first)]
        for word, other in _USUAL_PAIRS
        for at in range(len(one))
        if one.startswith(word, at)
    )


def position(name: str, names: Sequence) -> int | None:
    """Find a column by its name, in another letter case if need be."""
    if name not in names:
        name, names = name.strip().casefold(), [str(n).casefold() for n in names]
    return names.index(name) if name in names else None
