"""Jobs that show Ferro at work."""
