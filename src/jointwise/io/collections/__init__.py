"""Many files at once: class folders, manifests, and recordings with their labels."""
