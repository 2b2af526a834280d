predicate fzn_regular(array[int] of var int: terms, int: states, int: size,
                      array[int, int] of int: moves, int: start, set of int: ends) =
  cpbench_regular(terms, states, 1..size, array1d(moves), start, ends);
