"""Label texts by the chains or n-grams of labelled examples. Start at `estimator.py`."""
