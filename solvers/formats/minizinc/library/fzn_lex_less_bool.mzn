predicate fzn_lex_less_bool(array[int] of var bool: first, array[int] of var bool: second);
