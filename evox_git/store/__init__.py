"""Write to pools: the signing key, transactions, and the rules of each kind of write."""
