"""From the arguments that users write (bounds, index arrays, keys and masks) to checked plans."""
