predicate fzn_disjunctive_reif(array[int] of var int: starts, array[int] of var int: durations, var bool: holds);
