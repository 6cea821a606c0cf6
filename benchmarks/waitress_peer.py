"""A Flask route that returns a constant, on waitress. Prints its port when it listens."""

import logging

from flask import Flask
from waitress.server import create_server

logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns of every queued request.
app = Flask(__name__)
app.add_url_rule("/", "constant", lambda: "ok")
server = create_server(app, host="127.0.0.1", port=0)
print(server.effective_port, flush=True)
server.run()
