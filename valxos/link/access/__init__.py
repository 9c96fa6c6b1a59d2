"""Who may join a hub: its gate, and the secret that a far office keeps."""
