"""What the name of a column says about it, by the conventions in docs/columns.md."""

import re
from collections.abc import Sequence
from typing import Any

from .._utils.errors import OptionError

# Exports say "FromNodeId" or "edge_weight" as often as "from" or "weight".
_END = "(node|id)?({})(node|vertex)?(id|name)?"
_STANDARD_NAMES = {
    "source": _END.format("source|src|from|origin|sender|citing|start(?=.)"),
    "target": _END.format(
        "target|tgt|trg|dst|dest|destination|to|receiver|recipient|cited|end(?=.)"
    ),
    "weight": "(edge)?(weights?|wt|w)",
    "time": "year|ts|created(at)?|.*((?<!candi)date|time|timestamp)",
    "row": r"|index|unnamed\d+",
}
#: Other words for the two ends of an edge, each pair in alphabetical order.
_PAIRS = "a/b|i/j|u/v|x/y|head/tail|object/subject|end/start|followee/follower"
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


def words(name: Any) -> list[str]:
    """Split a name such as userId1, less the type that Neo4j and RecBole add: a:int."""
    name = re.sub(r"(?<=\w):\w+$", "", str(name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def position(name: Any, names: Sequence) -> int | None:
    """Find a column by its name, or else the only one that has the same `bare` name."""
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if bare(other) == bare(name)]
    return alike[0] if len(alike) == 1 and isinstance(name, str) else None


def standard_role(name: Any) -> str | None:
    """Return "source", "target", "weight", "time" or "row" for a standard name."""
    neo4j = _NEO4J_END.fullmatch(str(name))
    plain = bare(f"{neo4j[1]}_id") if neo4j else "".join(words(name))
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
    ending = "s?(id|uuid|idx|name|no|nr|number|code|key)?"
    pattern = bare(kind).removesuffix("s") + ending
    return isinstance(name, str) and bool(re.fullmatch(pattern, "".join(words(name))))


def _ends_in(name: Any, kind: str) -> bool:
    """Whether a name ends in a type, as bought_item_id does and item_price does not."""
    parts = words(name)
    kinds = [kind, *_SYNONYMS.get(bare(kind).removesuffix("s"), [])]
    endings = ["".join(parts[at:]) for at in range(len(parts))]
    return any(is_named_as(ending, each) for ending in endings for each in kinds)


def _one_each(candidates: list[list]) -> list:
    """Return the only column in each list, if they are all different, or else none."""
    columns = [each[0] for each in candidates if len(each) == 1]
    return columns if len(set(columns)) == len(candidates) else []


def named_as(names: Sequence, *conventions: Sequence, fits: Any = is_named_as) -> list:
    """Return a column for each word of the first convention that has them, or none."""
    for kinds in conventions:
        found = _one_each([[n for n in names if fits(n, kind)] for kind in kinds])
        if found:
            return found
    return []


def named_triple(names: Sequence) -> list:
    """Return the columns of a triple's head, relation and tail, or none."""
    return named_as(names, *_TRIPLES)


def named_ends(names: Sequence, types: Any) -> list:
    """Return the source and the target by the first convention that fits, or none."""
    types = types or ()
    of_types = named_as(names, types) or named_as(names, types, fits=_ends_in)
    if of_types:
        return of_types
    ends = ["source", "target"]
    standard = [[name for name in names if standard_role(name) == end] for end in ends]
    if all(standard):
        return ends if set(ends) <= set(names) else _one_each(standard)
    if len(names) < 3:
        return []
    if are_a_pair(names[0], names[1]) and standard_role(names[0]) != "time":
        return in_order(names[0], names[1], types)
    return named_as(names, ("node1", "node2"), ("user", "item"))


def names_ends(cells: Sequence[str], types: Any = None) -> bool:
    """Whether a row of text names two ends in words that would hardly be ids."""
    pairs = ("user", "item"), ("node1", "node2"), ("id1", "id2")
    are_standard = {"source", "target"} <= set(map(standard_role, cells))
    are_id_names = len(cells) > 1 and all(map(is_id_name, cells[:2]))
    return (
        are_standard
        or are_id_names
        or bool(named_as(cells, types or (), *pairs, *_TRIPLES))
    )


def in_order(first: Any, second: Any, types: Any) -> list:
    """Return two columns as they come, unless their names say the opposite."""
    for kinds in types or (), ("source", "target"):
        as_given = sum(map(_mentions, [first, second], kinds))
        swapped = sum(map(_mentions, [second, first], kinds))
        if as_given != swapped:
            return [first, second] if as_given > swapped else [second, first]
    return [first, second]


def _mentions(name: Any, kind: str) -> bool:
    """Whether a name has a word for a type or an end, as to_user has for both."""
    parts = [name, *words(name)]
    return any(_ends_in(part, kind) or standard_role(part) == kind for part in parts)


def check_order(names: Sequence, types: Sequence) -> None:
    """Raise if the names of two columns say that their types are swapped."""
    as_given = sum(map(is_named_as, names, types))
    swapped = sum(map(is_named_as, names, reversed(types)))
    if swapped > as_given:
        problem = f"The types are in the opposite order of the columns {list(names)}."
        raise OptionError(problem, "Pass {}.", ("types", (types[1], types[0])))


def are_a_pair(first: Any, second: Any) -> bool:
    """Whether two names differ only in which end they are, as id1 and id2 do."""
    if not (isinstance(first, str) and isinstance(second, str)):
        return False
    differing = sorted(set(words(first)) ^ set(words(second)))
    for parts in differing, [first, second]:
        if set(map(standard_role, parts)) == {"source", "target"}:
            return True
    is_listed = "/".join(differing) in _PAIRS.split("|")
    return is_listed or "".join(differing).isdigit()


def may_name_two_types(source: Any, target: Any) -> bool:
    """Whether both ends have names, which differ in more than which end they are."""
    have_names = isinstance(source, str) and isinstance(target, str)
    return have_names and not are_a_pair(source, target)
