"""Who is who: the caller, sessions and their chairs, cards, old names and groups."""
