"""What the formats share: text, tables, JSON, HDF5, and the assembly of a clip."""
