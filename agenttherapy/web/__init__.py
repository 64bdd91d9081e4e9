"""What the public pages, the portal and the admin share."""
