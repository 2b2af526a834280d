predicate fzn_disjunctive_strict_reif(array[int] of var int: starts, array[int] of var int: durations, var bool: holds);
