"""The programs that a harness runs at each step of a turn, and the plugin files that declare them."""
