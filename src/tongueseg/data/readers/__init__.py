"""One reader a label format. `entry.py` has the interface."""
