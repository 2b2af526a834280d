predicate gecode_global_cardinality(array[int] of var int: terms, array[int] of int: cover, array[int] of var int: counts);
predicate gecode_global_cardinality_reif(array[int] of var int: terms, array[int] of int: cover, array[int] of var int: counts, var bool: holds);

% MiniZinc's own definition also limits the sum of the counts, which matters only if the cover repeats a value.
predicate fzn_global_cardinality(array[int] of var int: terms, array[int] of int: cover, array[int] of var int: counts) =
  gecode_global_cardinality(terms, cover, counts) /\
  if card(array2set(cover)) < length(cover) then sum(counts) <= length(terms) else true endif;
