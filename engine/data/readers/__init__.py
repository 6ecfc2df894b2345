"""One module a file format. Each yields tables or arrays, and none unpickles what a user supplies."""
