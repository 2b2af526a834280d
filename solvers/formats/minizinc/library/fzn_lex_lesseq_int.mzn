predicate fzn_lex_lesseq_int(array[int] of var int: first, array[int] of var int: second);
