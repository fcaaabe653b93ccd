"""The driver, called as C applications call it."""
