predicate fzn_regular_set(array[int] of var int: terms, int: states, set of int: alphabet, array[int, int] of int: moves, int: start, set of int: ends);
