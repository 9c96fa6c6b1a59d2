def steps(office, work):
    """How much SQLite has to do, which unlike time is the same on every run."""
    taken = []
    office.db._connection.set_progress_handler(lambda: taken.append(1), 1)
    work()
    office.db._connection.set_progress_handler(None, 0)
    return len(taken)
