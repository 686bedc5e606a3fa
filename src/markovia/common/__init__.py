"""What every folder needs: errors, the privacy check, threads, memory and progress."""
