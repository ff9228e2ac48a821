import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, and return the file's path."""

    def save(content, name="file.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
