"""One module to a page, each with its `routes`. `viewer.app` lists them."""
