"""What every folder needs: errors, the privacy check, atomic writing, workers and memory."""
