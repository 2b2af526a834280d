predicate bool_clause_reif(array[int] of var bool: positive, array[int] of var bool: negative, var bool: holds);
predicate array_int_maximum(var int: result, array[int] of var int: terms);
predicate array_int_minimum(var int: result, array[int] of var int: terms);
predicate array_int_maximum_reif(var int: m, array[int] of var int: terms, var bool: holds) = holds <-> m = max(terms);
predicate array_int_minimum_reif(var int: m, array[int] of var int: terms, var bool: holds) = holds <-> m = min(terms);
predicate array_float_maximum(var float: result, array[int] of var float: terms);
predicate array_float_minimum(var float: result, array[int] of var float: terms);
