"""The result of a fit: ids, tables and a decoder. It looks up, ranks and grows."""
