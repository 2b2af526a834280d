predicate cpbench_table_bool_reif(array[int] of var bool: terms, array[int] of bool: entries, var bool: holds);

predicate fzn_table_bool_reif(array[int] of var bool: terms, array[int, int] of bool: rows, var bool: holds) =
  cpbench_table_bool_reif(terms, array1d(rows), holds);
