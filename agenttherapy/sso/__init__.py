"""Signing in through OpenID Connect. Nothing here is loaded unless it is set up."""
