"""The textbook N-Queens searches: one queen in each row; place, recurse, remove."""
