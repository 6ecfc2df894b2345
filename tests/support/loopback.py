import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "hang"


class Loopback:
    """A server whose `answer(request)` gives a status, a body and headers.

    It may instead give None to drop the connection, or HANG to keep silent until the server closes.
    """

    def __init__(self, answer=None):
        answer = answer or self.answer
        self.closed = closed = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = answer(self)
                if reply == HANG:
                    closed.wait()
                elif reply:
                    status, body, headers = reply
                    self.send_response(status)
                    for name, value in ({"Content-Length": len(body)} | headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    if self.command != "HEAD":
                        self.wfile.write(body)

            do_GET = do_HEAD = do_POST = respond

            def log_message(self, *details):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()
