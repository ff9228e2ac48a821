"""N-Triples, read by pyoxigraph."""

import pandas as pd

from .._utils.extras import import_extra
from .text import PathLike


def read_ntriples(path: PathLike, content: bytes) -> pd.DataFrame:
    """Return the triples between nodes. A literal is a value, so it makes no edge."""
    rdf = import_extra("pyoxigraph", "rdf")
    # Many data sets have relative IRIs, such as <Oslo>, which only leniency admits.
    triples = rdf.parse(content, rdf.RdfFormat.N_TRIPLES, lenient=True)
    try:
        rows = [
            (str(triple.subject), str(triple.predicate), str(triple.object))
            for triple in triples
            if not isinstance(triple.object, rdf.Literal)
        ]
    except SyntaxError as error:
        problem = f"Cannot read {path} as N-Triples ({error})."
        raise ValueError(f"{problem} Mend it, or export its edges as CSV.") from None
    return pd.DataFrame(rows, columns=["subject", "predicate", "object"])
