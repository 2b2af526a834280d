predicate cpbench_disjunctive_opt(array[int] of var int: starts, array[int] of var int: durations, array[int] of var bool: present);

predicate fzn_disjunctive_opt(array[int] of var opt int: starts, array[int] of var int: durations) =
  cpbench_disjunctive_opt(cpbench_starts(starts), durations, cpbench_present(starts));
