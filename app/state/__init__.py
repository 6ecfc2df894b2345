"""What the app remembers: workspaces on disk, and in memory the data that visitors share."""
