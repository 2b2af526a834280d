"""The global constraints, one file for each family. Each class has its meaning and its decomposition."""
