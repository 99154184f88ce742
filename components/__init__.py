"""One KFP component a stage."""
