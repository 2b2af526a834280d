% MiniZinc reads a file in this folder in place of its own of the same name.
% A predicate with no body reaches the FlatZinc whole, and ../whole.py gives its meaning.

% A set variable becomes one Boolean for each possible member.
include "nosets.mzn";

% In FlatZinc every array starts at 1, so a constraint whose values are indexes is also told the first index.
function int: cpbench_first_index(array[int] of var int: terms) =
  if length(terms) = 0 then 1 else min(index_set(terms)) endif;

% An absent Boolean hides a value, which this fixes.
predicate cpbench_settled(var opt bool: flag) =
  if is_fixed(flag) then true else deopt(flag) -> occurs(flag) endif;
