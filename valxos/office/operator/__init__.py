"""What a person sees: their own mail, everybody's, what is stuck, and who is here."""
