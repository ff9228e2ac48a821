"""The matrices that methods factorize."""
