"""Mellin pairs: strips, the rule table, derivation, decay and compilation."""
