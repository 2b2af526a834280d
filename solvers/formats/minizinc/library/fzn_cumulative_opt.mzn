predicate cpbench_cumulative_opt(array[int] of var int: starts, array[int] of var int: durations, array[int] of var int: demands, var int: capacity, array[int] of var bool: present);

predicate fzn_cumulative_opt(array[int] of var opt int: starts, array[int] of var int: durations, array[int] of var int: demands, var int: capacity) =
  cpbench_cumulative_opt(cpbench_starts(starts), durations, demands, capacity, cpbench_present(starts));
