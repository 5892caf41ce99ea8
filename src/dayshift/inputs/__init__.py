"""Reading the files that users type or save."""
