"""Letters: sending, reading, acknowledging, answers, and looking back."""
