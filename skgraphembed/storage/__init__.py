"""How fitted models are pickled, and how those of earlier formats are opened."""
