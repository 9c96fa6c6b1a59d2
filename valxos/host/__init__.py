"""This machine: where the office is, its settings, processes, locks and the bell."""
