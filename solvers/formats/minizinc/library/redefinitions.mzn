% MiniZinc reads a file in this folder in place of its own of the same name.
% A predicate with no body reaches the FlatZinc as it is, and ../../flatzinc/globals.py gives its meaning.

% A set variable becomes one Boolean for each possible member.
include "nosets.mzn";

% In FlatZinc every array starts at 1, so a constraint whose values are indexes is also told the first index.
function int: cpbench_first_index(array[int] of var int: terms) =
  if length(terms) = 0 then 1 else min(index_set(terms)) endif;

% An optional task is given as a start and a flag. One that is surely absent has no start, so 0 stands in.
function array[int] of var int: cpbench_starts(array[int] of var opt int: starts) =
  [if ub(bool2int(occurs(start))) = 1 then deopt(start) else 0 endif | start in starts];
function array[int] of var bool: cpbench_present(array[int] of var opt int: starts) =
  [occurs(start) | start in starts];

% Since MiniZinc 2.8.1, a predicate with no body may take only arrays of one dimension.
predicate cpbench_regular(array[int] of var int: terms, int: states, set of int: alphabet,
                          array[int] of int: moves, int: start, set of int: ends);
predicate cpbench_regular_reif(array[int] of var int: terms, int: states, set of int: alphabet,
                               array[int] of int: moves, int: start, set of int: ends, var bool: holds);

% Carries one of the model's outputs to the reader. See ../outputs.py.
predicate cpbench_output(int: place, array[int] of var int: numbers, array[int] of var bool: flags);

function array[int] of int: cpbench_extent(set of int: indexes) =
  if card(indexes) = 0 then [1, 0] else [min(indexes), card(indexes)] endif;

% An absent value hides a number that may be anything, so it is given as 0.
function array[int] of var int: cpbench_option(var opt int: number) =
  % The compiler calls a number with one possible value fixed, even if it may be absent.
  if is_fixed(number) /\ is_fixed(occurs(number)) then cpbench_option(fix(number))
  else [bool2int(occurs(number)), number default 0] endif;
function array[int] of var int: cpbench_option(var opt bool: flag) =
  if is_fixed(flag) then cpbench_option(fix(flag))
  else [bool2int(occurs(flag)), bool2int(occurs(flag) /\ deopt(flag))] endif;
function array[int] of int: cpbench_option(opt int: number) =
  if occurs(number) then [1, deopt(number)] else [0, 0] endif;
function array[int] of int: cpbench_option(opt bool: flag) =
  if occurs(flag) then [1, bool2int(deopt(flag))] else [0, 0] endif;
