"""Reading, checking and splitting labelled photos."""
