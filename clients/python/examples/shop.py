"""Guards two tools that call a shop's API, which is having a bad day.

It needs a running Recourse, named by RECOURSE_URL and RECOURSE_KEY.
"""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

import recourse


@recourse.guard(side_effects="none")
def list_orders(shop: str) -> str:
    """A read: the throttle is waited out."""
    return httpx.get(f"{shop}/orders").raise_for_status().text


@recourse.guard(side_effects="write", timeout=0.3)
def place_order(shop: str) -> None:
    """A write: it times out, may have gone through, and so is not repeated."""
    httpx.post(f"{shop}/orders", timeout=recourse.current_attempt().timeout).raise_for_status()


class TroubledShop(BaseHTTPRequestHandler):
    """Throttles its first read, and never answers a write."""

    reads = 0

    def do_GET(self) -> None:
        TroubledShop.reads += 1
        if TroubledShop.reads == 1:
            print("shop: 429, retry after 1 s")
            self.wfile.write(b"HTTP/1.0 429 Too Many Requests\r\nRetry-After: 1\r\n\r\n")
        else:
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n["A-1", "A-2"]')

    def do_POST(self) -> None:
        print("shop: took an order, and hangs")
        self.rfile.read()


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), TroubledShop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    shop = f"http://127.0.0.1:{server.server_port}"

    print("list_orders returned", list_orders(shop))
    try:
        place_order(shop)
    except recourse.Escalated as stop:
        print(stop)
    else:
        raise SystemExit("place_order should have been escalated")


if __name__ == "__main__":
    main()
