predicate cpbench_table_bool(array[int] of var bool: terms, array[int] of bool: entries);

predicate fzn_table_bool(array[int] of var bool: terms, array[int, int] of bool: rows) =
  cpbench_table_bool(terms, array1d(rows));
