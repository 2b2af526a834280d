"""Results folders and checkpoints on disk, and how they know an instance and a machine."""
