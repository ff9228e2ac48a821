"""Public benchmark graphs, downloaded once and pinned by commit and checksum."""

from .loaders import (
    fetch_astroph,
    fetch_blogcatalog,
    fetch_cora,
    fetch_dblp,
    fetch_ego_facebook,
    fetch_email_eu,
    fetch_facebook_pages,
    fetch_mutag,
    fetch_ppi,
    fetch_wiki_vote,
    fetch_wikipedia,
)

__all__ = [
    "fetch_astroph",
    "fetch_blogcatalog",
    "fetch_cora",
    "fetch_dblp",
    "fetch_ego_facebook",
    "fetch_email_eu",
    "fetch_facebook_pages",
    "fetch_mutag",
    "fetch_ppi",
    "fetch_wiki_vote",
    "fetch_wikipedia",
]
