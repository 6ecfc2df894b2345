"""What every layer shares: errors, limits, files and settings."""
