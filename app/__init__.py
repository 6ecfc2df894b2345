"""What a person touches: the command line and the Gradio app. Importing this package imports nothing."""
