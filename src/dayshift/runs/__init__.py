"""Opens run folders and outside results for reading."""
