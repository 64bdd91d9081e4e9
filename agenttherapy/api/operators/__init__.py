"""The operators' API: what the portal does, for programs that hold a staff account's token."""
