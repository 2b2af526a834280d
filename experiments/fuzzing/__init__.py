"""Finding faults in solvers: random_models/ draws models with known answers, and shrink/ makes a dispute small."""
