"""Send small test data down the path that data too large for memory takes."""

from markovia.training import budget, on_disk, stages


def shrink(patch, piece=20_000):
    """Make any data too large for memory."""
    patch.setattr(budget, "SURELY_FITS", 0)
    patch.setattr(budget, "MOST_IN_MEMORY", 1)
    patch.setattr(on_disk, "LARGEST_PIECE", piece)
    patch.setattr(stages, "SAMPLE_EVERY", 2)
