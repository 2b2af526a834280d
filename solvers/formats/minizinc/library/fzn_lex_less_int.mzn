predicate fzn_lex_less_int(array[int] of var int: first, array[int] of var int: second);
