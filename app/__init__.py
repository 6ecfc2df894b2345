"""What a person touches: the command line and the app. Importing this package imports nothing."""
