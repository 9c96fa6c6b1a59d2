"""Text for a person at a terminal: aligned, and coloured where that is wanted."""
