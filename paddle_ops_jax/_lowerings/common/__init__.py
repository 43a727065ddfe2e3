"""Alternative lowerings that both `cpu` and `gpu` register, each with its own thresholds."""
