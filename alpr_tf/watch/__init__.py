"""Lists of plates, and matching readings against them."""
