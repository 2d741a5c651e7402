"""Against a server on this machine that answers as Zenodo and IRSA do."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

import curvesift as cs

FILES = {
    "plasticc_train_metadata.csv.gz": b"objects",
    "plasticc_train_lightcurves.csv.gz": b"points",
    "plasticc_test_metadata.csv.gz": b"more",
}
HEADER = "oid,hjd,mag,magerr,catflags,filtercode,ra,dec\n"


@pytest.fixture
def server(monkeypatch):
    state = SimpleNamespace(asked=[], busy=0, broken=set(), files=dict(FILES), agents=set(), pause=None)

    def answer(path, query):
        if path == "/api/records/2539456":
            files = [
                {"key": name, "checksum": f"md5:{hashlib.md5(body).hexdigest()}"}
                for name, body in FILES.items()
            ]
            return json.dumps({"files": files}).encode()
        if path.startswith("/api/records/2539456/files/"):
            return state.files[path.split("/")[-2]]
        _, ra, dec, _ = query["POS"][0].split()
        if ra in state.broken:
            return b"<VOTABLE><INFO name='QUERY_STATUS' value='ERROR'/></VOTABLE>"
        rows = [f"68{band}03400067717,2458000.5,15,0.1,0,{band},{ra},{dec}\n" for band in "12"]
        return (HEADER + "".join(rows if float(dec) > -30 else [])).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            state.asked.append((url.path, parse_qs(url.query)))
            state.busy -= 1
            self.send_response(503 if state.busy >= 0 else 200)
            state.agents.add(self.headers["User-Agent"])
            if state.pause and state.busy >= 0:
                self.send_header("Retry-After", state.pause)
            self.end_headers()
            self.wfile.write(answer(*state.asked[-1]))

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("curvesift.io.fetch._BACKOFF_SECONDS", 0)
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        state.option = ("--server", f"http://127.0.0.1:{http.server_port}")
        yield state
        http.shutdown()


def test_plasticc_is_checked_and_fetched_once(server, command, tmp_path):
    line = ("fetch", "plasticc", "-o", tmp_path, *server.option)
    status, printed, _ = command(*line)
    assert (status, len(printed.split()), len(server.asked)) == (0, 2, 3)
    assert command(*line)[0] == 0 and len(server.asked) == 3
    (tmp_path / "plasticc_train_metadata.csv.gz").write_bytes(b"damaged")
    assert command(*line)[0] == 0 and (tmp_path / "plasticc_train_metadata.csv.gz").read_bytes() == b"objects"


def test_a_download_that_fails_its_checksum_is_not_kept(server, command, tmp_path):
    server.files["plasticc_test_metadata.csv.gz"] = b"wrong"
    status, _, said = command("fetch", "plasticc", "--test", "-o", tmp_path, *server.option)
    assert status == 1 and "checksum" in said and not list(tmp_path.glob("plasticc*"))


def test_one_position_is_asked_for_as_the_paper_did_and_retried(server, command, tmp_path):
    server.busy = 2
    assert (
        command("fetch", "ztf", "--ra", 10.5, "--dec", -2.25, "-o", tmp_path / "star.csv", *server.option)[0]
        == 0
    )
    query = {"POS": ["CIRCLE 10.5 -2.25 0.00028"], "BAD_CATFLAGS_MASK": ["32768"], "FORMAT": ["CSV"]}
    assert server.asked == [("/cgi-bin/ZTF/nph_light_curves", query)] * 3
    assert cs.read(tmp_path / "star.csv").counts.tolist() == [[1, 1]]


def test_retries_are_bounded(server, command, tmp_path):
    server.busy = 1000
    (table := tmp_path / "positions.csv").write_text(
        "id,ra,dec\n" + "".join(f"{n},{n},0\n" for n in range(50))
    )
    assert command("fetch", "ztf", table, "-o", tmp_path / "stars.csv", *server.option)[0] == 1
    assert len(server.asked) == 5 * 4 and not (tmp_path / "stars.csv").exists()


def test_a_second_run_asks_only_for_the_positions_that_failed(server, command, tmp_path):
    (table := tmp_path / "positions.csv").write_text("name,RA,Dec\n007,1,0\nb,2,0\nsouth,3,-80\n")
    line, server.broken = ("fetch", "ztf", table, "-o", tmp_path / "stars.parquet", *server.option), {"2.0"}
    status, _, said = command(*line)
    assert status == 3 and "b: the answer is no light curve" in said and "1 of 3 positions have no" in said
    server.broken = set()
    assert command(*line)[0] == 0 and len(server.asked) == 4
    assert cs.read(tmp_path / "stars.parquet").ids.to_list() == ["007", "b"]


@pytest.mark.parametrize(
    "where", [("--ra", 10), ("--ra", 400, "--dec", 0), ("--ra", 1, "--dec", 0, "--radius", 5)]
)
def test_a_bad_position_is_refused_before_asking(server, command, tmp_path, where):
    assert command("fetch", "ztf", *where, "-o", tmp_path / "star.csv", *server.option)[0] == 2
    assert not server.asked


@pytest.mark.parametrize(
    ("what", "busy"),
    [(("plasticc",), 2), (("ztf", "--ra", 1, "--dec", 0), 2), (("ztf", "--ra", 1, "--dec", 0), 4)],
)
def test_it_names_itself_and_waits_as_long_as_it_is_asked(server, command, tmp_path, monkeypatch, what, busy):
    waits, server.busy, server.pause = [], busy, "37"
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    command("fetch", *what, "-o", tmp_path / ("out.csv" if "ztf" in what else "out"), *server.option)
    assert waits == [37] * busy and server.agents == {f"curvesift/{cs.__version__}"}
