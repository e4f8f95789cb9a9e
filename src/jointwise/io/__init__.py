"""Reading and writing: a module a file format, and the manifests and folders that make data sets of them."""
