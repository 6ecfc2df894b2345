"""From a few labels to all of them. It works on ids and views, and knows no graph and no model."""
