"""What compiled backends share: Numba's set-up, vectors and bursts."""
