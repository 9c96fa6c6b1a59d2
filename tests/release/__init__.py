"""What the release offered, recorded from it by `record.py`, and the tests that hold today's product to it.

They see the product only as a user does, through processes, MCP and HTTP. When one fails, mend the product: the
files in `recorded/` say what the release did, and no later change can alter that.
"""

from .products import TODAY, Product, release

__all__ = ["TODAY", "Product", "release"]
