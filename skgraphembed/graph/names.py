"""What the name of a column says about it, by the conventions in docs/columns.md."""

import re
from collections.abc import Sequence
from typing import Any

from .._utils.errors import OptionError

_SOURCES = "source|src|from|origin|sender|citing"
_TARGETS = "target|tgt|trg|dst|dest|destination|to|receiver|recipient|cited"
# Exports say "FromNodeId" or "edge_weight" as often as "from" or "weight".
_ENDING = "(node|vertex)?(id|name)?"
_STANDARD_NAMES = {
    "source": f"(node|id)?({_SOURCES}|start(?=.)){_ENDING}",
    "target": f"(node|id)?({_TARGETS}|end(?=.)){_ENDING}",
    "weight": "(edge)?(weights?|wt|w)",
    "time": "year|ts|created(at)?|.*((?<!candi)date|time|timestamp)",
    "row": r"|index|unnamed\d+",
}
#: Words that say "the two ends of an edge", and not what kind of thing each is.
_PAIRS_OF_WORDS = re.findall(
    r"(\w+)/(\w+)",
    """source/target source/destination source/dest source/sink src/dst src/dest src/tgt
    src/trg src/target from/to origin/destination origin/dest start/end head/tail
    subject/object first/second left/right parent/child sender/receiver sender/recipient
    citing/cited follower/followee follower/followed follower/following
    user/friend u/v i/j a/b x/y""",
)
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
    return bare(_without_data_type(name))


def _without_data_type(name: Any) -> str:
    return re.sub(r"(?<=\w):\w+$", "", str(name))


def _words(name: Any) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _without_data_type(name))
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def position(name: str, names: Sequence) -> int | None:
    """Find a column by its name, or else the only one that has the same `bare` name."""
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if bare(other) == bare(name)]
    return alike[0] if len(alike) == 1 else None


def standard_role(name: Any) -> str | None:
    """Return "source", "target", "weight", "time" or "row" for a standard name."""
    if not isinstance(name, str):
        return None
    neo4j = _NEO4J_END.fullmatch(name)
    if neo4j:
        return "source" if neo4j[1].upper() == "START" else "target"
    plain = untyped(name)
    for role, pattern in _STANDARD_NAMES.items():
        if re.fullmatch(pattern, plain):
            return role
    return None


def with_standard_role(role: str, names: Sequence) -> list:
    """Return the role's own name if it is there, or else all its standard names."""
    if role in names:
        return [role]
    return [name for name in names if standard_role(name) == role]


def id_space(name: Any) -> str | None:
    """Return the Person of Neo4j's ``:START_ID(Person)``."""
    neo4j = _NEO4J_END.fullmatch(str(name))
    return neo4j[2] if neo4j else None


def is_named_as(name: Any, kind: Any) -> bool:
    """Whether a column's name is a type's, as "User ID" is "user"."""
    if not (isinstance(name, str) and isinstance(kind, str)):
        return False
    ending = "s?(id|uuid|idx|name|no|nr|number|code|key)?"
    return bool(re.fullmatch(bare(kind).removesuffix("s") + ending, untyped(name)))


def columns_of(kind: str, names: Sequence) -> list:
    """Return the columns that are named as a type, or else those that end in it."""
    return _named_as(kind, names) or [name for name in names if _ends_in(name, kind)]


def _named_as(kind: str, names: Sequence) -> list:
    """Return the columns that are named as a type, or else as one of its synonyms."""
    if kind in names:
        return [kind]
    synonyms = _SYNONYMS.get(bare(kind).removesuffix("s"), [])
    return [name for name in names if is_named_as(name, kind)] or [
        name for name in names if any(is_named_as(name, each) for each in synonyms)
    ]


def _ends_in(name: Any, kind: str) -> bool:
    """Whether a name ends in a type, as bought_item_id does and item_price does not."""
    words = _words(name)
    return any(is_named_as("".join(words[at:]), kind) for at in range(len(words)))


def named_triple(names: Sequence) -> list:
    """Return the columns of a triple's head, relation and tail, or none."""
    for kinds in _TRIPLES:
        found = [[name for name in names if is_named_as(name, kind)] for kind in kinds]
        if _one_each(found):
            return _one_each(found)
    return []


def named_relation(names: Sequence) -> list:
    """Return the middle of a triple or Neo4j's ``:TYPE`` in a list, or none."""
    neo4j = [name for name in names if str(name).upper().endswith(":TYPE")]
    return named_triple(names)[1:2] or neo4j[:1]


def is_ignored(name: Any) -> bool:
    """Whether a column is to be left out, as Neo4j's ``weight:IGNORE`` is."""
    return str(name).upper().endswith(":IGNORE")


def named_ends(names: Sequence, types: Any) -> list:
    """Return the source and the target by the first convention that fits, or none."""
    names = [name for name in names if isinstance(name, str)]
    of_types = _one_each([columns_of(kind, names) for kind in types or ()])
    if of_types:
        return of_types
    if "source" in names and "target" in names:
        return ["source", "target"]
    sources = [name for name in names if standard_role(name) == "source"]
    targets = [name for name in names if standard_role(name) == "target"]
    if sources and targets:
        return _one_each([sources, targets])
    pair = _leading_pair(names)
    if not pair and len(names) > 2:
        users = [name for name in names if is_named_as(name, "user")]
        items = [name for name in names if is_named_as(name, "item")]
        pair = _one_each([users, items])
    return in_order(pair[0], pair[1], types) if pair else []


def _leading_pair(names: list[str]) -> list[str]:
    """Return the first column and its partner. A later valid_from is no end."""
    if len(names) < 2 or standard_role(names[0]) == "time":
        return []
    if not may_name_two_types(names[0], names[1]):
        return names[:2]
    twin = bare(names[0]).replace("1", "2")
    return _one_each([names[:1], [name for name in names[1:] if bare(name) == twin]])


def names_ends(cells: Sequence[str], types: Any = None) -> bool:
    """Whether a row of text names two ends in words that would hardly be ids."""
    if named_triple(cells) or {"source", "target"} <= set(map(standard_role, cells)):
        return True
    for kinds in types or (), ("user", "item"):
        if _one_each([_named_as(kind, cells) for kind in kinds]):
            return True
    pair = tuple(map(bare, cells[:2]))
    is_pair = pair in _PAIRS_OF_WORDS or pair[::-1] in _PAIRS_OF_WORDS
    is_numbered = re.fullmatch(r"(id|node|vertex)1(?:\1)2", "".join(pair))
    return (is_pair and len(pair[0]) > 1) or bool(is_numbered)


def _one_each(candidates: list[list]) -> list:
    """Return the only column in each list, if they are all different, or else none."""
    columns = [each[0] for each in candidates if len(each) == 1]
    return columns if len(set(columns)) == len(candidates) else []


def in_order(first: Any, second: Any, types: Any) -> list:
    """Return two columns as they come, unless their names say the opposite."""
    names = first, second
    for says, kinds in (_mentions, types or ()), (_says, ("source", "target")):
        as_given = sum(map(says, kinds, names))
        swapped = sum(map(says, kinds, reversed(names)))
        if as_given != swapped:
            return [first, second] if as_given > swapped else [second, first]
    return [first, second]


def _mentions(kind: str, name: Any) -> bool:
    """Whether a type is a name or one of its words."""
    return bool(columns_of(kind, [name])) or bare(kind) in _words(name)


def _says(end: str, name: Any) -> bool:
    """Whether a name says "source" or "target", as from_user and to_user do."""
    return any(standard_role(part) == end for part in [name, *_words(name)])


def check_order(names: Sequence, types: Sequence) -> None:
    """Raise if the names of two columns say that their types are swapped."""
    as_given = sum(map(is_named_as, names, types))
    swapped = sum(map(is_named_as, names, reversed(types)))
    if swapped > as_given:
        raise OptionError(
            f"The types are in the opposite order of {names[0]!r} and {names[1]!r}.",
            "Pass {}.",
            ("types", (types[1], types[0])),
        )


def may_name_two_types(source: Any, target: Any) -> bool:
    """Whether both ends have names, which differ in more than which end they are."""
    if not (isinstance(source, str) and isinstance(target, str)):
        return False
    if {standard_role(source), standard_role(target)} == {"source", "target"}:
        return False
    first, second = (re.sub(r"\d", "", bare(name)) for name in (source, target))
    return not (
        first == second or _is_partner(first, second) or _is_partner(second, first)
    )


def _is_partner(name: str, other: str) -> bool:
    """Whether one word of a pair, put for the other, turns `name` into `other`."""
    for word, partner in _PAIRS_OF_WORDS:
        for found in re.finditer(word, name):
            if name[: found.start()] + partner + name[found.end() :] == other:
                return True
    return False
