"""Numerics: typed functions on arrays that know nothing of scikit-learn."""
