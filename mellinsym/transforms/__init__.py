"""Mellin pairs: strips, the rule table, derivation, decay and compilation."""

from mellinsym.transforms.inverse import Inverse
from mellinsym.transforms.pair import MellinPair
from mellinsym.transforms.smoothness import OrdinarySmooth, SuperSmooth
from mellinsym.transforms.strip import Strip

__all__ = ["Inverse", "MellinPair", "OrdinarySmooth", "Strip", "SuperSmooth"]
