"""Monte Carlo studies, and the paper reproduced and checked."""
