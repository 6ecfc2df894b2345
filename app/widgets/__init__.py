"""The components that the tabs are made of."""
