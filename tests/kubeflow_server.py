"""A stand-in for the parts of Kubeflow Pipelines' v2beta1 API that `submit` uses."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from google.protobuf.json_format import ParseDict
from kfp.pipeline_spec import pipeline_spec_pb2 as pb

TOKEN = "made-up-token"
IDS = {"experiments": "experiment_id", "runs": "run_id", "recurringruns": "recurring_run_id"}


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.serve(self.get)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.serve(lambda path, _: self.post(path, body))

    def serve(self, route):
        url = urlsplit(self.path)
        path = url.path.removeprefix("/apis/v2beta1/")
        self.server.requests.append((self.command, path))
        self.server.awake.wait()
        if not url.path.startswith("/apis/v2beta1/"):
            status, content = 200, "<html>Log in</html>"
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, content = 401, {"code": 16, "message": "User identity is empty"}
        elif failures := self.server.failures.get(path):
            status, content = failures.pop(0), {"code": 14, "message": "The database is down"}
        else:
            status, content = 200, route(path, parse_qs(url.query))
        self.send_response(status)
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    def get(self, path, query):
        if path == "healthz":
            return {"multi_user": False}
        if path == "experiments":
            name = json.loads(query["filter"][0])["predicates"][0]["stringValue"]
            return {path: [each for each in self.server.made[path] if each["display_name"] == name]}
        (run,) = (each for each in self.server.made["runs"] if path == f"runs/{each['run_id']}")
        return {"run_id": run["run_id"], "state": self.server.states.pop(0)}

    def post(self, path, body):
        if path != "experiments":
            spec = ParseDict(body["pipeline_spec"]["pipeline_spec"], pb.PipelineSpec())
            declared = spec.root.input_definitions.parameters
            for name, value in body["runtime_config"]["parameters"].items():
                kind = {str: pb.ParameterType.STRING, bool: pb.ParameterType.BOOLEAN}[type(value)]
                assert name in declared and declared[name].parameter_type == kind
        made = self.server.made[path]
        made.append(body | {IDS[path]: f"{path}-{len(made)}"})
        return made[-1]

    def log_message(self, *_):
        pass


@contextmanager
def kubeflow_server():
    """`failures` holds statuses to answer first, by path, and `states` a run's states in turn."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.made = {path: [] for path in IDS}
        server.requests, server.failures, server.states = [], {}, []
        server.awake = threading.Event()
        server.awake.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.awake.set()
            server.shutdown()
