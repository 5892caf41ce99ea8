"""The spec, its loading, the plan of cells and the forecast."""
