"""Growing one tree. Both modes, with and without R's stream, run these kernels."""
