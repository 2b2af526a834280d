array[1..2] of var 1..3: z;
var 1..3: a;
var bool: b;
constraint b = (z[1] < a);
constraint z[2] > a;
solve satisfy;
