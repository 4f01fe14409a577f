"""The theory of the estimator: assumptions, risk, oracles and rates."""
