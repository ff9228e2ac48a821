"""What minimizes each loss: eigenpairs, SVD, and skip-gram with its start."""
