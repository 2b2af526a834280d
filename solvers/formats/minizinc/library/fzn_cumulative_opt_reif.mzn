predicate cpbench_cumulative_opt_reif(array[int] of var int: starts, array[int] of var int: durations, array[int] of var int: demands, var int: capacity, array[int] of var bool: present, var bool: holds);

predicate fzn_cumulative_opt_reif(array[int] of var opt int: starts, array[int] of var int: durations, array[int] of var int: demands, var int: capacity, var bool: holds) =
  cpbench_cumulative_opt_reif(cpbench_starts(starts), durations, demands, capacity, cpbench_present(starts), holds);
