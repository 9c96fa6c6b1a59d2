"""The door's routes. Each module has a blueprint called `routes`, which `app.ROUTES` lists."""
