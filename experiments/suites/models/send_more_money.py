"""SEND + MORE = MONEY, where each letter is a different digit and no number starts with 0.

cpbench solve model send_more_money.py
"""

from collections import Counter

from solvers import Model

model = Model()
digit = {letter: model.int_var(letter, range(1 if letter in "SM" else 0, 10)) for letter in "SENDMORY"}
model.all_different(digit.values())

weight: Counter[str] = Counter()
for word, sign in (("SEND", 1), ("MORE", 1), ("MONEY", -1)):
    for place, letter in enumerate(reversed(word)):
        weight[letter] += sign * 10**place
model.linear({digit[letter]: weight[letter] for letter in digit}, "==", 0)
