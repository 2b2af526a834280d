predicate cpbench_circuit_reif(int: first, array[int] of var int: successors, var bool: holds);

predicate fzn_circuit_reif(array[int] of var int: successors, var bool: holds) =
  cpbench_circuit_reif(cpbench_first_index(successors), successors, holds);
