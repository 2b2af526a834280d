predicate fzn_regular_set_reif(array[int] of var int: terms, int: states, set of int: alphabet,
                               array[int, int] of int: moves, int: start, set of int: ends, var bool: holds) =
  cpbench_regular_reif(terms, states, alphabet, array1d(moves), start, ends, holds);
