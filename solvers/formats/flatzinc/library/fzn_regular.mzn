predicate fzn_regular(array[int] of var int: terms, int: states, int: size, array[int, int] of int: moves, int: start, set of int: ends);
