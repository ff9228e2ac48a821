"""Methods that learn from sampled walks and edges."""
