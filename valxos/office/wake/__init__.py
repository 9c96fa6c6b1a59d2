"""Getting mail before a model: a session's turns, rings, pushes, and what a session says back."""
