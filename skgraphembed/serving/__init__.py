"""What happens after a fit: new nodes, and new fits on old axes."""
