predicate fzn_regular_reif(array[int] of var int: terms, int: states, int: size,
                           array[int, int] of int: moves, int: start, set of int: ends, var bool: holds) =
  cpbench_regular_reif(terms, states, 1..size, array1d(moves), start, ends, holds);
