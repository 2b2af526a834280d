predicate fzn_regular_set(array[int] of var int: terms, int: states, set of int: alphabet,
                          array[int, int] of int: moves, int: start, set of int: ends) =
  cpbench_regular(terms, states, alphabet, array1d(moves), start, ends);

% The standard library still declares this older name, and MiniZinc refuses it if it has no body.
predicate fzn_regular(array[int] of var int: terms, int: states, set of int: alphabet,
                      array[int, int] of int: moves, int: start, set of int: ends) =
  cpbench_regular(terms, states, alphabet, array1d(moves), start, ends);
