"""The import paths of the TestBench AI Service, as its manual and its release 1.3.0 have them."""
