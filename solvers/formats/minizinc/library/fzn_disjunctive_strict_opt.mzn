predicate cpbench_disjunctive_strict_opt(array[int] of var int: starts, array[int] of var int: durations, array[int] of var bool: present);
predicate cpbench_disjunctive_strict_opt_reif(array[int] of var int: starts, array[int] of var int: durations, array[int] of var bool: present, var bool: holds);

% To MiniZinc, not even an absent task may have a negative duration.
predicate fzn_disjunctive_strict_opt(array[int] of var opt int: starts, array[int] of var int: durations) =
  forall(duration in durations)(duration >= 0) /\
  cpbench_disjunctive_strict_opt(cpbench_starts(starts), durations, cpbench_present(starts));
