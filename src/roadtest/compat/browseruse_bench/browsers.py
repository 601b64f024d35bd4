from roadtest.bench.worker.browsers import BrowserSessionContext, open_browser_session

__all__ = ["BrowserSessionContext", "open_browser_session"]
