"""Public benchmark graphs, downloaded once and pinned by commit and checksum."""
