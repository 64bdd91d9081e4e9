"""The short-lived process that a coding host starts for each event. It knows no host by name."""
