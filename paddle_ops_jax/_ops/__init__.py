"""The dense operators, with Paddle's signatures: one module per family."""
