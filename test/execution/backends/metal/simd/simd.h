// Kernels include this, and use nothing of it.
