"""Where each dataset's files are published, and their local copies."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from .._utils.extras import import_extra
from ..io.text import PathLike

SERVER = "https://raw.githubusercontent.com"


class Source(NamedTuple):
    """A folder at one commit of a GitHub repository, with the SHA-256 of its files."""

    repository: str
    commit: str
    folder: str
    files: dict[str, str]


SOURCES = {
    "blogcatalog": Source(
        "phanein/deepwalk",
        "6e6dff245e4692e9bea47e9017c1034e51afbf29",
        "example_graphs/",
        {
            "blogcatalog.mat": (
                "d4f4fb89ce1ccd4b7e2a183386c000773cc9362cc61f1be5b246a6d9c259da8f"
            ),
        },
    ),
    "ppi": Source(
        "eXascaleInfolab/NodeSketch",
        "48dca4c136fd925137183757fa7a8527f030955d",
        "graphs/",
        {
            "Homo_sapiens.mat": (
                "8a32b88b0576276f02d7aaa3fd282e8617a3e6db8d39abb6212a283363bf1183"
            ),
        },
    ),
    "wikipedia": Source(
        "eXascaleInfolab/NodeSketch",
        "48dca4c136fd925137183757fa7a8527f030955d",
        "graphs/",
        {
            "wiki.mat": (
                "b40977b48dec1d5016af0f6d5d2bce6f1c1037ccab948c2bbe324cea16754835"
            ),
        },
    ),
    "cora": Source(
        "shchur/gnn-benchmark",
        "1e72912a0810cdf27ae54fd589a3b43358a2b161",
        "data/npz/",
        {
            "cora.npz": (
                "068e22d90c3849b4057dfb05851741428992af058efcd4e7ebb4186f3d581de2"
            ),
        },
    ),
    "dblp": Source(
        "THUDM/ProNE",
        "873630a5943f3eba8f4bbc9751fdf16af98d2171",
        "data/",
        {
            "dblp.ungraph": (
                "dfffc3dacacfc2af2b0b924e14d9b5730702c27cf86cc59a3b8d1822e4f6aaee"
            ),
            "dblp.cmty": (
                "9d18fa32e37ff9f1489321f94586ec8022026c8fe6f19a78bf1d51ca4cbea6b9"
            ),
        },
    ),
    "facebook_pages": Source(
        "benedekrozemberczki/karateclub",
        "cb46a91df8dcbeb2570debcf6a9d0c518107a2de",
        "dataset/node_level/facebook/",
        {
            "edges.csv": (
                "7c50d8f02a75cc0829577814a1fc14535164daa38d79c3612340c9e9cdbd4022"
            ),
            "target.csv": (
                "95987f6c9246f461511673041c88aa20cbd8596bc52b9688fdaab7bd5a720000"
            ),
        },
    ),
    "ego_facebook": Source(
        "cbaziotis/patric-triangles",
        "03e71f04ee252af374dea40b7e196d6b70ae115a",
        "",
        {
            "facebook_combined.txt": (
                "465cdb4ad97b3c5e77ee62ee28c8868042229f20ab7ca1b8aeb02208b0d4ea2a"
            ),
        },
    ),
    "astroph": Source(
        "Cybermade/Projetgraphe",
        "61e675c2a87cc1d33f6be061c82322f96baa964f",
        "",
        {
            "ca-AstroPh.mtx": (
                "ee4c845b61465f025fff2f0a75f85ed545f0f9f280e1cf893b543c055517bc13"
            ),
        },
    ),
    "wiki_vote": Source(
        "joshua-benabou/Strongly-Connected-Components-and-DBSCAN",
        "4f432dbbdc213568b6c9fcfdc766a7f1ebe35c9a",
        "",
        {
            "Wiki-Vote.txt": (
                "6f371ed427cc96f636580561da94c8f4ba823113da703cd491c0b0e05c6aa696"
            ),
        },
    ),
    "email_eu": Source(
        "AashwinS05/Social-Network-Analysis",
        "4277de0d659c95dc71447bc9701126ea928bc7b5",
        "",
        {
            "email-Eu-core.txt": (
                "e37f128066b9130c8b87ce2479cde08bd7b2e19439e95a71123a3ee41e60feb1"
            ),
            "email-Eu-core-department-labels.txt": (
                "ccbcbcab60811d3d6ad1100c768027bdee3b68237275bfd2c5a44f72c13f9c64"
            ),
        },
    ),
    "MUTAG": Source(
        "XuelinHu/Matrix-ResGNN-GraphClassificatio",
        "f76543d8bd82c7ebe1c16f59d9219d038c62ac8e",
        "data/TUDataset/MUTAG/raw/",
        {
            "MUTAG_A.txt": (
                "d9656ca7493f3445d737c711710bb36fd432dddd1c0ea32e1d4713c86ebd28e2"
            ),
            "MUTAG_edge_labels.txt": (
                "4669ce755075ff86c3240709345745886400908fa637a49310459b9c267b3e56"
            ),
            "MUTAG_graph_indicator.txt": (
                "7d520a4d6c7961c0cdeabe076d8fe27e795b6d373485c9a2b744987e560a2056"
            ),
            "MUTAG_graph_labels.txt": (
                "a1518ea39ba3426bd42f57396b9c4baffe68e9adc718caeeab0119c6591a5f2c"
            ),
            "MUTAG_node_labels.txt": (
                "678f429965490e84dd27713017538c995fc05d1621beac910848b600015ee863"
            ),
        },
    ),
}


def describe(name: str, summary: str) -> str:
    """Return a dataset's summary, which gives the credit, and where it comes from."""
    source = SOURCES[name]
    origin = f"https://github.com/{source.repository}, commit {source.commit}"
    return f"{summary}\n\nCopy: {origin}.\nThe data states no licence of its own."


def local_files(name: str, data_home: PathLike | None, download: bool) -> list[Path]:
    """Return a dataset's checked files. Nothing is written if all are there."""
    home = data_home or os.environ.get("SKGRAPHEMBED_DATA") or "~/skgraphembed_data"
    source, folder = SOURCES[name], Path(home).expanduser() / name
    for file, checksum in source.files.items():
        path = folder / file
        url = f"{SERVER}/{source.repository}/{source.commit}/{source.folder}{file}"
        if path.exists():
            if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
                raise ValueError(
                    f"{path} is not the published file: its checksum differs. Move "
                    "it away to have it downloaded again."
                )
        elif download:
            _download(url, checksum, path)
        else:
            raise FileNotFoundError(
                f"{path} is missing. Pass download_if_missing=True, or put {url} there."
            )
    return [folder / file for file in source.files]


def _download(url: str, checksum: str, path: Path) -> None:
    pooch = import_extra("pooch", "datasets")
    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent)
    except OSError as error:
        raise OSError(
            f"Could not download {url} ({error}). To work offline, save it as {path}."
        ) from error
