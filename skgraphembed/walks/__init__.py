"""Random walks: the samplers, and the corpus that they make."""
