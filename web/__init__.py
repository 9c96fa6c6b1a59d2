"""The Flask apps: the door, which is the page of the operator, and the link server."""
