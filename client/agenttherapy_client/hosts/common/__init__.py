"""What the hosts share: the classes that each host fills in, and the editing of their settings."""
