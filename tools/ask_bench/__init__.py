"""The data sets and measures behind `eval_ask.py`."""
