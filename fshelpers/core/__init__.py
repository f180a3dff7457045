"""What every other package shares: reading X and y, threads, progress and shipped files."""
