predicate cpbench_circuit(int: first, array[int] of var int: successors);

predicate fzn_circuit(array[int] of var int: successors) =
  cpbench_circuit(cpbench_first_index(successors), successors);
