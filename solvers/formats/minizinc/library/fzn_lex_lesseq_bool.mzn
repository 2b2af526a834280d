predicate fzn_lex_lesseq_bool(array[int] of var bool: first, array[int] of var bool: second);
