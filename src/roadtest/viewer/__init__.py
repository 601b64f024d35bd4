"""The local web app of `roadtest view`: pages rendered on the server, from the store."""
