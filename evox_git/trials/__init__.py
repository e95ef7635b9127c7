"""Run agents and proofs: skill trials, gene proofs and controlled experiments."""
