#!/usr/bin/env python3
"""serve.py http|https|ftp: serves the current folder on loopback.

It writes its address to the file `address`. https takes its key and certificate from server.pem."""

import socket
import ssl
import sys
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

FTP_REPLIES = {"USER": "230 welcome", "PWD": '257 "/"', "QUIT": "221 bye"}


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


class FtpHandler(StreamRequestHandler):
    """As much of FTP as a download takes. A file named `cut` ends early."""

    def reply(self, text: str) -> None:
        self.wfile.write(f"{text}\r\n".encode())

    def handle(self) -> None:
        self.reply("220 ready")
        with socket.create_server(("127.0.0.1", 0)) as data:
            for line in self.rfile:
                command, _, name = line.decode().strip().partition(" ")
                if command in ("SIZE", "RETR") and not Path(name).is_file():
                    self.reply("550 no such file")
                elif command == "SIZE":
                    self.reply(f"213 {Path(name).stat().st_size}")
                elif command == "RETR":
                    self.reply("150 sending")
                    with data.accept()[0] as connection:
                        connection.sendall(Path(name).read_bytes()[:8 if name == "cut" else None])
                    self.reply("226 sent")
                elif command == "EPSV":
                    self.reply(f"229 passive (|||{data.getsockname()[1]}|)")
                else:
                    self.reply(FTP_REPLIES.get(command, "200 fine"))


if __name__ == "__main__":
    scheme = sys.argv[1]
    loopback = ("127.0.0.1", 0)
    with (ThreadingTCPServer(loopback, FtpHandler) if scheme == "ftp"
          else ThreadingHTTPServer(loopback, Handler)) as server:
        if scheme == "https":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain("server.pem")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Path("address").write_text(f"127.0.0.1:{server.server_address[1]}")
        server.serve_forever()
