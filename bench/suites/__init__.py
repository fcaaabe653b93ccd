"""One module a suite. Each has a docstring, `run(options)`, and may have `add_arguments(parser)`."""
