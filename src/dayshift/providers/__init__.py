"""Model endpoints behind one interface, with usage and errors in one form."""
