"""How much time and memory the harness itself takes. docs/performance.md gives the method."""
