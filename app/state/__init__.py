"""What the app remembers: workspaces on disk, and the data and models that visitors share in memory."""
