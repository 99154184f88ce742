"""One function a stage: settings and paths in, files out."""
