"""What an episode may touch: tools, a simulated world, and a process sandbox."""
