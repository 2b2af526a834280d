predicate cpbench_disjunctive_opt_reif(array[int] of var int: starts, array[int] of var int: durations, array[int] of var bool: present, var bool: holds);

predicate fzn_disjunctive_opt_reif(array[int] of var opt int: starts, array[int] of var int: durations, var bool: holds) =
  cpbench_disjunctive_opt_reif(cpbench_starts(starts), durations, cpbench_present(starts), holds);
