#!/usr/bin/env python3
"""Serves the current folder on loopback for sources.test, and writes its address to the file `address`."""

import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def answer(self, status: int, header: str, value: str) -> None:
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()
        self.wfile.write(b"a,b\n1,2\n")

    def do_GET(self) -> None:
        if self.path == "/cut":
            self.answer(200, "Content-Length", "1000")
        elif self.path == "/stalled":
            self.answer(200, "Content-Length", "1000")
            time.sleep(600)
        elif self.path == "/moved":
            self.answer(302, "Location", "/t.csv.gz")
        elif self.path == "/nowhere":
            self.answer(300, "Content-Type", "text/html")
        elif self.path == "/local":
            self.answer(302, "Location", Path("t.csv").resolve().as_uri())
        else:
            super().do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Path("address").write_text(f"127.0.0.1:{server.server_port}")
        server.serve_forever()
