"""Downloads, from a server of our own on loopback."""

import dataclasses
import io
import runpy
import socket
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from irbl_lib import datasets
from irbl_lib.cli import app
from irbl_lib.datasets import _network
from irbl_lib.datasets._catalogue import SOURCES


@pytest.fixture
def closed():
    """An address of ours at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def move(file, *urls):
    SOURCES[file] = dataclasses.replace(SOURCES[file], urls=urls)  # the server's fixture undoes it


def zipped(name, content, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        archive.writestr("notes.txt", "Not the data.")
        archive.writestr(name, content)
    return buffer.getvalue()


def cached_files():
    return [path.name for path in datasets.data_home().rglob("*") if path.is_file()]


@pytest.mark.parametrize("fault", [None, "no length"])
def test_a_set_is_downloaded_once(server, fault):
    server.faults = [fault]
    assert not datasets.at_hand("fourclass")
    for _ in range(2):
        assert datasets.load("fourclass").data.to_numpy().tolist() == [[0.5, 2], [0, 3]]
    assert server.paths == ["/upstream"]
    assert datasets.at_hand("fourclass")


@pytest.mark.parametrize("fault", ["cut", "silent", "hung up", 408, 429, 500, 503])
def test_a_passing_fault_is_outlasted(server, fault, monkeypatch):
    monkeypatch.setattr(_network, "_TIMEOUT", (5, 0.3) if fault == "silent" else 5)
    server.faults = [fault] * 2
    assert datasets.fetch("fourclass")[0].read_bytes() == server.body


@pytest.mark.parametrize(
    ("fault", "tries", "cause"),
    [("cut", 3, "broke off"), (503, 3, "503"), (404, 3, "404"), ("corrupt", 1, "checksum")],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(server, fault, tries, cause):
    server.faults = [fault] * 10
    with pytest.raises(datasets.DataUnavailableError) as caught:
        datasets.load("fourclass")
    for words in ("'fourclass'", f"{server.url}/upstream", "irbl data fourclass", cause):
        assert words in str(caught.value)
    assert (cached_files(), len(server.paths)) == ([], tries)


@pytest.mark.parametrize("fault", [404, "corrupt", "down"])
def test_the_second_address_is_tried(server, closed, fault):
    move("fourclass/fourclass", f"{closed if fault == 'down' else server.url}/1", f"{server.url}/2")
    server.faults = {404: [404] * 3, "corrupt": ["corrupt"], "down": []}[fault]
    assert datasets.fetch("fourclass")[0].read_bytes() == server.body
    assert server.paths[-1] == "/2"


def test_an_address_may_be_a_zip_that_holds_the_file(server):
    move("eeg/EEG Eye State.arff", f"{server.url}/264/eeg+eye+state.zip")
    content, server.body = server.body, zipped("other.arff", server.body)
    with pytest.raises(datasets.DataUnavailableError, match="checksum"):
        datasets.fetch("eeg")
    server.body = zipped("EEG Eye State.arff", content)
    assert datasets.fetch("eeg")[0].read_bytes() == content


def test_with_no_network_the_command_says_one_line_and_stops_asking(server, closed):
    for file in SOURCES:
        move(file, f"{closed}/{file}")
    done = CliRunner().invoke(app, ["data", "ad", "spam", "trec", "hiva"])
    assert (done.exit_code, len(server.pauses)) == (1, 2)
    (line,) = done.stderr.splitlines()
    assert line.startswith("No connection, so not downloaded: ad, trec, hiva. ")


def test_the_weekly_check_notices_an_address_that_readers_get_round(server, monkeypatch):
    check = runpy.run_path(Path(__file__).parents[2] / "tools/check_hosts.py")["faults"]
    for file in set(SOURCES) - {"fourclass/fourclass"}:
        monkeypatch.delitem(SOURCES, file)
    monkeypatch.setitem(check.__globals__, "CATALOGUE", ["fourclass"])
    move("fourclass/fourclass", f"{server.url}/1", f"{server.url}/2")
    assert check() == []
    server.faults = [404] * 3
    assert check() == [f"{server.url}/1: it answered 404 Not Found"]


def test_a_damaged_cache_is_mended(server):
    datasets.fetch("fourclass")[0].write_bytes(server.body[:5])
    assert not datasets.at_hand("fourclass")
    assert len(datasets.load("fourclass").data) == 2


def test_other_line_ends_are_the_same_content(server):
    server.body = server.body.replace(b"\n", b"\r\n") + b"\r\n"
    assert len(datasets.load("fourclass").data) == 2


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_an_archive_is_judged_by_its_member(server, compression):
    with pytest.raises(datasets.DataUnavailableError, match="checksum"):
        datasets.fetch("ad")
    server.body = zipped("ad.data", server.body, compression)
    assert datasets.fetch("ad")[0].read_bytes() == server.body


def test_a_mirror_url_replaces_the_host(server, monkeypatch):
    monkeypatch.setenv("IRBL_DATA_MIRROR", f"{server.url}/mirror/")
    datasets.fetch("eeg")
    assert server.paths == ["/mirror/eeg/EEG%20Eye%20State.arff"]


def test_offline_opens_no_connection_but_reads_a_mirror_folder(server, tmp_path, monkeypatch):
    monkeypatch.setenv("IRBL_OFFLINE", "1")
    with pytest.raises(datasets.DataUnavailableError, match="IRBL_OFFLINE"):
        datasets.load("fourclass")
    (tmp_path / "fourclass").mkdir()
    (tmp_path / "fourclass/fourclass").write_bytes(server.body)
    monkeypatch.setenv("IRBL_DATA_MIRROR", str(tmp_path))
    assert datasets.at_hand("fourclass")
    assert len(datasets.load("fourclass").data) == 2
    assert server.paths == []


def test_the_command_lists_fetches_and_goes_on_after_a_failure(server):
    listed = CliRunner().invoke(app, ["data", "--no-fetch"])
    assert (listed.exit_code, server.paths) == (0, [])
    assert listed.stdout.count("bundled   at hand") == 13
    fetched = CliRunner().invoke(app, ["data", "ad", "fourclass"])
    assert fetched.exit_code == 1
    assert "Could not fetch 'ad'" in fetched.stderr
    assert cached_files() == ["fourclass"]
