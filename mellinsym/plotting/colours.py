"""The palette, and the colour of each cut-off rule."""

from colorsys import hsv_to_rgb

from matplotlib.colors import to_hex

from mellinsym.studies import DEFAULT_RULE, FIXED, PAPER_RULE

# The palette of Okabe and Ito, which most colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000")
BLUE, ORANGE, GREEN, PURPLE, RED = PALETTE[:5]
GREY = "0.35"

_OUR_RULES = {
    FIXED: "#999999",
    **dict.fromkeys(["NoiseFloor", "default", DEFAULT_RULE], BLUE),
    **dict.fromkeys(["GoldenshlugerLepski", "paper", PAPER_RULE], ORANGE),
}
_GOLDEN = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio: its multiples spread most evenly


def rule_colour(name: str) -> str:
    """A colour that depends on nothing but the name. Names that differ by a digit lie far apart."""
    if name in _OUR_RULES:
        return _OUR_RULES[name]
    number = 0
    for byte in name.encode():
        number = 31 * number + byte
    hue = number * _GOLDEN % 2**64 / 2**64
    return to_hex(hsv_to_rgb(hue, 0.75, (0.5, 0.68, 0.85)[number % 3]))
