"""The client for imbus TestBench's REST API, its reports, and a stand-in server for tests."""
