var 1..4: x;
var 1..4: y;
constraint x + 2 * y <= 7;
solve maximize 2 * x + 3 * y;
