"""One file for each method, in folders by family."""
