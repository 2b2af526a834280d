predicate fzn_lex_less_int_reif(array[int] of var int: first, array[int] of var int: second, var bool: holds);
