predicate fzn_lex_less_bool_reif(array[int] of var bool: first, array[int] of var bool: second, var bool: holds);
