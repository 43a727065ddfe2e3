"""Code that tests share. Test modules import this package and never each other."""
