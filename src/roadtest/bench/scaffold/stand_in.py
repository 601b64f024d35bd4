"""Stands in for your agent, so that the templates in agents/ run with no key.

It has one rule and no model: click the button whose name the task holds, else the first button.
It can be called as a library, as a program, and as an HTTP service.
"""

import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from playwright.sync_api import sync_playwright


def work(page, task):
    """Returns what it did, and its answer."""
    buttons = [(button.inner_text(), button) for button in page.get_by_role("button").all()]
    if not buttons:
        return [], " ".join(page.get_by_role("heading").all_inner_texts())
    named = [pair for pair in buttons if re.search(rf"\b{re.escape(pair[0])}\b", task)]
    name, button = (named or buttons)[0]
    button.click()
    return [f"click {name}"], f"I clicked {name}."


def work_in(cdp_url, url, task):
    with sync_playwright() as playwright:
        page = playwright.chromium.connect_over_cdp(cdp_url).contexts[0].new_page()
        page.goto(url)
        actions, answer = work(page, task)
    return {"actions": actions, "answer": answer}


class Service(BaseHTTPRequestHandler):
    """`POST /jobs` starts a job, and `GET /jobs/ID` says how it stands."""

    jobs = []

    def do_POST(self):
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.jobs.append(job := {"id": len(self.jobs), "status": "running"})

        def run():
            try:
                job.update(work_in(**order), status="completed")
            except Exception as error:
                job.update(error=str(error), status="failed")

        threading.Thread(target=run).start()
        self.reply(job)

    def do_GET(self):
        self.reply(self.jobs[int(self.path.rpartition("/")[2])])

    def reply(self, job):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(job).encode())

    def log_message(self, *_):
        pass


def serve():
    """Returns the service's address."""
    server = HTTPServer(("127.0.0.1", 0), Service)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


if __name__ == "__main__":
    print(json.dumps(work_in(*sys.argv[1:])))
