"""Text for a person at a terminal: aligned, and coloured where that is wanted."""

from ... import lazy

lazy.defer(__name__, "mail", "style")
