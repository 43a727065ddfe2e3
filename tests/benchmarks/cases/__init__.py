"""One module per family of cases. Each defines `generate_cases(shapes)`, and `suite.py` discovers it."""
