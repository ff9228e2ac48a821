"""What minimizes the losses of factorizations: eigenpairs, SVD and descent."""
