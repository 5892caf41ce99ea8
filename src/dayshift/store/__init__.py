"""The run folder: journal, Parquet tables, frozen plan and manifest."""
