"""The model matrix and its kernels."""
